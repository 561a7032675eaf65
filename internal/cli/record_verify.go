package cli

import (
	"cmp"
	"slices"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

type verifyCmd struct {
	sessionArg
	Command string `short:"c" help:"A command that must pass, beside the check hooks."`
}

type verifyReport struct {
	Session string `json:"session"`
	review.Verification
}

func (c *verifyCmd) Run(env *Env) error {
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	checks := review.Checks(w.Profile.Hooks, c.Command)
	if len(checks) == 0 {
		return notice.Errorf("this repository has no check hook to verify with").Hinting("git omh init --hooks writes some, or name a command with --command")
	}
	if err := discloseChecks(env, w, checks); err != nil {
		return err
	}
	s, _, err := env.RunningSession(c.Name)
	if err != nil {
		return err
	}
	verification, err := review.Verify(env.Ctx, s, checks, func(check string) { env.Progress(s.Name + ": checking " + check) })
	if err != nil {
		return err
	}
	noteFailedChecks(env, s.Name, verification)
	if err := env.Report(verifyReport{s.Name, verification}); err != nil || verification.State == review.Passed {
		return err
	}
	return status(1)
}

// discloseChecks calls out the checks that have changed since the last launch, and honours hook_policy. It records nothing.
func discloseChecks(env *Env, w *workspace.Workspace, checks []hooks.Hook) error {
	offer, err := w.Offer(nil, nil)
	if err != nil {
		return err
	}
	disclosures := slices.DeleteFunc(offer.Against(w.Record), func(d trust.Disclosure) bool {
		return d.Kind != trust.Hook || !slices.ContainsFunc(checks, func(check hooks.Hook) bool { return check.Name == d.Name })
	})
	if !trust.Unseen(disclosures) {
		return nil
	}
	env.NotifyAll(trust.Notices(disclosures))
	if w.Settings.HookPolicy == settings.PolicyAsk {
		return env.Confirm("Run these in the pod?")
	}
	return nil
}

func noteFailedChecks(env *Env, name string, v review.Verification) {
	if v.Verdict == nil {
		return
	}
	for _, check := range v.Verdict.Checks {
		if check.State == review.Failed {
			env.Notify(notice.New("check-failed", "%s failed the check %s", name, check.Name).Showing(check.Output))
		}
	}
}

func (r verifyReport) print(p *printer) {
	var rows [][]string
	for _, check := range r.Verdict.Checks {
		rows = append(rows, []string{check.Name, string(check.State), review.Span(check.Seconds), check.Command})
	}
	p.table([]string{"CHECK", "RESULT", "TIME", "COMMAND"}, rows)
	p.line("%s %s, at the tree %.12s", r.Session, r.State.Explain(), r.Verdict.Tree)
}

// mergeGate holds the flags of `s merge` that concern the record.
type mergeGate struct {
	RequireVerified bool `help:"Refuse unless the session's checks passed on exactly these files."`

	verified review.State
}

// before is called with the session locked, ahead of the merge.
func (g *mergeGate) before(env *Env, s *session.Session, changes session.Changes) error {
	verification, err := review.VerificationOf(s, changes.Tree)
	switch g.verified = verification.State; {
	case err != nil || len(changes.Files) == 0:
		return err
	case g.verified != review.Passed && g.RequireVerified:
		return notice.Errorf("%s %s, so nothing was merged", s.Name, g.verified.Explain()).Hinting("git omh s verify %s", s.Name)
	case g.verified != review.Passed:
		env.Notify(notice.New("unverified", "%s %s", s.Name, g.verified.Explain()).Hinting("git omh s verify runs a session's checks, and s merge --require-verified insists on them"))
	case changes.Behind > 0:
		env.Notify(notice.New("verified-behind", "%s passed its checks without the last %s of %s", s.Name, notice.Count(changes.Behind, "commit"), cmp.Or(s.BaseBranch, "HEAD")).
			Hinting("git omh s sync before s verify checks the two together"))
	}
	return nil
}

// after is called once the session has landed.
func (g *mergeGate) after(env *Env, s *session.Session, landing session.Landing) error {
	if err := review.Note(env.Ctx, s, landing, g.verified); err != nil {
		return notice.Errorf("%s has landed, but without its note in %s: %w", s.Name, review.NotesRef, err).Hinting("the merge is complete; git omh s report %s has the same facts", s.Name)
	}
	return nil
}
