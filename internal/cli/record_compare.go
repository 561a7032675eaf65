package cli

import (
	"fmt"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session/cost"
	"github.com/git-omh/git-omh/internal/session/review"
)

type compareCmd struct {
	A     string `arg:"" predict:"session" help:"One session."`
	B     string `arg:"" predict:"session" help:"The other."`
	Patch bool   `short:"p" help:"Show the diff from the first one's files to the second's."`
}

type compareReport struct {
	A     *review.Summary       `json:"a"`
	B     *review.Summary       `json:"b"`
	Files []review.ComparedFile `json:"files"`
}

func (c *compareCmd) Run(env *Env) error {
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
	files, err := review.Compare(env.Ctx, s.Store.Repo.Git, a, b)
	if err != nil {
		return err
	}
	return env.Report(compareReport{a, b, files})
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
