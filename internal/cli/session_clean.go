package cli

import (
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/cleanup"
)

type downCmd struct {
	sessionArg
	All bool `help:"Stop every session of this repository."`
}

type downReport struct {
	Stopped []string `json:"stopped"`
}

func (c *downCmd) Run(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	sessions, err := place.Sessions.List(env.Ctx)
	if !c.All {
		sessions = make([]*session.Session, 1)
		sessions[0], err = place.Session(env.Ctx, c.Name)
	}
	if err != nil {
		return err
	}
	r := downReport{[]string{}}
	for _, s := range sessions {
		if err := launch.Down(env.Ctx, s); err != nil {
			return err
		}
		if err := launch.Collect(env.Ctx, s); err != nil {
			return err
		}
		r.Stopped = append(r.Stopped, s.Name)
	}
	return env.Report(r)
}

func (r downReport) print(p *printer) {
	for _, name := range r.Stopped {
		p.line("%s is stopped; its files stay", name)
	}
}

type rmCmd struct {
	sessionArg
	Force bool `short:"f" help:"Remove it even with unmerged work, which is kept for s restore."`
}

type rmReport struct {
	Session string `json:"session"`
	// Ref holds the files as they were, on top of the commits.
	Ref         gitops.RefName `json:"ref"`
	HadUnmerged bool           `json:"had_unmerged"`
}

func (c *rmCmd) Run(env *Env) error {
	return env.WithSession(c.Name, func(s *session.Session) error {
		if err := cleanup.Remove(env.Ctx, s, c.Force); err != nil {
			return err
		}
		return env.Report(rmReport{s.Name, s.KeptRef(), s.KeptWhole})
	})
}

func (r rmReport) print(p *printer) {
	p.line("removed %s", r.Session)
	if r.HadUnmerged {
		p.line("its work is kept under %s; git omh s restore %s brings it back", r.Ref, r.Session)
	}
}

type restoreCmd struct {
	Name string `arg:"" optional:"" predict:"removed" help:"The session. The default is the one that was removed last."`
}

type restoreReport pathReport

func (c *restoreCmd) Run(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	s, err := place.Sessions.Restore(env.Ctx, c.Name)
	if err != nil {
		return err
	}
	return env.Report(restoreReport{s.Name, s.Dir()})
}

func (r restoreReport) print(p *printer) { p.line("restored %s in %s", r.Session, r.Path) }

type pruneCmd struct {
	DryRun  bool `help:"List what would go, and remove nothing."`
	Removed bool `help:"Also delete the folders that s rm --force kept: ignored files, nested repositories and stashes. Their refs stay."`
}

type pruneReport struct {
	Pruned []cleanup.Item `json:"pruned"`
	DryRun bool           `json:"dry_run"`
}

func (c *pruneCmd) Run(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	if c.Removed && !c.DryRun {
		if err := env.Confirm("Delete the kept folders of removed sessions for good?"); err != nil {
			return err
		}
	}
	pruner := cleanup.Pruner{Sessions: place.Sessions, DryRun: c.DryRun, KeptFolders: c.Removed, Spare: place.Inside}
	pruned, err := pruner.Prune(env.Ctx)
	if reportErr := env.Report(pruneReport{pruned, c.DryRun}); err == nil {
		err = reportErr
	}
	return err
}

func (r pruneReport) print(p *printer) {
	if len(r.Pruned) == 0 {
		p.line("nothing to prune")
	}
	for _, item := range r.Pruned {
		p.line("%s the %s %s", either(r.DryRun, "would remove", "removed"), item.Kind, item.Name)
	}
}
