package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/catalogue/curate"
	"github.com/git-omh/git-omh/internal/catalogue/sources"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

type addCmd struct {
	URL    string `arg:"" name:"url" help:"A git URL, with #BRANCH, #TAG or #COMMIT after it if you like."`
	Path   string `arg:"" optional:"" help:"The folder or file of that repository to take. Without it, all that it has."`
	Name   string `help:"What to call the source in the settings."`
	DryRun bool   `help:"Show what it holds, and change nothing."`
}

func (c *addCmd) Run(env *Env) error {
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	source, err := sources.Typed(c.URL, c.Path, c.Name, w.Prefix)
	if err != nil {
		return err
	}
	return env.reportShared(env.sharing(w, c.DryRun).Add(env.Ctx, source))
}

type syncCmd struct {
	Update bool `xor:"mode" help:"Move each pin to the latest commit of its source's ref."`
	Check  bool `xor:"mode" help:"Change nothing. Fail unless the lock matches the settings and every hash matches."`
	DryRun bool `help:"Show what would be installed, and change nothing."`
}

func (c *syncCmd) Run(env *Env) error {
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	sharing := env.sharing(w, c.DryRun)
	if c.Check {
		return env.reportShared(sharing.Check(env.Ctx))
	}
	return env.reportShared(sharing.Sync(env.Ctx, c.Update))
}

func (e *Env) sharing(w *workspace.Workspace, dryRun bool) curate.Sharing {
	return curate.Sharing{Editor: w.Editor(settings.Committed), Progress: e.Progress, Agree: e.agreeTo, DryRun: dryRun}
}

func (e *Env) reportShared(shared curate.Shared, err error) error {
	if shared.Changes == nil {
		return err
	}
	e.NotifyAll(slices.Concat(shared.Notices, shared.Changes.Notices, shared.Changes.Kept(e.Home)))
	return errors.Join(e.Report(syncReport{shared.Changes, shared.Applied}), err)
}

// agreeTo shows what a repository wants put into the catalogue, and asks.
func (e *Env) agreeTo(plan *sources.Changes) error {
	if e.Yes {
		return nil
	}
	for _, pin := range plan.Pins {
		var lines []string
		for _, step := range plan.Steps {
			if step.Source == pin.Name && step.Writes() {
				lines = append(lines, fmt.Sprintf("%s the %s %s (%s)", step.Action, step.Kind.Noun(), step.Name,
					notice.Count(step.Files(), "file")))
			}
		}
		if lines != nil {
			e.Notify(notice.New("sync-plan", "from %s, at %.12s:", pin.URL, pin.Commit).
				Showing(strings.Join(lines, "\n")))
		}
	}
	return e.Confirm("Put these into your catalogue?")
}

type syncReport struct {
	*sources.Changes
	Applied bool `json:"applied"`
}

func (r syncReport) print(p *printer) {
	if len(r.Pins) == 0 {
		p.line("this repository has no sources; git omh add URL adds one")
	}
	outcomes := map[sources.Action]string{
		sources.Install: either(r.Applied, "installed",
			"to install"), sources.Update: either(r.Applied, "updated", "to update"),
		sources.Current: "current", sources.Keep: "kept yours",
	}
	for _, pin := range r.Pins {
		p.heading(fmt.Sprintf("%s: %s at %.12s", pin.Name, pin.URL, pin.Commit))
		var rows [][]string
		for _, step := range r.Steps {
			if step.Source == pin.Name {
				rows = append(rows, []string{"  " + outcomes[step.Action], step.Kind.Noun(), step.Name})
			}
		}
		p.table(nil, rows)
	}
	if r.Applied && len(r.Moved) > 0 {
		p.line("commit .omh, and git omh sync gives your team the same")
	}
}
