package launch

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

const loginInPod = paths.Home + "/.omh-auth/" + login.SecretFile

// useLogin routes the harness by the user's stored login, and reports whether it has.
//
// A login goes only to its provider's own address. So where the user has named another, one of
// the two gives way: the login, unless it was asked for by name.
func (l *Launcher) useLogin(m *models) (bool, error) {
	store, asked := login.For(l.Home, l.Adapter), l.Getenv(login.AccountVariable)
	chosen, err := store.Chosen(asked)
	if err != nil || chosen == nil || l.Adapter.Login == nil {
		return false, err
	}
	at := slices.IndexFunc(l.Adapter.Providers, l.isElsewhere)
	if at >= 0 {
		provider := l.Adapter.Providers[at]
		source := "providers." + provider.Name
		if l.Getenv(provider.AddressEnv) != "" {
			source = provider.AddressEnv
		}
		if asked == "" {
			m.notices = append(m.notices, notice.New("login-unused",
				"the login %s is not used, since %s names another address than its provider's", chosen.Account, source).
				Hinting("--account %s uses the login and not that address; --account %s silences this",
					chosen.Account, login.NoAccount))
			return false, nil
		}
		m.notices = append(m.notices, notice.New("address-unused",
			"%s is not used, since the login %s goes only to its provider's own address", source, chosen.Account).
			Hinting("--account %s uses that address and not the login", login.NoAccount))
	}
	if l.Adapter.Login.Token != "" {
		return true, l.useToken(m, store.File(chosen))
	}
	l.useLoginFile(m, chosen.Account, store.File(chosen))
	return true, nil
}

// isElsewhere reports whether the user has pointed a provider away from its own address.
func (l *Launcher) isElsewhere(provider adapters.Provider) bool {
	bare := func(address string) string { return strings.TrimSuffix(strings.TrimRight(address, "/"), "/v1") }
	address := l.addressOf(provider)
	return address != "" && bare(address) != bare(provider.Address)
}

// useToken treats a login that never changes as a key, which stays in the gateway.
func (l *Launcher) useToken(m *models, file string) error {
	token, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	for _, provider := range l.Adapter.Providers {
		at := slices.IndexFunc(provider.Keys, func(key adapters.Key) bool { return key.Env == l.Adapter.Login.Token })
		if at >= 0 {
			m.add(provider, provider.Address, provider.Keys[at], string(token))
		}
	}
	return nil
}

// useLoginFile lends the one file that all sessions share. With a copy each, the
// first to use a refresh token that works only once would log the others out.
func (l *Launcher) useLoginFile(m *models, account, file string) {
	spec := l.Adapter.Login
	l.useKeys(m, l.Adapter.LoggedIn().Providers)
	name := strings.TrimPrefix(spec.Path, "~/")
	m.hosts = spec.Hosts
	if spec.Mount {
		m.mounts = []pod.Mount{{Source: file, Target: path.Join(paths.Home, name)}}
	} else {
		// The whole folder is shared, since a harness may rename a new file into place, and keep a lock beside it.
		m.mounts, m.loginLink = []pod.Mount{{Source: filepath.Dir(file), Target: path.Dir(loginInPod)}}, name
	}
	reach := ""
	if len(spec.Hosts) > 0 {
		reach = ", and can reach " + strings.Join(spec.Hosts, " and ")
	}
	m.notices = append(m.notices, notice.New("login-in-pod",
		"%s refreshes its login by itself, so the agent can read the login %s at %s%s",
		l.Adapter.Title, account, spec.Path, reach).
		Hinting("an API key stays outside the agent's container: set one, and launch with --account %s",
			login.NoAccount))
}

// linkLogin points the harness at the shared login, if it has one.
func (m models) linkLogin(home agentdir.Dir) error {
	if m.loginLink == "" {
		return nil
	}
	return home.Link(m.loginLink, loginInPod)
}
