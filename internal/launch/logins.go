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

// useLogin routes the harness by the user's stored login, in place of providers, and reports whether it has.
//
// A login goes only to its provider's own address. So where the user has named another, one of
// the two gives way: the login, unless it was asked for by name.
func (l *Launcher) useLogin(m *models, providers []adapters.Provider) (bool, error) {
	store, asked := login.For(l.Home, l.Adapter), l.Getenv(login.AccountVariable)
	chosen, err := store.Chosen(asked)
	if err != nil || chosen == nil || l.Adapter.Login == nil {
		return false, err
	}
	if providers != nil && !slices.ContainsFunc(providers, l.Adapter.LoginServes) {
		return false, l.refuseAccount("the model " + l.Model)
	}
	at := slices.IndexFunc(providers, func(p adapters.Provider) bool {
		return l.Adapter.LoginServes(p) && isElsewhere(p, l.addressOf(p))
	})
	if at >= 0 {
		source := "providers." + providers[at].Name
		if l.Getenv(providers[at].AddressEnv) != "" {
			source = providers[at].AddressEnv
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
		return true, l.useToken(m, providers, store.File(chosen))
	}
	return true, l.useLoginFile(m, chosen.Account, store.File(chosen))
}

// refuseAccount is for a launch in which no login can be used.
func (l *Launcher) refuseAccount(instead string) error {
	asked := l.Getenv(login.AccountVariable)
	if asked == "" || asked == login.NoAccount {
		return nil
	}
	return notice.Usagef("the login %s is not for %s", asked, instead).
		Hinting("leave out --account, and unset %s", login.AccountVariable)
}

// useToken treats a login that never changes as a key, which stays in the gateway.
func (l *Launcher) useToken(m *models, providers []adapters.Provider, file string) error {
	token, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	for _, provider := range providers {
		key := provider.KeyFor(l.Adapter.Login.Token, "")
		if key.Env != l.Adapter.Login.Token {
			continue
		}
		ambient, err := l.ambientAccess(provider)
		if err != nil {
			return err
		}
		if isElsewhere(provider, ambient.address) {
			ambient.headers = nil // they were given for that address
		}
		return l.addRoute(m, provider, access{key: key, secret: string(token), headers: ambient.headers})
	}
	return nil
}

// useLoginFile lends the one file that all sessions share. With a copy each, the
// first to use a refresh token that works only once would log the others out.
func (l *Launcher) useLoginFile(m *models, account, file string) error {
	spec := l.Adapter.Login
	name := strings.TrimPrefix(spec.Path, "~/")
	m.hosts = spec.Hosts
	if spec.Mount {
		m.mounts = []pod.Mount{{Source: file, Target: path.Join(paths.Home, name)}}
	} else {
		// The whole folder is shared, since a harness may rename a new file into place, and keep a lock beside it.
		m.mounts, m.loginLink = []pod.Mount{{Source: filepath.Dir(file), Target: path.Dir(loginInPod)}}, name
	}
	m.mounts[0].Mirror, m.mounts[0].Secret = true, "the login "+account
	reach := ""
	if len(spec.Hosts) > 0 {
		reach = ", and can reach " + strings.Join(spec.Hosts, " and ")
	}
	m.notices = append(m.notices, notice.New("login-in-pod",
		"%s refreshes its login by itself, so the agent can read the login %s at %s%s",
		l.Adapter.Title, account, spec.Path, reach).
		Hinting("an API key stays outside the agent's container: set one, and launch with --account %s",
			login.NoAccount))
	return l.useKeys(m, l.Adapter.LoggedIn().Providers)
}

// linkLogin points the harness at the shared login, if it has one.
func (m models) linkLogin(home agentdir.Dir) error {
	if m.loginLink == "" {
		return nil
	}
	return home.Link(m.loginLink, loginInPod)
}
