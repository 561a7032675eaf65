package cli

import (
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

type pathCmd struct{ sessionArg }

type pathReport struct {
	Session string `json:"session"`
	Path    string `json:"path"`
}

func (c *pathCmd) Run(env *Env) error {
	return env.WithSession(c.Name, func(s *session.Session) error {
		return env.Report(pathReport{s.Name, s.Dir()})
	})
}

func (r pathReport) print(p *printer) { p.line("%s", r.Path) }

// measure finds what a session has changed, and lets go of it before a pager keeps the user.
func measure(env *Env, name string) (found *session.Session, changes session.Changes, err error) {
	err = env.WithSession(name, func(s *session.Session) (err error) {
		found = s
		s.NoteSubmoduleEdits(env.Ctx)
		changes, err = s.Changes(env.Ctx)
		return err
	})
	return found, changes, err
}

// standing is measure for a command that needs only the commits.
func standing(env *Env, name string) (found *session.Session, standing session.Standing, err error) {
	err = env.WithSession(name, func(s *session.Session) (err error) {
		found = s
		standing, err = s.Standing(env.Ctx)
		return err
	})
	return found, standing, err
}

type diffCmd struct {
	sessionArg
	Stat bool `help:"Show only how much each file changed."`
}

type diffReport struct {
	Session string `json:"session"`
	session.Changes
	Patch string `json:"patch"`
}

func (c *diffCmd) Run(env *Env) error {
	s, changes, err := measure(env, c.Name)
	if err != nil {
		return err
	}
	env.NotifyAll(changes.Hazards)
	args := []string{"diff", "--no-ext-diff", "--no-textconv", either(c.Stat, "--stat", "--patch")}
	args = append(args, changes.Fork.String(), changes.Tree.String(), "--")
	args = append(args, env.Rest...)
	if !env.JSON {
		return env.page(s.Store.Repo, args)
	}
	patch, err := s.Store.Repo.Config("color.diff=never").Bytes(env.Ctx, args...)
	if err != nil {
		return err
	}
	return env.Report(diffReport{s.Name, changes, string(patch)})
}

func (r diffReport) print(p *printer) { p.text(r.Patch) }

type logCmd struct {
	sessionArg
	Patch bool `short:"p" help:"Show each commit's changes."`
}

type logReport struct {
	Session     string           `json:"session"`
	Commits     []session.Commit `json:"commits"`
	Uncommitted int              `json:"uncommitted"`
}

func (c *logCmd) Run(env *Env) error {
	s, changes, err := standing(env, c.Name)
	if err != nil {
		return err
	}
	if changes.Uncommitted > 0 {
		files := notice.Count(changes.Uncommitted, "file")
		env.Notify(notice.New("uncommitted", "%s also has uncommitted changes to %s", s.Name, files).
			Hinting("git omh s diff %s", s.Name))
	}
	if !env.JSON {
		args := []string{
			"log",
			"--no-ext-diff",
			"--no-textconv",
			"--no-show-signature",
			either(c.Patch, "--patch", "--stat"),
		}
		return env.page(s.Store.Repo, append(args, gitops.Range(changes.Fork, changes.Tip), "--"))
	}
	commits, err := s.Commits(env.Ctx, changes)
	if err != nil {
		return err
	}
	return env.Report(logReport{s.Name, commits, changes.Uncommitted})
}

func (r logReport) print(p *printer) {
	for _, commit := range r.Commits {
		p.line("%.12s %s", commit.ID, commit.Subject)
	}
}
