package launch

import (
	"cmp"
	"context"
	"errors"

	"github.com/git-omh/git-omh/internal/session"
)

// Bare makes a session and starts its pod, for commands alone. As with Up, no hook runs, so nothing is disclosed.
func (l *Launcher) Bare(ctx context.Context, request Request) (*session.Session, error) {
	if err := l.placeOn(ctx, cmp.Or(l.Engine, l.Settings.Engine)); err != nil {
		return nil, err
	}
	defer l.awaitPreparation()
	s, unlock, err := l.Sessions.Create(ctx, l.origin(request))
	if err != nil {
		return nil, err
	}
	release, _ := s.Claim()
	made := &choice{session: s, release: release, unlockNew: unlock}
	preview, err := l.Preview(ctx, s)
	if err == nil {
		err = l.ensurePod(ctx, made, preview, "")
	}
	if err != nil {
		return nil, errors.Join(err, made.abandon(context.WithoutCancel(ctx)))
	}
	release()
	return s, nil
}
