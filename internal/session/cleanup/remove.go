// Package cleanup takes away sessions, and whatever no session uses any more.
package cleanup

import (
	"context"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

// Remove stops a session's pod, and removes the session. A refusal leaves the pod running.
// With force nothing stops it: what goes wrong on the way is named, and the session's folders are kept whole.
func Remove(ctx context.Context, s *session.Session, force bool) error {
	unlock, err := s.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if force {
		return removeByForce(ctx, s)
	}
	if err := s.Refresh(ctx); err != nil {
		return err
	}
	return removeOpen(ctx, s)
}

func removeOpen(ctx context.Context, s *session.Session) error {
	if err := s.RefuseMidTurn(ctx); err != nil {
		return err
	}
	if err := s.RefuseUnsaved(ctx); err != nil {
		return err
	}
	if err := launch.Down(ctx, s); err != nil {
		return err
	}
	// The agent may have written more before it stopped.
	if err := s.Refresh(ctx); err != nil {
		return err
	}
	return s.Remove(ctx, false)
}

func removeByForce(ctx context.Context, s *session.Session) error {
	if s.Phase != session.Ready {
		return s.Refresh(ctx) // which says that another omh has removed it
	}
	if err := launch.Down(ctx, s); err != nil {
		hint := "podman pod rm --force " + s.PodName()
		if s.IsCopied() {
			hint = "git omh s prune --removed, once its engine answers"
		}
		s.Store.Notify(notice.New("pod-left", "%s: its pod may still be there: %v", s.Name, err).Hinting("%s", hint))
	}
	if err := s.Refresh(ctx); err != nil {
		s.Store.Notify(notice.New("session-broken", "%s is put away as it is: %v", s.Name, err))
	}
	return s.Remove(ctx, true)
}
