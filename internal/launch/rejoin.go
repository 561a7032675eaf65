package launch

import (
	"context"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

// rejoinPolicy brings a running agent's hosts and ports in line with the settings. Its keys, account
// and routes stay as they are, since this terminal may have other keys, or none.
func (l *Launcher) rejoinPolicy(ctx context.Context, s *session.Session, m machine) error {
	if l.Getenv(login.AccountVariable) != "" || l.Model != "" {
		l.User.Notify(notice.New("rejoin-keeps",
			"the agent of %s keeps the account and the model that it started with", s.Name).
			Hinting("to change them, leave the agent and launch again"))
	}
	live, found := LivePosture(s)
	if !found {
		return nil // without it the login's hosts are unknown, and would be taken away
	}
	next := live
	next.Network = l.Settings.Network
	next.Reaches = slices.DeleteFunc(slices.Clone(live.Reaches), func(r Reach) bool { return !r.isRouted() })
	var loginHosts []string
	for _, reach := range next.Reaches {
		if reach.Kind == "login" {
			loginHosts = append(loginHosts, reach.Target)
		}
	}
	l.addReaches(&next, models{}, servers{}, m.registries.Reached())
	// The forge's route is kept with the others, whatever the setting has become.
	isForge := func(r Reach) bool { return r.Kind == "forge" }
	next.Reaches = slices.DeleteFunc(next.Reaches, isForge)
	if at := slices.IndexFunc(live.Reaches, isForge); at >= 0 {
		next.Reaches = append(next.Reaches, live.Reaches[at])
	}

	pushed := l.networkPolicy(loginHosts, m)
	pushed.Limits = l.limits(s)
	applied, err := s.Gateway().PushKeepingRoutes(ctx, pushed)
	if err != nil {
		return err
	}
	if applied {
		return errors.Join(next.keep(s), relayToo(ctx, s, l.Settings.AllowHosts))
	}
	if next.Network != live.Network || !slices.Equal(next.Reaches, live.Reaches) {
		l.User.Notify(notice.New("pod-outdated",
			"an older omh started the pod of %s, so it keeps the network settings that it had", s.Name).
			Hinting("git omh s down %s, then launch again", s.Name))
	}
	return nil
}

// isRouted reports whether the way out goes with a credential, and not with the network settings.
func (r Reach) isRouted() bool { return r.Kind == "model" || r.Kind == "login" || r.Kind == "server" }
