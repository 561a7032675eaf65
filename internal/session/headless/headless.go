// Package headless gives one task to several harnesses, each headless in a session of
// its own, stops them at their limits, and verifies what they made.
package headless

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/session/review"
)

// A Job is a task with its limits. A limit of zero is none, and each harness has the whole of it.
type Job struct {
	// Request is the same for every harness, and each gets a new session.
	Request   launch.Request
	Checks    []hooks.Hook
	MaxTokens int64
	Timeout   time.Duration
	// Emit hears of progress. It is called concurrently.
	Emit func(Event)
}

// A Result is how one harness did.
type Result struct {
	Harness string `json:"harness"`
	// OK says that the run succeeded, and passed its checks if there are any.
	OK bool `json:"ok"`
	review.Run
	// Record is nil if the run never started.
	Record *review.Summary `json:"record"`
}

// Run returns a result for each launcher, in their order. One that fails doesn't stop the others.
func (j Job) Run(ctx context.Context, launchers []*launch.Launcher) []Result {
	j.Request.New = true
	results := make([]Result, len(launchers))
	var running sync.WaitGroup
	for i, l := range launchers {
		// Pods start one by one, so that questions don't cross and sessions are numbered in order.
		started, err := l.Start(ctx, j.Request)
		if err != nil {
			results[i] = Result{
				Harness: l.Adapter.Name,
				Run:     review.Run{Outcome: review.NotStarted, Started: time.Now().UTC(), Error: describe(err)},
			}
			j.Emit(Event{Type: Finished, Time: time.Now().UTC(), Harness: l.Adapter.Name, Result: &results[i]})
			continue
		}
		running.Go(func() {
			defer started.Close()
			results[i] = (&run{Job: j, launcher: l, Started: started}).complete(ctx)
		})
	}
	running.Wait()
	return results
}

func describe(err error) string {
	if hint := notice.HintOf(err); hint != "" {
		return redact.Text(fmt.Sprintf("%v\nhint: %s", err, hint))
	}
	return redact.Text(err.Error())
}

// A run is one harness at a job.
type run struct {
	Job
	*launch.Started
	launcher *launch.Launcher
}

func (r *run) complete(ctx context.Context) Result {
	s := r.Session
	r.emit(Event{Type: Started})
	result := Result{Harness: r.launcher.Adapter.Name, Run: r.work(ctx)}
	err := result.Save(s)
	if result.Outcome == review.Succeeded && len(r.Checks) > 0 {
		_, failure := review.Verify(ctx, s, r.Checks,
			func(check string) { r.emit(Event{Type: Checking, Check: check}) })
		err = errors.Join(err, failure)
	}
	// The pod goes, and with it whatever the agent left running, so the files are final when they are measured.
	ctx = context.WithoutCancel(ctx)
	err = errors.Join(err, launch.Down(ctx, s))
	var failure error
	result.Record, failure = review.Of(ctx, s, r.launcher.Settings.Prices)
	if err = errors.Join(err, failure); err != nil {
		result.Error = strings.TrimSpace(result.Error + "\n" + describe(err))
	} else {
		result.OK = result.Outcome == review.Succeeded &&
			(len(r.Checks) == 0 || result.Record.Verification.State == review.Passed)
	}
	r.emit(Event{Type: Finished, Result: &result})
	return result
}

// A limit is the cause when a run is stopped for what it has used.
type limit review.Outcome

func (l limit) Error() string { return string(l) }

// work runs the agent until it ends or meets a limit.
func (r *run) work(ctx context.Context) review.Run {
	limited, stop := context.WithCancelCause(ctx)
	if r.Timeout > 0 {
		defer time.AfterFunc(r.Timeout, func() { stop(limit(review.TimedOut)) }).Stop()
	}
	watcher := &watcher{run: r, stop: stop}
	var watching sync.WaitGroup
	watching.Go(func() { watcher.watch(limited) })

	var answer, complaints review.Tail
	start := time.Now()
	exit, err := r.Started.Run(limited, client.Streams{Out: &answer, Err: &complaints})
	ran := review.Run{
		Outcome: review.Errored,
		Started: start.UTC(),
		Seconds: review.Seconds(time.Since(start)),
		Answer:  answer.String(),
	}
	met, atLimit := errors.AsType[limit](context.Cause(limited))
	stop(nil)
	watching.Wait()
	watcher.look()

	switch said := strings.TrimSpace(cmp.Or(complaints.String(), ran.Answer)); {
	case ctx.Err() != nil:
		ran.Outcome = review.Interrupted
	case err != nil && atLimit:
		ran.Outcome = review.Outcome(met)
	case err != nil:
		ran.Error = describe(err)
	case exit != 0:
		ran.Error = strings.TrimSpace(fmt.Sprintf("%s ended with status %d\n%s", r.launcher.Adapter.Title, exit, said))
	case watcher.usage.Replies == 0 && len(r.launcher.Adapter.Providers) > 0:
		// Some harnesses exit with 0 after the provider has turned them away.
		ran.Error = strings.TrimSpace("the model never replied\n" + said)
	default:
		ran.Outcome = review.Succeeded
	}
	return ran
}
