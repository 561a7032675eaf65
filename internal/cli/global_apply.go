package cli

import (
	"errors"

	"github.com/git-omh/git-omh/internal/catalogue/global"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

type globalApplyCmd struct {
	DryRun bool `help:"Say what would change, and change nothing."`
}

func (c *globalApplyCmd) Run(env *Env) error {
	m, err := openMachine(env)
	if err != nil {
		return err
	}
	if !m.OptedIn() {
		env.Notify(
			notice.New("global-not-set-up", "your personal settings have neither compose_roots nor scopes").
				Hinting(optInHint),
		)
		return reportOutcome(env, global.Outcome{DryRun: c.DryRun, Changes: []global.Change{}}, nil)
	}
	if over := m.CheckBudget(); over != nil {
		return over[0].AsError()
	}
	disclosures := m.Disclosures()
	env.NotifyAll(trust.Notices(disclosures))
	if trust.Unseen(disclosures) && !c.DryRun {
		if err := env.Confirm("Give these to every harness on this machine?"); err != nil {
			return err
		}
	}
	outcome, err := m.Apply(env.Ctx, c.DryRun)
	for _, point := range m.Points {
		if point.Installed && point.Unproved && !point.Linked {
			env.Notify(
				notice.New("unproved", "%s is unproved: omh's tests have never run it", point.Title).
					Hinting("ask it about one of your rules"),
			)
		}
	}
	return reportOutcome(env, outcome, err)
}

type globalOffCmd struct {
	DryRun bool `help:"Say what would change, and change nothing."`
}

func (c *globalOffCmd) Run(env *Env) error {
	outcome, err := global.Off(env.Ctx, env.Home, c.DryRun)
	return reportOutcome(env, outcome, err)
}

type outcomeReport struct {
	global.Outcome

	home home.Home
}

// reportOutcome says what was done even when the rest failed.
func reportOutcome(env *Env, outcome global.Outcome, err error) error {
	env.NotifyAll(outcome.Notices)
	if err != nil && len(outcome.Changes) == 0 {
		return err
	}
	return errors.Join(env.Report(outcomeReport{outcome, env.Home}), err)
}

func (r outcomeReport) print(p *printer) {
	if len(r.Changes) == 0 {
		p.line("nothing to change")
	}
	wordings := map[global.Action]struct{ would, did, joint string }{
		global.Scrub:   {"remove", "removed", ", which led to "},
		global.Save:    {"save the hand edit of", "saved the hand edit of", " as "},
		global.Write:   {"write", "wrote", ""},
		global.Update:  {"update the servers in", "updated the servers in", ""},
		global.Keep:    {"keep your", "kept your", " as "},
		global.Link:    {"link", "linked", " to "},
		global.Restore: {"restore", "restored", " from "},
		global.Remove:  {"remove", "removed", ""},
	}
	for _, change := range r.Changes {
		words := wordings[change.Action]
		p.line("%s %s%s%s", either(r.DryRun, "would "+words.would, words.did), r.home.Label(change.Path), words.joint,
			r.home.Label(change.Other))
	}
}
