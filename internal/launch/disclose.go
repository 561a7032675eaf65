package launch

import (
	"context"

	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// disclose names what the repository will run, holds the launch as hook_policy asks, and records what was shown.
func (l *Launcher) disclose(ctx context.Context, preview *Preview, request Request) error {
	differs, err := l.sourceNotices(ctx, request.Source)
	if err != nil {
		return err
	}
	for _, n := range trust.Notices(preview.Disclosures) {
		l.User.Notify(n)
	}
	calledOut := trust.CalledOut(preview.Disclosures)
	if !calledOut && !differs && !request.Unread {
		return nil
	}
	// A launch that is going to fail for want of Podman asks nothing, and records nothing.
	if _, err := l.readyMachine(ctx); err != nil {
		return err
	}
	if l.NeedsConsent(preview.Disclosures) {
		err = l.User.Confirm("Let the agent run these?")
	} else if request.Interactive {
		err = l.User.Pause()
	}
	if err != nil || !calledOut {
		return err
	}
	return l.Trust().Update(ctx, preview.offer.Into)
}
