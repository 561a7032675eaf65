package launch

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

const loginInPod = paths.Home + "/.omh-auth/" + login.SecretFile

// useToken treats a login that never changes as a key, which stays in the gateway.
func (l *Launcher) useToken(m *models, file string) error {
	token, err := os.ReadFile(file)
	l.useKeys(m, l.Adapter.Providers, func(variable string) string {
		if variable == l.Adapter.Login.Token {
			return string(token)
		}
		return ""
	})
	return err
}

// useLoginFile lends the one file that all sessions share. With a copy each, the
// first to use a refresh token that works only once would log the others out.
func (l *Launcher) useLoginFile(m *models, account, file string) {
	spec := l.Adapter.Login
	l.useKeys(m, l.Adapter.LoggedIn().Providers, l.Getenv)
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
