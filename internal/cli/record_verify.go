package cli

import (
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session/review"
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
		return notice.Errorf("this repository has no check hook to verify with").
			Hinting("git omh init --hooks writes some, or name a command with --command")
	}
	if err := w.ConsentToChecks(env, checks); err != nil {
		return err
	}
	s, _, err := env.RunningSession(c.Name)
	if err != nil {
		return err
	}
	verification, err := review.Verify(env.Ctx, s, checks,
		func(check string) { env.Progress(s.Name + ": checking " + check) })
	if err != nil {
		return err
	}
	noteFailedChecks(env, s.Name, verification)
	if err := env.Report(verifyReport{s.Name, verification}); err != nil || verification.State == review.Passed {
		return err
	}
	return status(1)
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
