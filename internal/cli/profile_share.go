package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/catalogue/curate"
	"github.com/git-omh/git-omh/internal/catalogue/sources"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

type addCmd struct {
	URL      string `arg:"" name:"url" help:"A git URL, with #BRANCH, #TAG or #COMMIT after it if you like."`
	Path     string `arg:"" optional:"" help:"The folder, file or marketplace plugin to take. Without it, all."`
	Name     string `help:"What to call the source in the settings."`
	Personal bool   `xor:"whose" help:"Pin it in your catalogue, and touch no repository."`
	Local    bool   `xor:"whose" help:"Pin it in your catalogue, and select it in your own untracked settings here."`
	DryRun   bool   `help:"Show what it holds, and change nothing."`
}

func (c *addCmd) Run(env *Env) error {
	if c.Personal || c.Local {
		return c.addPersonal(env)
	}
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	source, err := sources.Typed(c.URL, c.Path, c.Name, w.Prefix)
	if err != nil {
		return err
	}
	return env.reportShared(env.sharing(w.Editor(settings.Committed), c.DryRun).Add(env.Ctx, source))
}

func (c *addCmd) addPersonal(env *Env) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	source, err := sources.Typed(c.URL, c.Path, c.Name, here)
	if err != nil {
		return err
	}
	if _, err := env.personalUnless(c.Local); err != nil { // outside a repository, before anything is installed
		return err
	}
	shared, err := env.sharing(env.personalEditor(), c.DryRun).AddPersonal(env.Ctx, source)
	if shared.Applied {
		added := map[compose.Kind][]string{}
		for _, step := range shared.Changes.Steps {
			added[step.Kind] = append(added[step.Kind], step.Name)
		}
		if c.Local {
			err = errors.Join(err, env.selectLocally(added))
		}
		noteUnselected(env, added)
	}
	return env.reportShared(shared, err)
}

type syncCmd struct {
	Update   bool `xor:"mode" help:"Move each pin to the latest commit of its source's ref."`
	Personal bool `xor:"whose" help:"Sync the sources that were added with --personal or --local."`
	Local    bool `xor:"whose" help:"Sync your own sources, and select their new entries in your own untracked settings here."`
	Check    bool `xor:"mode,whose" help:"Change nothing. Fail unless the lock matches the settings and every hash matches."`
	DryRun   bool `help:"Show what would be installed, and change nothing."`
}

func (c *syncCmd) Run(env *Env) error {
	if c.Personal || c.Local {
		return c.syncPersonal(env)
	}
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	sharing := env.sharing(w.Editor(settings.Committed), c.DryRun)
	if c.Check {
		return env.reportShared(sharing.Check(env.Ctx))
	}
	return env.reportShared(sharing.Sync(env.Ctx, c.Update))
}

func (c *syncCmd) syncPersonal(env *Env) error {
	if _, err := env.personalUnless(c.Local); err != nil { // outside a repository, before anything is installed
		return err
	}
	shared, err := env.sharing(env.personalEditor(), c.DryRun).SyncPersonal(env.Ctx, c.Update)
	if shared.Applied && c.Local {
		// An entry that was there before stays as the user has chosen.
		added := map[compose.Kind][]string{}
		for _, step := range shared.Changes.Steps {
			if step.Action == sources.Install {
				added[step.Kind] = append(added[step.Kind], step.Name)
			}
		}
		err = errors.Join(err, env.selectLocally(added))
	}
	return env.reportShared(shared, err)
}

func (e *Env) sharing(editor curate.Editor, dryRun bool) curate.Sharing {
	return curate.Sharing{Editor: editor, Progress: e.Progress, Agree: e.agreeTo, DryRun: dryRun}
}

func (e *Env) reportShared(shared curate.Shared, err error) error {
	if shared.Changes == nil {
		return err
	}
	e.NotifyAll(slices.Concat(shared.Notices, shared.Changes.Notices, shared.Changes.Kept(e.Home)))
	for _, step := range shared.Changes.Steps {
		if shared.Applied && step.Kind == compose.Plugins && step.Writes() {
			e.NotifyAll(catalogue.PluginNotices(e.Home, step.Name))
		}
	}
	return errors.Join(e.Report(syncReport{shared.Changes, shared.Applied, shared.Personal}), err)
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
	Applied  bool `json:"applied"`
	personal bool
}

func (r syncReport) print(p *printer) {
	if len(r.Pins) == 0 {
		p.line("%s", either(r.personal, "you have no personal sources; git omh add --personal URL adds one",
			"this repository has no sources; git omh add URL adds one"))
	}
	outcomes := map[sources.Action]string{
		sources.Install: either(r.Applied, "installed", "to install"),
		sources.Update:  either(r.Applied, "updated", "to update"),
		sources.Current: "current",
		sources.Keep:    "kept yours",
	}
	for _, pin := range r.Pins {
		p.heading(fmt.Sprintf("%s: %s at %.12s", pin.Name, pin.URL, pin.Commit))
		var rows [][]string
		for _, step := range r.Steps {
			if step.Source == pin.Name {
				rows = append(rows, []string{"  " + outcomes[step.Action], step.Kind.Noun(), step.Name, step.Note})
			}
		}
		p.table(nil, rows)
		r.printLeft(p, pin.Name)
	}
	if r.Applied && len(r.Moved) > 0 && !r.personal {
		p.line("commit .omh, and git omh sync gives your team the same")
	}
}

// printLeft gives one line to all that a source has left for one reason. The rest has had a warning each.
func (r syncReport) printLeft(p *printer, source string) {
	paths := map[string][]string{}
	for _, left := range r.Left {
		if left.Source == source && left.IsRoutine() {
			paths[left.Reason] = append(paths[left.Reason], left.Path)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(paths)) {
		p.line("  left, since %s: %s", reason, strings.Join(paths[reason], ", "))
	}
}
