package launch

import (
	"context"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// Allow lets the session's running pod reach more hosts, until its next launch.
func Allow(ctx context.Context, s *session.Session, hosts []string) error {
	if s.State(ctx) == session.Stopped {
		return notice.Errorf("the pod of %s is not running", s.Name).
			Hinting("leave out --session to save the hosts for every launch")
	}
	unlock, err := s.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	posture, found := LivePosture(s)
	if !found || posture.Network == settings.NetworkNone {
		return notice.Errorf("the pod of %s was started with no network to add to", s.Name).
			Hinting("git omh s down %s, then launch again", s.Name)
	}
	if err := errors.Join(s.Gateway().Allow(ctx, hosts), relayToo(ctx, s, hosts)); err != nil {
		return err
	}
	for _, host := range hosts {
		if reach := (Reach{"host", host}); !slices.Contains(posture.Reaches, reach) {
			posture.Reaches = append(posture.Reaches, reach)
		}
	}
	return posture.keep(s)
}

// AllowInAll is Allow for every running pod of a repository. It returns the sessions that it reached.
func AllowInAll(ctx context.Context, store *session.Store, hosts []string) ([]string, error) {
	reached := []string{}
	sessions, faults := store.List(ctx)
	for _, s := range sessions {
		if s.State(ctx) == session.Stopped {
			continue
		}
		if err := Allow(ctx, s, hosts); err != nil {
			faults = errors.Join(faults, err)
			continue
		}
		reached = append(reached, s.Name)
	}
	return reached, faults
}
