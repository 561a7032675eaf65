// Package headless gives tasks to harnesses, each headless in a session of its own. The pod runs a task,
// holds it to its limits and verifies it, so the host only starts runs and collects what they made.
package headless

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
)

// A Result is how one harness did at one task.
type Result struct {
	Harness string `json:"harness"`
	// Task is the task's number in its list, from 1. It is zero if there was no list.
	Task int `json:"task,omitempty"`
	// Summary is the start of a listed task's text.
	Summary string `json:"summary,omitempty"`
	// Session is empty if the run never started.
	Session string `json:"session,omitempty"`
	// OK says that the run succeeded, and passed its checks if there are any.
	OK bool `json:"ok"`
	review.Run
	// Record is nil if the run never started, or has yet to end.
	Record *review.Summary `json:"record"`
}

// Pending reports whether the run has yet to end.
func (r Result) Pending() bool { return r.Outcome == review.Running || r.Outcome == review.Queued }

// Failed reports whether some task has no run that is OK, and none that may still be.
func Failed(results []Result) bool {
	hope := map[int]bool{}
	for _, result := range results {
		hope[result.Task] = hope[result.Task] || result.OK || result.Pending()
	}
	return slices.ContainsFunc(results, func(result Result) bool { return !hope[result.Task] })
}

// A Driver takes batches as far as they can go.
type Driver struct {
	Sessions *session.Store
	Prices   traffic.Prices
	// Launcher returns a new launcher for one of an order's runs.
	Launcher func(order Order, harness string) (*launch.Launcher, error)
	// Emit hears of progress. It is called concurrently.
	Emit func(Event)
	// Detach waits for no run. Owns has an interrupt end the runs, which otherwise go on.
	Detach, Owns bool
	// Unread says that the task is other people's text, which the user has yet to read.
	Unread bool

	// starting lets pods start one by one, so that questions don't cross and sessions are numbered in order.
	starting sync.Mutex
}

// Drive returns a result for each run of the batch, in order. One that fails doesn't stop the others.
// If the batch allows no jobs, those that are queued are given up.
func (d *Driver) Drive(ctx context.Context, b *Batch) []Result {
	runs := make([]*run, len(b.entries))
	// Of the runs that are busy, some are attended. One that was left keeps its place, since its agent may be at work.
	var busy, attended int
	ended := make(chan bool)
	attend := func(r *run) {
		busy++
		attended++
		go func() { ended <- r.attend(ctx) }()
	}
	awaitOne := func() {
		attended--
		if <-ended {
			busy--
		}
	}
	var queued []*run
	for i, e := range b.entries {
		runs[i] = &run{Driver: d, batch: b, index: i}
		if e.Result == nil && e.Ticket != nil {
			attend(runs[i])
		} else if e.Result == nil {
			queued = append(queued, runs[i])
		}
	}
	for _, r := range queued {
		for b.Jobs > 0 && busy >= b.Jobs && attended > 0 {
			awaitOne()
		}
		switch {
		case b.Jobs == 0 || ctx.Err() != nil && d.Owns:
			r.finish(r.resultOf(review.Run{Outcome: review.NotStarted, Started: time.Now().UTC()}))
		case ctx.Err() != nil || busy >= b.Jobs:
		case r.start(ctx):
			attend(r)
		}
	}
	for attended > 0 {
		awaitOne()
	}
	results := make([]Result, len(runs))
	for i, r := range runs {
		results[i] = r.standing()
	}
	return results
}

func (r *run) start(ctx context.Context) bool {
	r.starting.Lock()
	defer r.starting.Unlock()
	err := r.begin(ctx)
	if err == nil {
		r.emit(Event{Type: Started})
		return true
	}
	if r.entry().Ticket != nil {
		return true // the pod may have taken the task, and only following it can tell
	}
	if r.session != nil {
		err = errors.Join(err, launch.Down(context.WithoutCancel(ctx), r.session))
	}
	if ctx.Err() == nil || r.Owns {
		r.finish(r.resultOf(review.Run{Outcome: review.NotStarted, Started: time.Now().UTC(), Error: Describe(err)}))
	}
	return false
}

func (r *run) begin(ctx context.Context) error {
	order := r.batch.Order
	l, err := r.Launcher(order, r.harness())
	if err != nil {
		return err
	}
	l.Engine = order.Engine
	l.Model, l.Budget, l.MaxTokens = order.Model, order.Budget, order.MaxTokens
	task := order.Tasks[r.taskIndex()]
	request := launch.Request{
		New: true, Prompt: task, Task: cmp.Or(order.Title, task), Issue: order.Issue, Unread: r.Unread,
		Args: order.Args, WithChanges: order.WithChanges, Source: order.Source,
	}
	if order.Source == nil && order.Origin != nil && order.Origin.Base != l.Head {
		request.Source = order.Origin
	}
	started, err := l.Start(ctx, request)
	if err != nil {
		return err
	}
	defer started.Close()
	r.session, r.name = started.Session, started.Session.Name
	terms := Terms{Checks: review.Checks(l.Profile.Hooks, order.Verify), Timeout: order.Timeout, EndsPod: true}
	return Begin(ctx, l, started, terms, func(ticket Ticket) error {
		return r.batch.record(r.index, entry{Session: r.session.ID, Ticket: &ticket})
	})
}
