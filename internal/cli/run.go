package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session/cost"
	"github.com/git-omh/git-omh/internal/session/headless"
	"github.com/git-omh/git-omh/internal/session/review"
)

type runCmd struct {
	Harnesses   string        `arg:"" predict:"harness" help:"One harness, or several with commas between them."`
	Task        string        `arg:"" optional:"" help:"What to do, or - to read it from standard input. --issue can stand in for it."`
	Verify      string        `placeholder:"COMMAND" help:"A command that must pass in the pod afterwards, beside the check hooks."`
	MaxTokens   int64         `placeholder:"N" help:"Stop a run once it has used this many tokens, cached ones included."`
	Timeout     time.Duration `placeholder:"DURATION" help:"Stop a run after this long, such as 20m."`
	WithChanges bool          `help:"Start each session with your uncommitted edits."`
	Account     string        `placeholder:"NAME" help:"Use this login of git omh auth, or none for the API keys in your environment."`
	Model       string        `placeholder:"NAME" predict:"model" help:"A model of your settings, or else one of the harness's own."`
	Events      bool          `help:"Stream progress as JSON lines, in place of the report."`
	sourceFlags
}

type runReport struct {
	OK   bool              `json:"ok"`
	Runs []headless.Result `json:"runs"`
}

func (c *runCmd) Run(env *Env) error {
	if c.MaxTokens < 0 || c.Timeout < 0 {
		return notice.Usagef("a limit can't be negative").Hinting("--max-tokens 2000000 --timeout 20m")
	}
	task, err := c.task(env)
	if err != nil {
		return err
	}
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	var launchers []*launch.Launcher
	for name := range strings.SplitSeq(c.Harnesses, ",") {
		launcher, err := env.Launcher(w, strings.TrimSpace(name))
		if err != nil {
			return err
		} else if launcher.Adapter.Launch.Headless == nil {
			return notice.Usagef("%s has no headless mode", name).Hinting("give its adapter a launch.headless")
		}
		launcher.Getenv, launcher.Model = login.With(c.Account, launcher.Getenv), c.Model
		env.caution(launcher)
		launchers = append(launchers, launcher)
	}
	request := launch.Request{Prompt: task, Task: task, Args: env.Rest, WithChanges: c.WithChanges}
	if err := c.apply(env, w, &request); err != nil {
		return err
	}
	job := headless.Job{
		Request:   request,
		Checks:    review.Checks(w.Profile.Hooks, c.Verify),
		MaxTokens: c.MaxTokens,
		Timeout:   c.Timeout,
		Emit:      c.progress(env),
	}
	r := runReport{Runs: job.Run(env.Ctx, launchers)}
	r.OK = slices.ContainsFunc(r.Runs, func(result headless.Result) bool { return result.OK })
	if !c.Events {
		err = env.Report(r)
	}
	if err = cmp.Or(err, env.Ctx.Err()); err != nil || r.OK {
		return err
	}
	return status(1)
}

// longestTask is a little under what Linux takes as one argument.
const longestTask = 120 << 10

func (c *runCmd) task(env *Env) (string, error) {
	task := c.Task
	if task == "-" {
		read, err := io.ReadAll(io.LimitReader(env.In, longestTask+1))
		if err != nil {
			return "", notice.Errorf("standard input: %w", err).Hinting("give the task as an argument")
		}
		task = string(read)
	}
	switch {
	case strings.TrimSpace(task) == "" && c.Issue == 0:
		return "", notice.Usagef("the task is empty").Hinting(`git omh run claude "fix the failing test"`)
	case len(task) > longestTask || strings.ContainsRune(task, 0):
		return "", notice.Usagef("a task is text of at most 120 KiB").
			Hinting("commit the rest as a file, and name it in the task")
	}
	return task, nil
}

func (c *runCmd) progress(env *Env) func(headless.Event) {
	var mutex sync.Mutex
	tokens := map[string]string{}
	return func(e headless.Event) {
		mutex.Lock()
		defer mutex.Unlock()
		if c.Events {
			line, _ := json.Marshal(struct { // an event is plain data
				SchemaVersion int `json:"schema_version"`
				headless.Event
			}{schemaVersion, e})
			// A reader that has gone is no reason to stop the work.
			_, _ = env.Out.Write(append(notice.EscapeJSON(line), '\n'))
		}
		who := strings.TrimSpace(e.Session + " " + e.Harness)
		switch e.Type {
		case headless.Started:
			env.watch()
			env.Progress(who + ": started")
		case headless.Used:
			tokens[who] = fmt.Sprintf("%s: %s tokens", who, cost.Tokens(*e.Usage))
			env.Detail(strings.Join(slices.Sorted(maps.Values(tokens)), "   "))
		case headless.Refused:
			env.Notify(
				notice.New("host-refused", "%s: was refused %s", who, e.Host).
					Hinting("%s", notice.Command("git", "omh", "net", "allow", e.Host)),
			)
		case headless.Checking:
			env.Progress(who + ": checking " + e.Check)
		case headless.Finished:
			delete(tokens, who)
			announce(env, who, *e.Result)
		}
	}
}

func announce(env *Env, who string, result headless.Result) {
	if result.Error != "" {
		env.Notify(notice.New("run-failed", "%s: %s", who, result.Outcome).Showing(result.Error))
	} else {
		env.Progress(fmt.Sprintf("%s: %s", who, result.Outcome))
	}
	if result.Record != nil {
		noteFailedChecks(env, result.Record.Session, result.Record.Verification)
	}
}

func (r runReport) print(p *printer) {
	var rows [][]string
	for _, result := range r.Runs {
		row := []string{"-", result.Harness, string(result.Outcome), "-", "-", "-", "-", "-"}
		if of := result.Record; of != nil {
			verified := either(of.Verification.Verdict == nil, "not run", string(of.Verification.State))
			row = []string{
				of.Session,
				result.Harness,
				string(result.Outcome),
				verified,
				result.Took(),
				cost.Tokens(of.Usage).String(),
				diffSize(of.Files),
				fmt.Sprint(of.Refusals()),
			}
		}
		rows = append(rows, row)
	}
	// One agent's last words are its answer. Those of several would bury the table, and are in the JSON.
	answer := strings.TrimSpace(r.Runs[0].Answer)
	if len(r.Runs) == 1 && answer != "" && r.Runs[0].Outcome == review.Succeeded {
		p.text("│ " + strings.ReplaceAll(answer, "\n", "\n│ ") + "\n\n")
	}
	p.table([]string{"SESSION", "HARNESS", "OUTCOME", "VERIFY", "TIME", "TOKENS", "CHANGED", "REFUSALS"}, rows)
}
