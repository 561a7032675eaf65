// Package cleanup takes away sessions, and whatever no session uses any more.
package cleanup

import (
	"context"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/session"
)

// Remove stops the pod of a session that is open, and removes the session. A refusal leaves the pod running.
func Remove(ctx context.Context, s *session.Session, force bool) error {
	if !force {
		if err := s.RefuseMidTurn(ctx); err != nil {
			return err
		}
		if err := s.RefuseUnsaved(ctx); err != nil {
			return err
		}
	}
	if err := launch.Down(ctx, s); err != nil {
		return err
	}
	// The agent may have written more before it stopped.
	if err := s.Refresh(ctx); err != nil {
		return err
	}
	return s.Remove(ctx, force)
}
