package cli

import (
	"slices"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

type trustCmd struct {
	Revoke  bool   `help:"Forget all that you have accepted in this repository."`
	Session string `short:"s" placeholder:"NAME" predict:"session" help:"Take a harness's own files as this session has them."`
}

type trustReport struct {
	Revoked bool               `json:"revoked"`
	Items   []trust.Disclosure `json:"items"`
}

func (c *trustCmd) Run(env *Env) error {
	if c.Revoke {
		return revoke(env)
	}
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	s, err := w.Viewed(env.Ctx)
	if c.Session != "" {
		s, err = w.Session(env.Ctx, c.Session)
	}
	if err != nil {
		return err
	}
	offer, err := wholeOffer(w, s)
	if err != nil {
		return err
	}
	r := trustReport{Items: offer.Against(w.Ledger)}
	if trust.CalledOut(r.Items) {
		env.NotifyAll(trust.Notices(r.Items))
		if err := env.Confirm("Accept these?"); err != nil {
			return err
		}
	}
	if trust.CalledOut(r.Items) || w.Ledger.Foreign {
		if err := w.Trust().Update(env.Ctx, offer.Into); err != nil {
			return err
		}
	}
	return env.Report(r)
}

// wholeOffer covers every harness.
func wholeOffer(w *workspace.Workspace, s *session.Session) (trust.Offer, error) {
	var patterns []string
	sound, _ := adapters.All(w.Home) // a faulty adapter launches nothing, and git omh check names it
	for _, adapter := range sound {
		patterns = append(patterns, adapter.RunsFromRepo...)
	}
	return w.WholeOffer(s, patterns)
}

func revoke(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	if err := place.Trust().Update(env.Ctx, func(trust.Ledger) []trust.Item { return nil }); err != nil {
		return err
	}
	return env.Report(trustReport{Revoked: true, Items: []trust.Disclosure{}})
}

func (r trustReport) print(p *printer) {
	items := slices.DeleteFunc(slices.Clone(r.Items), func(d trust.Disclosure) bool { return d.State == trust.Removed })
	switch {
	case r.Revoked:
		p.line("nothing in this repository is trusted now; running pods keep what they have until their next launch")
	case len(items) == 0:
		p.line("this repository has nothing that needs trust")
	}
	for _, d := range items {
		p.line("trusted: %s", trust.Item{Kind: d.Kind, Name: d.Name}.Title())
	}
}
