package headless

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
)

// A run is one harness at one task.
type run struct {
	*Driver
	batch *Batch
	index int
	// session is nil until the run has started, or has been found again.
	session *session.Session
	// name is the session's, whose record is read again at any time.
	name string
	// trouble says why a run that may be going on couldn't be followed.
	trouble string
}

func (r *run) entry() entry { return r.batch.entries[r.index] }

func (r *run) taskIndex() int { return r.index / len(r.batch.Harnesses) }

func (r *run) harness() string { return r.batch.Harnesses[r.index%len(r.batch.Harnesses)] }

func (r *run) resultOf(ran review.Run) Result {
	result := Result{Harness: r.harness(), Session: r.name, Run: ran}
	if r.batch.Listed {
		result.Task, result.Summary = r.taskIndex()+1, Summarise(r.batch.Tasks[r.taskIndex()])
	}
	return result
}

func (r *run) standing() Result {
	switch e := r.entry(); {
	case e.Result != nil:
		return *e.Result
	case e.Ticket != nil:
		return r.resultOf(review.Run{Outcome: review.Running, Started: e.Ticket.Started, Error: r.trouble})
	}
	return r.resultOf(review.Run{Outcome: review.Queued})
}

func (r *run) finish(result Result) {
	e := r.entry()
	e.Result = &result
	if err := r.batch.record(r.index, e); err != nil {
		r.Sessions.Notify(notice.New("result-not-kept", "a run's result is not kept for a later --collect: %v", err))
	}
	r.emit(Event{Type: Finished, Result: &result})
}

// attend follows a run that has started, and reports whether it has ended.
func (r *run) attend(ctx context.Context) (ended bool) {
	ticket := *r.entry().Ticket
	err := r.findSession()
	if errors.Is(err, session.ErrNoSession) {
		r.finish(r.resultOf(review.Run{Outcome: review.Interrupted, Started: ticket.Started, Error: Describe(err)}))
		return true
	}
	var report wire.TaskReport
	if err == nil {
		report, err = r.follow(ctx, ticket)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		r.trouble = Describe(err)
		r.Sessions.Notify(notice.New("run-left", "a run is left as it is: %v", err).Hinting("git omh run --collect"))
	}
	if err != nil || !report.Done {
		return false
	}
	r.finish(r.collect(context.WithoutCancel(ctx), ticket, report))
	return true
}

func (r *run) findSession() error {
	if r.session != nil {
		return nil
	}
	all, err := r.Sessions.All()
	id := r.entry().Session
	at := slices.IndexFunc(all, func(s *session.Session) bool { return s.ID == id && s.Phase == session.Ready })
	if at >= 0 {
		r.session, r.name = all[at], all[at].Name
		return nil
	}
	if err != nil {
		return err
	}
	return notice.Errorf("%w %s: it was removed before its run was collected", session.ErrNoSession, id)
}

func (r *run) follow(ctx context.Context, ticket Ticket) (wire.TaskReport, error) {
	if !r.Detach {
		defer r.watch(ctx)()
	}
	announced := 0
	report, err := ticket.Follow(ctx, r.session, func(report wire.TaskReport) bool {
		for report.Findings != nil && announced <= min(len(report.Findings.Checked), len(ticket.Checks)-1) {
			r.emit(Event{Type: Checking, Check: ticket.Checks[announced].Name})
			announced++
		}
		return !r.Detach
	})
	if err != nil && ctx.Err() != nil && r.Owns {
		return ticket.Stop(ctx, r.session)
	}
	return report, err
}

// collect keeps what a task that is done has reported, and sums its session up.
func (r *run) collect(ctx context.Context, ticket Ticket, report wire.TaskReport) Result {
	s := r.session
	// The pod goes, and with it whatever the agent left running, so the files are final when they are measured.
	// By the time that a detached run is collected, the user may be at work there.
	faults := []error{launch.Collect(ctx, s)}
	probe := s.Probe(ctx)
	unused := probe.Pod != pod.Unknown && !probe.Running && probe.Clients == 0 && !s.Claimed()
	if r.Owns || unused {
		faults = append(faults, launch.Down(ctx, s))
	}
	ran, err := ticket.Judge(s, report)
	faults = append(faults, err, ran.Save(s))
	result := r.resultOf(ran)
	if ran.Outcome == review.Succeeded && ticket.Checks != nil {
		var found wire.Findings
		if report.Findings != nil {
			found = *report.Findings
		}
		faults = append(faults, review.KeepFindings(ctx, s, ticket.Checks, found))
	}
	result.Record, err = review.Of(ctx, s, r.Prices)
	if err = errors.Join(append(faults, err)...); err != nil {
		result.Error = strings.TrimSpace(result.Error + "\n" + Describe(err))
		return result
	}
	verified := ticket.Checks == nil || result.Record.Verification.State == review.Passed
	result.OK = ran.Outcome == review.Succeeded && verified
	return result
}
