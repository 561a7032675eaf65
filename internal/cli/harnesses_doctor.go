package cli

import (
	"cmp"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/doctor"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/stack"
)

type doctorCmd struct {
	Harnesses []string `arg:"" optional:"" predict:"harness-or-editor" help:"The harnesses to prove, and the editors to check. The default is all, each of which is installed first."`
	Engine    string   `placeholder:"NAME" help:"Examine this engine of your settings, or local."`
	Machine   bool     `xor:"part" help:"Check only the machine."`
	Servers   bool     `xor:"part" help:"Check only the machine and the MCP servers."`
}

type doctorReport struct {
	Machine   []doctor.Check  `json:"machine"`
	Harnesses []doctor.Result `json:"harnesses"`
	Servers   []doctor.Row    `json:"servers"`
	Editors   []doctor.Check  `json:"editors"`
}

func (c *doctorCmd) Run(env *Env) error {
	harnesses, editors, err := c.load(env)
	if err != nil {
		return err
	}
	d := doctor.Doctor{Home: env.Home, Engines: env.Engines, Getenv: os.Getenv, Progress: env}
	var profile *compose.Profile
	var stacks []stack.Stack
	w, err := env.Workspace()
	if w != nil {
		d.Settings, profile, stacks = w.Settings, w.Profile, w.Stacks
	} else {
		// Whatever keeps a repository from being read, such as a missing git, is for the checks to name.
		d.Settings, profile, err = workspace.Personal(env.Home)
	}
	if err != nil {
		return err
	}
	d.Engine = cmp.Or(c.Engine, d.Settings.Engine)
	r := doctorReport{Machine: d.Machine(env.Ctx, harnesses), Harnesses: []doctor.Result{}, Servers: []doctor.Row{}}
	if !c.Machine && !r.failed() && len(harnesses) > 0 {
		if err := c.examine(env, d, harnesses, profile, stacks, &r); err != nil {
			return err
		}
	}
	r.Editors = c.checkEditors(d, w, editors)
	if err := cmp.Or(env.Ctx.Err(), env.Report(r)); err != nil || !r.failed() {
		return err
	}
	return exitStatus(1)
}

// load returns what the user has named, or else every harness and editor.
func (c *doctorCmd) load(env *Env) (harnesses, editors []*adapters.Adapter, err error) {
	names := slices.Clone(c.Harnesses)
	for _, editor := range adapters.Editors(env.Home) {
		if len(c.Harnesses) == 0 || slices.Contains(names, editor.Name) {
			editors = append(editors, editor)
			names = slices.DeleteFunc(names, func(name string) bool { return name == editor.Name })
		}
	}
	if len(c.Harnesses) == 0 || len(names) > 0 {
		harnesses, err = loadAdapters(env, names)
	}
	return harnesses, editors, err
}

// checkEditors leaves out an editor that was not named and has nothing of omh's. w is nil outside a repository.
func (c *doctorCmd) checkEditors(d doctor.Doctor, w *workspace.Workspace, editors []*adapters.Adapter) []doctor.Check {
	checks, project := []doctor.Check{}, ""
	if w != nil {
		project = w.Repo.Root
	}
	for _, editor := range editors {
		if check, set := d.Editor(editor, project); set || len(c.Harnesses) > 0 {
			checks = append(checks, check)
		}
	}
	return checks
}

func (c *doctorCmd) examine(
	env *Env,
	d doctor.Doctor,
	harnesses []*adapters.Adapter,
	profile *compose.Profile,
	stacks []stack.Stack,
	r *doctorReport,
) error {
	group, ctx := errgroup.WithContext(env.Ctx)
	group.SetLimit(runtime.NumCPU())
	if !c.Servers {
		r.Harnesses = make([]doctor.Result, len(harnesses))
	}
	for i := range r.Harnesses {
		group.Go(func() (err error) {
			env.Progress("running " + harnesses[i].Title + " against the scripted model")
			if r.Harnesses[i], err = d.Prove(ctx, harnesses[i]); err != nil {
				return err
			}
			return doctor.Remember(env.Home, d.Engine, r.Harnesses[i])
		})
	}
	at := slices.IndexFunc(harnesses, func(a *adapters.Adapter) bool { return a.MCP != nil })
	if at >= 0 && len(profile.Servers) > 0 {
		group.Go(func() (err error) {
			env.Progress("shaking hands with " + notice.Count(len(profile.Servers), "MCP server"))
			r.Servers, err = d.Servers(ctx, harnesses[at], profile, stacks)
			return err
		})
	}
	return group.Wait()
}

func (r doctorReport) failed() bool {
	return doctor.Failures(r.Servers) != nil ||
		slices.ContainsFunc(slices.Concat(r.Machine, r.Editors), func(c doctor.Check) bool { return c.Status == doctor.Failed }) ||
		slices.ContainsFunc(r.Harnesses, func(h doctor.Result) bool { return doctor.Failures(h.Rows) != nil })
}

func printChecks(p *printer, heading string, checks []doctor.Check) {
	var rows [][]string
	for _, c := range checks {
		rows = append(rows, []string{c.Name, string(c.Status), c.Detail})
		if c.Fix != "" {
			rows = append(rows, []string{"", "", "fix: " + c.Fix})
		}
	}
	p.table([]string{heading, "", ""}, rows)
}

func (r doctorReport) print(p *printer) {
	printChecks(p, "MACHINE", r.Machine)
	if len(r.Editors) > 0 {
		p.line("")
		printChecks(p, "EDITOR", r.Editors)
	}
	if len(r.Harnesses) > 0 {
		p.line("")
		table := doctor.Table(r.Harnesses)
		p.table(table[0], table[1:])
	}
	if notes := doctor.Notes(r.Harnesses); notes != nil {
		p.line("")
		for _, note := range notes {
			p.line("%s", note)
		}
	}
	var rows [][]string
	if len(r.Servers) > 0 {
		for _, server := range r.Servers {
			rows = append(rows, []string{server.Name, string(server.Status), server.Detail})
		}
		p.line("")
		p.table([]string{"MCP SERVER", "", ""}, rows)
	}
}
