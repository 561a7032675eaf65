package launch

import (
	"context"

	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// disclose names what the repository will run, holds the launch as hook_policy asks, and records what was shown.
func (l *Launcher) disclose(ctx context.Context, preview *Preview, interactive bool) error {
	for _, n := range trust.Notices(preview.Disclosures) {
		l.User.Notify(n)
	}
	if !trust.CalledOut(preview.Disclosures) {
		return nil
	}
	// A launch that is going to fail for want of Podman asks nothing, and records nothing.
	if _, err := l.readyMachine(ctx); err != nil {
		return err
	}
	var err error
	if l.NeedsConsent(preview.Disclosures) {
		err = l.User.Confirm("Let the agent run these?")
	} else if interactive {
		err = l.User.Pause()
	}
	if err != nil {
		return err
	}
	return l.Trust().Update(ctx, preview.offer.Into)
}
