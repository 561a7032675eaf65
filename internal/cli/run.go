package cli

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session/headless"
	"github.com/git-omh/git-omh/internal/workspace"
)

type runCmd struct {
	Harnesses   string        `arg:"" optional:"" predict:"harness" help:"One harness, or several with commas between them."`
	Task        string        `arg:"" optional:"" help:"What to do, or - to read it from standard input. --issue can stand in for it."`
	Tasks       string        `placeholder:"FILE" help:"Give each line of this file, or of standard input for -, a session of its own."`
	Jobs        *int          `placeholder:"N" help:"Run at most this many at once. With --tasks the default is 4."`
	Detach      bool          `help:"Start the runs and return. They finish and verify in their pods."`
	Collect     bool          `help:"Report the runs that were detached, and start those that are queued."`
	Verify      string        `placeholder:"COMMAND" help:"A command that must pass in the pod afterwards, beside the check hooks."`
	Budget      budget        `placeholder:"AMOUNT" help:"Stop a run once it has cost this much at your prices, or none."`
	MaxTokens   int64         `placeholder:"N" help:"Stop a run once it has used this many tokens, cached ones included."`
	Timeout     time.Duration `placeholder:"DURATION" help:"Stop a run after this long, such as 20m."`
	WithChanges bool          `help:"Start each session with your uncommitted edits."`
	Account     string        `placeholder:"NAME" help:"Use this login of git omh auth, or none for the API keys in your environment."`
	Model       string        `placeholder:"NAME" predict:"model" help:"A model of your settings, or else one of the harness's own."`
	Engine      string        `placeholder:"NAME" help:"Run on this engine of your settings, or on local."`
	Events      bool          `help:"Stream progress as JSON lines, in place of the report."`
	sourceFlags
}

func (c *runCmd) Run(env *Env) error {
	if c.Collect {
		return c.collect(env)
	}
	order, err := c.order(env)
	if err != nil {
		return err
	}
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	for _, name := range order.Harnesses {
		if _, err := env.headlessLauncher(w, name, c.Account); err != nil {
			return err
		}
	}
	request := launch.Request{Prompt: order.Tasks[0], WithChanges: c.WithChanges}
	if err := c.apply(env, w, &request); err != nil {
		return err
	}
	order.Tasks[0], order.Title, order.Issue, order.Source = request.Prompt, request.Task, request.Issue, request.Source
	order.Origin = &launch.Source{Name: cmp.Or(w.Head.Branch, "HEAD"), Commit: w.Head.Commit, Base: w.Head, Follows: true}
	batch, err := headless.NewBatch(w.Sessions, order)
	if err != nil {
		return err
	}
	driver := &headless.Driver{Sessions: w.Sessions, Prices: w.Settings.Prices, Owns: !c.Detach, Unread: request.Unread}
	driver.Launcher = func(_ headless.Order, harness string) (*launch.Launcher, error) {
		return env.headlessLauncher(w, harness, c.Account)
	}
	return c.drive(env, driver, batch)
}

func (e *Env) headlessLauncher(w *workspace.Workspace, harness, account string) (*launch.Launcher, error) {
	launcher, err := e.Launcher(w, harness)
	if err != nil {
		return nil, err
	}
	if launcher.Adapter.Launch.Headless == nil {
		return nil, notice.Usagef("%s has no headless mode", harness).Hinting("give its adapter a launch.headless")
	}
	launcher.Getenv = login.With(account, launcher.Getenv)
	e.caution(launcher, launcher.NewSessionEngine())
	return launcher, nil
}

func (c *runCmd) collect(env *Env) error {
	if *c != (runCmd{Collect: true, Detach: c.Detach, Jobs: c.Jobs, Events: c.Events}) || env.Rest != nil {
		return notice.Usagef("--collect goes on with what was asked for, and takes only --jobs, --detach and --events").
			Hinting("git omh run --collect")
	}
	if c.Jobs != nil && *c.Jobs < 0 {
		return notice.Usagef("--jobs can't be negative").Hinting("--jobs 0 starts nothing more")
	}
	place, err := env.Place()
	if err != nil {
		return err
	}
	batches, held, err := headless.TakeBatches(place.Sessions)
	switch {
	case err != nil:
		return err
	case batches == nil && held > 0:
		return notice.Errorf("another omh is waiting for this repository's runs").Hinting("it will report them")
	case batches == nil:
		return notice.Errorf("this repository has no runs to collect").Hinting("git omh s ls lists its sessions")
	}
	driver := &headless.Driver{Sessions: place.Sessions, Prices: env.prices()}
	driver.Launcher = func(order headless.Order, harness string) (*launch.Launcher, error) {
		then, err := workspace.Locate(env.Ctx, env.Home, env.Engines, order.Dir, env.Notify)
		if err != nil {
			return nil, err
		}
		w, err := then.Resolve(env.Ctx)
		if err != nil {
			return nil, err
		}
		return env.headlessLauncher(w, harness, order.Account)
	}
	for _, batch := range batches {
		if c.Jobs != nil {
			batch.Jobs = *c.Jobs
		}
	}
	return c.drive(env, driver, batches...)
}

func (c *runCmd) drive(env *Env, driver *headless.Driver, batches ...*headless.Batch) (err error) {
	driver.Detach, driver.Emit = c.Detach, c.progress(env)
	results := make([][]headless.Result, len(batches))
	var driving sync.WaitGroup
	for i, batch := range batches {
		defer batch.Close()
		driving.Go(func() { results[i] = driver.Drive(env.Ctx, batch) })
	}
	driving.Wait()

	r := runReport{Runs: slices.Concat(results...)}
	failed := slices.ContainsFunc(results, headless.Failed)
	for _, result := range r.Runs {
		if result.Pending() {
			r.Pending++
		}
	}
	r.OK = !failed && r.Pending == 0
	if !c.Events {
		err = env.Report(r)
	}
	if r.Pending > 0 {
		env.hint("git omh run --collect waits for the rest, and reports them")
	}
	for _, batch := range batches {
		if err == nil {
			err = batch.ForgetIfDone()
		}
	}
	if err = cmp.Or(err, env.Ctx.Err()); err != nil || !failed && (r.OK || c.Detach) {
		return err
	}
	return status(1)
}
