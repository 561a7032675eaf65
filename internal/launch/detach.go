package launch

import "context"

// Detach starts an interactive agent with nobody attached, and returns at once.
func (l *Started) Detach(ctx context.Context) error {
	return ExplainLostPod(l.Session, l.Session.Supervisor().StartDetached(ctx, l.command))
}
