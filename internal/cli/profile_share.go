package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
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
	editor := editorOf(w, settings.Committed)
	lock, err := sources.ReadLock(w.Files(nil))
	if err = errors.Join(err, editor.CheckSource(source)); err != nil {
		return err
	}
	plan, err := planSync(env, w, []sources.Source{source}, sources.Repin)
	if err == nil {
		err = plan.Beside(lock)
	}
	if err != nil {
		return err
	}
	if c.DryRun {
		return reportSync(env, plan, false)
	}
	if err := plan.Apply(env.Ctx, env.Home); err != nil {
		return err
	}
	if err := editor.Declare(env.Ctx, source); err != nil {
		return err
	}
	notices, err := editor.Pin(env.Ctx, plan, func(name string) bool { return name != source.Name })
	if err != nil {
		return err
	}
	env.NotifyAll(notices)
	return reportSync(env, plan, true)
}

type syncCmd struct {
	Update bool `xor:"mode" help:"Move each pin to the latest commit of its source's ref."`
	Check  bool `xor:"mode" help:"Change nothing. Fail unless the lock matches the settings and every hash holds."`
	DryRun bool `help:"Show what would be installed, and change nothing."`
}

func (c *syncCmd) Run(env *Env) error {
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	declared, err := sources.Declared(w.Settings)
	if err != nil {
		return err
	}
	if c.Check {
		return checkSync(env, w, declared)
	}
	mode := sources.AsPinned
	if c.Update {
		mode = sources.Repin
	}
	plan, err := planSync(env, w, declared, mode)
	if err != nil {
		return err
	}
	if c.DryRun {
		return reportSync(env, plan, false)
	}
	if err := agreeTo(env, plan); err != nil {
		return err
	}
	if err := plan.Apply(env.Ctx, env.Home); err != nil {
		return err
	}
	if c.Update {
		notices, err := editorOf(w, settings.Committed).Pin(env.Ctx, plan, func(string) bool { return false })
		if err != nil {
			return err
		}
		env.NotifyAll(notices)
	}
	return reportSync(env, plan, true)
}

func planSync(env *Env, w *workspace.Workspace, declared []sources.Source, mode sources.Mode) (*sources.Plan, error) {
	return sources.Planner{Home: env.Home, Top: w.Repo.Root, Progress: env.Progress}.Plan(env.Ctx, declared, mode)
}

// agreeTo shows what a repository wants put into the catalogue, which the user's other repositories also draw on.
func agreeTo(env *Env, plan *sources.Plan) error {
	if !slices.ContainsFunc(plan.Steps, sources.Step.Writes) || env.Yes {
		return nil
	}
	for _, pin := range plan.Pins {
		var lines []string
		for _, step := range plan.Steps {
			if step.Source == pin.Name && step.Writes() {
				lines = append(lines, fmt.Sprintf("%s the %s %s (%s)", step.Action, step.Kind.Noun(), step.Name, notice.Count(step.Files(), "file")))
			}
		}
		if lines != nil {
			env.Notify(notice.New("sync-plan", "from %s, at %.12s:", pin.URL, pin.Commit).Showing(strings.Join(lines, "\n")))
		}
	}
	return env.Confirm("Put these into your catalogue?")
}

// checkSync also judges the catalogue where there is one. A CI machine has none, and only the pins matter there.
func checkSync(env *Env, w *workspace.Workspace, declared []sources.Source) error {
	lock, err := sources.ReadLock(compose.OnDisk(w.Repo.Root))
	if err != nil {
		return err
	}
	plan, err := planSync(env, w, declared, sources.Verify)
	if err == nil {
		err = lock.Undeclared(declared)
	}
	if err != nil {
		return err
	}
	if _, absent := os.Stat(env.Home.Dir); absent != nil {
		env.Notify(notice.New("no-catalogue", "this machine has no catalogue, so only the pins were checked"))
	} else if slices.ContainsFunc(plan.Steps, sources.Step.Writes) {
		err = notice.Errorf("the pins hold, but your catalogue is behind them").Hinting("git omh sync")
	}
	return errors.Join(reportSync(env, plan, false), err)
}

type syncReport struct {
	*sources.Plan
	Applied bool `json:"applied"`
}

func reportSync(env *Env, plan *sources.Plan, applied bool) error {
	env.NotifyAll(slices.Concat(plan.Notices, plan.Kept(env.Home)))
	return env.Report(syncReport{plan, applied})
}

func (r syncReport) print(p *printer) {
	if len(r.Pins) == 0 {
		p.line("this repository has no sources; git omh add URL adds one")
	}
	outcomes := map[sources.Action]string{
		sources.Install: either(r.Applied, "installed", "to install"), sources.Update: either(r.Applied, "updated", "to update"),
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
