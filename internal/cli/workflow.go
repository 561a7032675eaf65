package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session/headless"
	"github.com/git-omh/git-omh/internal/session/review"
	"github.com/git-omh/git-omh/internal/session/workflow"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

type workflowCmd struct {
	Ls  workflowListCmd `cmd:"" default:"1" help:"List your workflows."`
	Run workflowRunCmd  `cmd:"" help:"Run a workflow's steps in order, in a new session."`
}

type workflowListCmd struct{}

type workflowsReport struct {
	Workflows []*settings.Workflow `json:"workflows"`
}

// Run lists those that can run, and then fails with the faults of the others.
func (workflowListCmd) Run(env *Env) error {
	personal, err := workspace.PersonalSettings(env.Home)
	if err != nil {
		return err
	}
	r := workflowsReport{Workflows: []*settings.Workflow{}}
	var faults error
	for _, defined := range personal.Workflows() {
		if defined.Fault == nil {
			r.Workflows = append(r.Workflows, defined)
		}
		faults = errors.Join(faults, defined.Fault)
	}
	if len(personal.Workflows()) == 0 {
		env.hint("define one under [workflows.NAME] in " + env.Home.Label(env.Home.Settings()))
	}
	return errors.Join(env.Report(r), faults)
}

func (r workflowsReport) print(p *printer) {
	var rows [][]string
	for _, defined := range r.Workflows {
		var steps []string
		for _, step := range defined.Steps {
			steps = append(steps, stepKind(step))
		}
		rows = append(rows, []string{defined.Name, strings.Join(steps, ", "), defined.Description})
	}
	if rows != nil {
		p.table([]string{"WORKFLOW", "STEPS", "DESCRIPTION"}, rows)
	}
}

func stepKind(step settings.Step) string {
	return either(step.Check != "", "check", cmp.Or(step.Harness, "prompt"))
}

type workflowRunCmd struct {
	Name    string        `arg:"" optional:"" predict:"workflow" help:"A workflow of your personal settings."`
	Input   string        `arg:"" optional:"" help:"What its prompts get as {{input}}, or - to read it from standard input."`
	Harness string        `placeholder:"HARNESS" predict:"harness" help:"The harness of the steps that name none."`
	Resume  string        `placeholder:"SESSION" predict:"session" help:"Go on with this session's workflow, from its first unfinished step."`
	Budget  budget        `placeholder:"AMOUNT" help:"The most that all the steps together may cost, at your prices, or none."`
	Timeout time.Duration `placeholder:"DURATION" help:"Stop a step after this long, such as 20m."`
	Account string        `placeholder:"NAME" help:"Use this login of git omh auth, or none for the API keys in your environment."`
}

type workflowReport struct {
	OK       bool              `json:"ok"`
	Workflow string            `json:"workflow"`
	Session  string            `json:"session"`
	Steps    []workflow.Result `json:"steps"`
	// Record is nil if no session was made.
	Record *review.Summary `json:"record"`
}

// print has nothing to add to the lines that were printed as the steps ended.
func (workflowReport) print(*printer) {}

func (c *workflowRunCmd) Run(env *Env) error {
	if c.Name == "" && c.Resume == "" {
		return notice.Usagef("name a workflow, or a session to --resume").Hinting("git omh workflow lists them")
	}
	if c.Timeout < 0 {
		return notice.Usagef("a limit can't be negative").Hinting("--timeout 20m")
	}
	input, err := readTask(env, c.Input)
	if err != nil {
		return err
	}
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	runner := &workflow.Runner{Progress: workflow.Progress{Name: c.Name, Input: input}, Budget: c.Budget.amount}
	if c.Resume != "" {
		release, err := c.resume(env, w, runner)
		if err != nil {
			return err
		}
		defer release()
	}
	runner.Harness, runner.Account = cmp.Or(c.Harness, runner.Harness), cmp.Or(c.Account, runner.Account)
	runner.Timeout = cmp.Or(c.Timeout, runner.Timeout)
	if runner.Steps, err = workflow.Plan(w.Settings, runner.Progress); err != nil {
		return err
	}
	runner.Launcher = func(harness string) (*launch.Launcher, error) {
		return env.headlessLauncher(w, harness, runner.Account)
	}
	if err := runner.Rehearse(); err != nil {
		return err
	}
	return runWorkflow(env, w, runner)
}

func (c *workflowRunCmd) resume(env *Env, w *workspace.Workspace, r *workflow.Runner) (release func(), err error) {
	input := r.Input
	if r.Session, err = w.Sessions.Find(env.Ctx, c.Resume); err != nil {
		return nil, err
	}
	if release, err = workflow.Hold(r.Session); err != nil {
		return nil, err
	}
	r.Progress, err = workflow.ProgressOf(r.Session)
	if err == nil && (c.Name != "" && c.Name != r.Name || input != "" && input != r.Input) {
		err = notice.Usagef("%s began with another workflow or input", r.Session.Name).
			Hinting("git omh workflow run --resume %s goes on with %s", r.Session.Name, r.Name)
	}
	if err != nil {
		release()
	}
	return release, err
}

func runWorkflow(env *Env, w *workspace.Workspace, runner *workflow.Runner) error {
	runner.Began = func(number int, step settings.Step) {
		env.Progress(fmt.Sprintf("step %d of %d: %s", number, len(runner.Steps), stepKind(step)))
	}
	runner.Ended = func(result workflow.Result) {
		if !env.JSON {
			_ = env.Report(stepLine{result, runner.Steps}) // a reader that has gone is no reason to stop the work
		}
		if result.Error != "" {
			env.Notify(notice.New("step-failed", "step %d: %s", result.Number, result.Outcome).Showing(result.Error))
		}
	}
	// The steps choose their models, so a change of model is no news.
	release := env.holding(func(n notice.Notice) bool { return n.Code == "model-changed" })
	results, err := runner.Run(env.Ctx)
	release()

	r := workflowReport{Workflow: runner.Name, Steps: results}
	r.OK = !slices.ContainsFunc(results, func(result workflow.Result) bool { return result.Outcome != review.Succeeded })
	if s := runner.Session; s != nil {
		var fault error
		r.Session = s.Name
		r.Record, fault = review.Of(context.WithoutCancel(env.Ctx), s, w.Settings.Prices)
		err = errors.Join(err, fault)
	}
	if r.Record != nil {
		env.say(green, fmt.Sprintf("%s has changed %s; review it with git omh s diff %[1]s", r.Session, diffSize(r.Record.Files)))
	}
	if r.Session != "" && !r.OK {
		env.hint("git omh workflow run --resume " + r.Session + " goes on from that step")
	}
	if err = cmp.Or(errors.Join(err, env.Report(r)), env.Ctx.Err()); err != nil || r.OK {
		return err
	}
	return status(1)
}

// A stepLine is one step's result, in columns that are the same for each of the steps.
type stepLine struct {
	workflow.Result
	steps []settings.Step
}

func (l stepLine) print(p *printer) {
	width := 0
	for _, step := range l.steps {
		width = max(width, len(stepKind(step)))
	}
	took := either(l.Outcome == review.NotStarted, "-", either(l.Earlier, "earlier", l.Took()))
	total := fmt.Sprint(len(l.steps))
	p.line("%*d/%s  %-*s  %-13s  %-7s  %s", len(total), l.Number, total, width, stepKind(l.Step), l.Outcome, took,
		headless.Summarise(l.Prompt+l.Check))
}
