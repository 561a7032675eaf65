// Package workflow runs a workflow's steps in order, in one session, and goes on with one that was cut short.
package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/headless"
	"github.com/git-omh/git-omh/internal/session/review"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// checkTimeout bounds a check where the user has given no timeout.
const checkTimeout = time.Hour

// A Runner runs one workflow.
type Runner struct {
	Progress
	// Steps are from Plan.
	Steps []settings.Step
	// Session is nil until a new workflow has made it. The caller holds one that is resumed.
	Session *session.Session
	// Launcher returns a new launcher for a harness.
	Launcher func(harness string) (*launch.Launcher, error)
	// Budget, unless it is nil, becomes the session's.
	Budget *float64
	// Began hears of each step that starts, and Ended of each that has ended, now or earlier.
	Began func(number int, step settings.Step)
	Ended func(Result)

	release func()
}

// Run returns a result for every step. Those after the first that fails are NotStarted.
func (r *Runner) Run(ctx context.Context) ([]Result, error) {
	r.release = func() {}
	defer func() { r.release() }()
	var results []Result
	for _, done := range r.Done {
		done.Earlier = true
		r.Ended(done)
		results = append(results, done)
	}
	if len(results) == len(r.Steps) {
		return results, nil
	}
	var err error
	for halted := false; len(results) < len(r.Steps); {
		result := Result{Number: len(results) + 1, Step: r.Steps[len(results)]}
		result.Outcome = review.NotStarted
		if !halted {
			result, err = r.runStep(ctx, result)
			halted = err != nil || result.Outcome != review.Succeeded
		}
		r.Ended(result)
		results = append(results, result)
	}
	return results, errors.Join(err, r.finish(context.WithoutCancel(ctx), results))
}

// runStep returns an error only if the workflow's progress can't be kept.
func (r *Runner) runStep(ctx context.Context, result Result) (Result, error) {
	began := time.Now()
	var answer string
	var err error
	if r.Ticket != nil {
		// An omh that was killed left this step to the pod. Unless it was cut short, that attempt stands.
		result.Run, answer, err = r.await(ctx)
		if err == nil && ctx.Err() == nil && (result.Outcome == review.Interrupted || r.Pending.Prompt != result.Prompt) {
			result.Outcome = review.NotStarted
		}
	}
	if err == nil && result.Outcome == review.NotStarted {
		r.Began(result.Number, result.Step)
		if result.Check != "" {
			result.Run, err = r.check(ctx, result.Step)
		} else {
			result.Run, answer, err = r.ask(ctx, result.Number-1)
		}
	}
	if err != nil {
		result.Run = review.Run{Outcome: review.Errored, Started: began.UTC(), Error: headless.Describe(err)}
		if ctx.Err() != nil {
			result.Outcome, result.Error = review.Interrupted, ""
		}
	}
	if result.Outcome == review.Succeeded {
		r.Done = append(r.Done, result)
		if result.Prompt != "" {
			r.Previous = answer
		}
	}
	if r.Session == nil {
		return result, nil
	}
	return result, r.save(r.Session)
}

