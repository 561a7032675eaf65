package launch

import (
	"context"
	"errors"

	"github.com/git-omh/git-omh/internal/session"
)

// Bare makes a session and starts its pod, for commands alone. As with Up, no hook runs, so nothing is disclosed.
func (l *Launcher) Bare(ctx context.Context, request Request) (*session.Session, error) {
	if err := l.placeOn(ctx, l.NewSessionEngine()); err != nil {
		return nil, err
	}
	defer l.awaitPreparation()
	made, err := l.create(ctx, request)
	if err != nil {
		return nil, err
	}
	preview, err := l.Preview(ctx, made.session)
	if err == nil {
		err = l.ensurePod(ctx, made, preview, "")
	}
	if err != nil {
		return nil, errors.Join(err, made.abandon(context.WithoutCancel(ctx)))
	}
	made.release()
	return made.session, nil
}
