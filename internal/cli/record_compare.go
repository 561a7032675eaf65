package cli

import (
	"cmp"
	"fmt"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/cost"
	"github.com/git-omh/git-omh/internal/session/review"
)

type compareCmd struct {
	A     string `arg:"" predict:"session" help:"One session."`
	B     string `arg:"" predict:"session" help:"The other."`
	Patch bool   `short:"p" help:"Show the diff from the first one's files to the second's."`

	FailOnRegression bool     `help:"Exit with 1 if the second session did worse than the first."`
	AllowTime        *float64 `placeholder:"PERCENT" help:"How much longer its run may take. The default is 50."`
	AllowTokens      *float64 `placeholder:"PERCENT" help:"How many more tokens it may use. The default is 20."`
	AllowFailedTools *int     `placeholder:"N" help:"How many more of its commands may fail. The default is 2."`
}

type compareReport struct {
	A     *review.Summary       `json:"a"`
	B     *review.Summary       `json:"b"`
	Files []review.ComparedFile `json:"files"`
	// Judgement is set by --fail-on-regression.
	Judgement *review.Judgement `json:"judgement,omitempty"`
}

func (c *compareCmd) thresholds() (review.Thresholds, error) {
	allowed := review.Thresholds{
		Time:        *cmp.Or(c.AllowTime, new(50.0)),
		Tokens:      *cmp.Or(c.AllowTokens, new(20.0)),
		FailedTools: *cmp.Or(c.AllowFailedTools, new(2)),
	}
	sane := func(percent float64) bool { return percent >= 0 && percent < 1e9 }
	switch {
	case !c.FailOnRegression && (c.AllowTime != nil || c.AllowTokens != nil || c.AllowFailedTools != nil):
		return allowed, notice.Usagef("a threshold does nothing by itself").Hinting("add --fail-on-regression")
	case !sane(allowed.Time) || !sane(allowed.Tokens) || !sane(float64(allowed.FailedTools)):
		return allowed, notice.Usagef("a threshold is a number, zero or more").Hinting("--allow-tokens 10")
	}
	return allowed, nil
}

func (c *compareCmd) Run(env *Env) error {
	allowed, err := c.thresholds()
	if err != nil {
		return err
	}
	s, a, err := env.record(c.A)
	if err != nil {
		return err
	}
	_, b, err := env.record(c.B)
	if err != nil {
		return err
	}
	if a.Fork != b.Fork {
		env.Notify(
			notice.New("different-bases", "%s and %s start from different commits, so not every difference is their work", a.Session, b.Session).
				Hinting("git omh s sync, in each"),
		)
	}
	r := compareReport{A: a, B: b}
	if c.FailOnRegression {
		r.Judgement = new(review.Judge(a, b, allowed))
		for _, lack := range r.Judgement.Unmeasured {
			env.Notify(notice.New("not-compared", "not compared: %s, since %s", lack.Measure, lack.Text))
		}
	}
	if err := c.show(env, s, r); err != nil || r.Judgement == nil {
		return err
	}
	for _, worse := range r.Judgement.Regressions {
		env.say(red, fmt.Sprintf("%s is worse than %s in %s: %s", b.Session, a.Session, worse.Measure, worse.Text))
	}
	return status(min(len(r.Judgement.Regressions), 1))
}

func (c *compareCmd) show(env *Env, s *session.Session, r compareReport) (err error) {
	a, b := r.A, r.B
	if c.Patch && !env.JSON {
		return env.page(
			s.Store.Repo,
			[]string{
				"diff",
				"--no-ext-diff",
				"--no-textconv",
				"--src-prefix=" + a.Session + "/",
				"--dst-prefix=" + b.Session + "/",
				a.Tree.String(),
				b.Tree.String(),
				"--",
			},
		)
	}
	r.Files, err = review.Compare(env.Ctx, s.Store.Repo.Git, a, b)
	if err != nil {
		return err
	}
	return env.Report(r)
}

func (r compareReport) print(p *printer) {
	var rows [][]string
	add := func(label string, of func(*review.Summary) any) {
		rows = append(rows, []string{label, fmt.Sprint(of(r.A)), fmt.Sprint(of(r.B))})
	}
	add("harness", func(of *review.Summary) any { return of.Harness + " " + of.HarnessVersion })
	add("run", func(of *review.Summary) any {
		if of.Run == nil {
			return "-"
		}
		return fmt.Sprintf("%s, %s", of.Run.Outcome, of.Run.Took())
	})
	add("verify", func(of *review.Summary) any { return of.Verification.State })
	add("tokens", func(of *review.Summary) any { return cost.Tokens(of.Usage) })
	if r.A.Estimate.Amount != nil || r.B.Estimate.Amount != nil {
		add("estimate", func(of *review.Summary) any { return of.Estimate })
	}
	add("commits", func(of *review.Summary) any { return len(of.Commits) })
	add("risks", func(of *review.Summary) any { return len(of.Risks) })
	add("refusals", func(of *review.Summary) any { return of.Refusals() })
	if r.A.FailedTools != nil || r.B.FailedTools != nil {
		add("failed tools", func(of *review.Summary) any {
			if of.FailedTools == nil {
				return cost.Unknown
			}
			return *of.FailedTools
		})
	}
	add("changed", func(of *review.Summary) any { return diffSize(of.Files) })
	rows = append(rows, nil)
	for _, file := range r.Files {
		both := either(file.Same, "the same", "different")
		rows = append(
			rows,
			[]string{
				file.Path,
				changeSize(file.A),
				changeSize(file.B),
				either(file.A != nil && file.B != nil, both, ""),
			},
		)
	}
	p.table([]string{"", r.A.Session, r.B.Session}, rows)
}

func changeSize(change *gitops.FileChange) string {
	if change == nil {
		return "-"
	}
	return either(change.Binary, "binary", fmt.Sprintf("+%d -%d", change.Added, change.Deleted))
}
