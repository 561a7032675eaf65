package workspace

import (
	"slices"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// An Asker is a user who can be told things, and asked to agree.
type Asker interface {
	Notify(notice.Notice)
	// Confirm returns an error unless the user agrees.
	Confirm(question string) error
}

// NeedsConsent reports whether hook_policy requires the user to agree before what is disclosed may run.
func (w *Workspace) NeedsConsent(disclosures []trust.Disclosure) bool {
	return w.Settings.HookPolicy == settings.PolicyAsk && trust.Unseen(disclosures)
}

// ConsentToChecks shows the checks that have changed since the last launch, and asks if hook_policy says to.
// It records nothing.
func (w *Workspace) ConsentToChecks(user Asker, checks []hooks.Hook) error {
	disclosures, err := w.hookDisclosures(func(d trust.Disclosure) bool {
		return slices.ContainsFunc(checks, func(check hooks.Hook) bool { return check.Name == d.Name })
	})
	if err != nil || !trust.Unseen(disclosures) {
		return err
	}
	return w.consent(user, disclosures, "Run these in the pod?")
}

// ConsentToEject shows the repository's hooks as a launch does, since ejected ones run with no pod around them.
func (w *Workspace) ConsentToEject(user Asker) error {
	disclosures, err := w.hookDisclosures(func(d trust.Disclosure) bool { return d.State != trust.Removed })
	if err != nil {
		return err
	}
	return w.consent(user, disclosures, "Let these run outside a pod?")
}

func (w *Workspace) hookDisclosures(wanted func(trust.Disclosure) bool) ([]trust.Disclosure, error) {
	offer, err := w.Offer(nil, nil)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(offer.Against(w.Ledger), func(d trust.Disclosure) bool {
		return d.Kind != trust.Hook && d.Kind != trust.Plugin || !wanted(d)
	}), nil
}

func (w *Workspace) consent(user Asker, disclosures []trust.Disclosure, question string) error {
	for _, n := range trust.Notices(disclosures) {
		user.Notify(n)
	}
	if w.NeedsConsent(disclosures) {
		return user.Confirm(question)
	}
	return nil
}
