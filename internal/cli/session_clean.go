package cli

import (
	"maps"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/cleanup"
	"github.com/git-omh/git-omh/internal/workspace"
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
		// The pod is down, which is what was asked, even if the session can't be read.
		if err := launch.Collect(env.Ctx, s); err != nil {
			env.Notify(notice.New("session-broken", "%s: %v", s.Name, err).Hinting("%s", notice.HintOf(err)))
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
	// Ref holds the files as they were, on top of the commits. It is empty if git couldn't read them.
	Ref         gitops.RefName `json:"ref"`
	HadUnmerged bool           `json:"had_unmerged"`
	// KeptWorktree says that the folder is kept whole, ignored files included.
	KeptWorktree bool `json:"kept_worktree"`
}

func (c *rmCmd) Run(env *Env) error {
	s, err := env.Session(c.Name)
	if err != nil {
		return err
	}
	if err := cleanup.Remove(env.Ctx, s, c.Force); err != nil {
		return err
	}
	r := rmReport{Session: s.Name, HadUnmerged: s.HadUnsaved, KeptWorktree: s.KeptWhole}
	if s.Kept != "" {
		r.Ref = s.KeptRef()
	}
	return env.Report(r)
}

func (r rmReport) print(p *printer) {
	p.line("removed %s", r.Session)
	if r.HadUnmerged && r.Ref != "" {
		p.line("its work is kept under %s", r.Ref)
	}
	p.line("git omh s restore %s brings it back, with its conversations%s, until git omh s prune --removed",
		r.Session, either(r.KeptWorktree, " and every file", ""))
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
	Removed bool `help:"Also delete what removed sessions kept outside git: conversations, ignored files, stashes."`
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
		if err := env.Confirm("Delete the conversations and kept files of removed sessions for good?"); err != nil {
			return err
		}
	}
	pruner := cleanup.Pruner{Sessions: place.Sessions, DryRun: c.DryRun, KeptFolders: c.Removed, Spare: place.Inside}
	personal, err := workspace.PersonalSettings(env.Home)
	if err != nil {
		return err
	}
	pruner.Engines = slices.Sorted(maps.Keys(personal.Engines))
	pruned, err := pruner.Prune(env.Ctx)
	reportErr := env.Report(pruneReport{pruned, c.DryRun})
	if err == nil {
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
	if !r.DryRun && slices.ContainsFunc(r.Pruned, func(item cleanup.Item) bool { return item.Kind == "session" }) {
		p.line("git omh s restore brings one back, with its conversations, until git omh s prune --removed")
	}
}