// start gets the session's pod ready for a harness, and makes the session if this is the first step.
func (r *Runner) start(ctx context.Context, step settings.Step, text string) (*launch.Launcher, *launch.Started, error) {
	l, err := r.Launcher(step.Harness)
	if err != nil {
		return nil, nil, err
	}
	l.Model, l.Budget = step.Model, r.Budget
	task := strings.TrimSuffix(fmt.Sprintf("workflow %s: %s", r.Name, r.Input), ": ")
	request := launch.Request{New: r.Session == nil, Prompt: text, Task: task}
	if r.Session != nil {
		request.Session = r.Session.Name
	}
	started, err := l.Start(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	if r.Session == nil {
		r.release, err = Hold(started.Session)
	}
	r.Session = started.Session
	if err = cmp.Or(err, r.save(r.Session)); err != nil {
		started.Close()
		return nil, nil, err
	}
	return l, started, nil
}

func (r *Runner) ask(ctx context.Context, i int) (ran review.Run, answer string, err error) {
	l, started, err := r.start(ctx, r.Steps[i], prompt(r.Steps, i, r.Input, r.Previous))
	if err != nil {
		return ran, "", err
	}
	defer started.Close()
	err = headless.Begin(ctx, l, started, headless.Terms{Timeout: r.Timeout}, func(ticket headless.Ticket) error {
		r.Ticket, r.Pending = &ticket, r.Steps[i]
		return r.save(r.Session)
	})
	if err != nil && (r.Ticket == nil || ctx.Err() == nil) {
		return ran, "", err
	}
	return r.await(ctx)
}

// await follows the step that the pod has. The ticket is kept for as long as that may be running.
func (r *Runner) await(ctx context.Context) (ran review.Run, answer string, err error) {
	report, err := r.Ticket.Follow(ctx, r.Session, func(wire.TaskReport) bool { return true })
	if err != nil && ctx.Err() != nil {
		report, err = r.Ticket.Stop(ctx, r.Session)
	}
	if err == nil {
		err = launch.Collect(context.WithoutCancel(ctx), r.Session)
	}
	if err == nil {
		ran, err = r.Ticket.Judge(r.Session, report)
	}
	if err != nil {
		return ran, "", err
	}
	r.Ticket = nil
	answer = strings.ReplaceAll(report.Out[max(len(report.Out)-wire.MaxTail, 0):], "\x00", "")
	return ran, strings.TrimSpace(redact.Text(answer)), nil
}

func (r *Runner) check(ctx context.Context, step settings.Step) (review.Run, error) {
	if r.Session == nil || step.Harness != "" && step.Harness != r.Session.Launch.Harness ||
		r.Session.Probe(ctx).Pod != pod.Up {
		_, started, err := r.start(ctx, r.podFor(step), "")
		if err != nil {
			return review.Run{}, err
		}
		started.Close()
	}
	if err := r.Session.RefuseMidTurn(ctx); err != nil {
		return review.Run{}, err
	}
	timed, cancel := context.WithTimeout(ctx, cmp.Or(r.Timeout, checkTimeout))
	defer cancel()
	command := launch.Command(r.Session, "", false, "sh", "-c", "exec 2>&1; "+step.Check)
	command.Env = append(command.Env, "OMH_INPUT="+r.Input)
	var output review.Tail
	began := time.Now()
	exit, err := r.Session.Supervisor().Run(timed, command, client.Streams{Out: &output, Err: &output})
	ran := review.Run{Outcome: review.Succeeded, Started: began.UTC(), Seconds: review.Seconds(time.Since(began))}
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		ran.Outcome, ran.Error = review.TimedOut, output.String()
	case err != nil:
		return ran, launch.ExplainLostPod(r.Session, err)
	case exit != 0:
		ran.Outcome = review.Errored
		ran.Error = strings.TrimSpace(fmt.Sprintf("the check ended with status %d\n%s", exit, output.String()))
	}
	return ran, nil
}

// podFor returns a step whose harness and model suit the pod of a check, which may name neither.
func (r *Runner) podFor(check settings.Step) settings.Step {
	at := slices.IndexFunc(r.Steps, func(step settings.Step) bool {
		return step.Prompt != "" && (check.Harness == "" || step.Harness == check.Harness)
	})
	if at < 0 {
		at = slices.IndexFunc(r.Steps, func(step settings.Step) bool { return step.Harness != "" })
	}
	if check.Harness != "" && check.Harness != r.Steps[at].Harness {
		return check
	}
	return r.Steps[at]
}

// finish records the whole workflow as the session's run, and removes the pod unless someone may be at work in it.
func (r *Runner) finish(ctx context.Context, results []Result) error {
	if r.Session == nil || r.Ticket != nil {
		return nil
	}
	whole := review.Run{Started: results[0].Started}
	for _, result := range results {
		if result.Outcome != review.NotStarted {
			whole.Outcome, whole.Error = result.Outcome, result.Error
			whole.Answer, whole.Seconds = cmp.Or(result.Answer, whole.Answer), whole.Seconds+result.Seconds
		}
	}
	err := errors.Join(whole.Save(r.Session), launch.Collect(ctx, r.Session))
	if probe := r.Session.Probe(ctx); probe.Pod != pod.Unknown && !probe.Running {
		err = errors.Join(err, launch.Down(ctx, r.Session))
	}
	return err
}
