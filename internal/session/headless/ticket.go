package headless

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
)

// A Ticket is the host's half of a task that a pod runs. With it any omh, at any later time, can get the result.
type Ticket struct {
	ID string `json:"id"`
	// Title is the harness's, and Metered says that its replies pass through the gateway.
	Title   string    `json:"title"`
	Metered bool      `json:"metered"`
	Started time.Time `json:"started"`
	// Replies counts those that the session had before.
	Replies int              `json:"replies"`
	Checks  []review.Checked `json:"checks,omitempty"`
}

// Terms say how a task is run.
type Terms struct {
	Checks  []hooks.Hook
	Timeout time.Duration
	// EndsPod has the pod stop itself afterwards, if nobody is there.
	EndsPod bool
}

// Begin hands a launch's agent to its pod. keep gets the ticket first, so that no task runs without one.
func Begin(ctx context.Context, l *launch.Launcher, started *launch.Started, terms Terms, keep func(Ticket) error) error {
	s := started.Session
	status, err := s.Supervisor().Status(ctx)
	if err != nil {
		return launch.ExplainLostPod(s, err)
	}
	if !status.Tasks {
		return notice.Errorf("an older omh started the pod of %s, so it can't run a task or enforce its limits", s.Name).
			Hinting("git omh s down %s, then try again", s.Name)
	}
	s.PullRecords(ctx)
	log, err := review.GatewayLog(s)
	if err != nil {
		return err
	}
	ticket := Ticket{
		ID:      rand.Text(),
		Title:   l.Adapter.Title,
		Metered: len(l.Adapter.Providers) > 0,
		Started: time.Now().UTC(),
		Replies: log.Usage().Replies,
	}
	task := wire.Task{
		ID:         ticket.ID,
		Agent:      started.Command(),
		Timeout:    terms.Timeout,
		Verifier:   launch.Command(s, "", false, paths.Omh, "guest", "verify", paths.Work, paths.GitDir),
		ReportFile: paths.TaskReport,
		EndsPod:    terms.EndsPod,
	}
	if task.Checks, ticket.Checks, err = review.Checklist(ctx, s, terms.Checks); err != nil {
		return err
	}
	if err := keep(ticket); err != nil {
		return err
	}
	return launch.ExplainLostPod(s, s.Supervisor().StartTask(ctx, task))
}

// linkPatience is how long a pod may give no answer before its run is left for later.
const linkPatience = 30 * time.Second

// Follow returns the task's report: from the pod while that is up, and from the session's home once it is down.
// seen hears of each step, and ends the wait early by returning false. Only then is the report not Done.
// If the pod can be shown neither up nor down, that is an error, and the task may well be running.
func (t Ticket) Follow(ctx context.Context, s *session.Session, seen func(wire.TaskReport) bool) (wire.TaskReport, error) {
	var last wire.TaskReport
	for heard := time.Now(); ; time.Sleep(50*time.Millisecond + time.Since(heard)/10) {
		connected := false
		err := s.Supervisor().FollowTask(ctx, t.ID, func(report wire.TaskReport) bool {
			last, connected = report, true
			return seen(report)
		})
		if err == nil || ctx.Err() != nil {
			return last, err
		}
		if connected {
			heard = time.Now()
		}
		if errors.Is(err, client.ErrNoTask) {
			return t.storedReport(ctx, s)
		}
		// A pod that an older omh has made since knows no tasks at all.
		probe := s.Probe(ctx)
		if probe.Pod == pod.Down || probe.Pod == pod.Up && !probe.Tasks {
			return t.storedReport(ctx, s)
		}
		if time.Since(heard) > linkPatience {
			return last, fmt.Errorf("the pod of %s can't be reached: %w", s.Name, err)
		}
	}
}

// storedReport is the last word of a task whose pod has gone. A task that it doesn't show as done was cut short.
func (t Ticket) storedReport(ctx context.Context, s *session.Session) (wire.TaskReport, error) {
	// Opening a session brings its folders up to date.
	if err := launch.Collect(ctx, s); err != nil {
		return wire.TaskReport{}, err
	}
	var report wire.TaskReport
	content, _ := s.AgentHome().Read(strings.TrimPrefix(paths.TaskReport, paths.Home+"/"), wire.MaxFrame)
	if json.Unmarshal(content, &report) != nil || report.ID != t.ID || report.Version != wire.TaskReportVersion {
		return wire.TaskReport{Done: true, Interrupted: true, Error: "the pod stopped, and left no report"}, nil
	}
	if !report.Done {
		report.Done, report.Interrupted, report.Error = true, true, "the pod stopped before the run had ended"
	}
	return report, nil
}

// Stop ends the task, and returns its last report. It works on though ctx has ended.
func (t Ticket) Stop(ctx context.Context, s *session.Session) (wire.TaskReport, error) {
	ctx = context.WithoutCancel(ctx)
	_ = s.Supervisor().StopAgent(ctx) // following it tells whether that worked
	return t.Follow(ctx, s, func(wire.TaskReport) bool { return true })
}

// Judge turns a report that is done into the run's record. The session must have been opened since.
func (t Ticket) Judge(s *session.Session, report wire.TaskReport) (review.Run, error) {
	ran := review.Run{
		Outcome: review.Errored,
		Started: t.Started,
		Seconds: review.Seconds(time.Duration(report.Seconds * float64(time.Second))),
		Answer:  review.LastLines(report.Out),
		Error:   review.LastLines(report.Error),
	}
	log, err := review.GatewayLog(s)
	said := strings.TrimSpace(cmp.Or(review.LastLines(report.Err), ran.Answer))
	// The checks begin only after an agent that succeeded, so what cut them short is not its outcome.
	reachedChecks := report.Findings != nil
	switch {
	case report.Limit != nil && report.Limit.Limit == traffic.TokenLimit:
		ran.Outcome = review.OutOfTokens
	case report.Limit != nil:
		ran.Error = review.LastLines(report.Limit.Reason + "\nhint: " + report.Limit.Hint)
		if report.Limit.Limit == traffic.BudgetLimit {
			ran.Outcome = review.OutOfBudget
		}
	case report.TimedOut:
		ran.Outcome = review.TimedOut
	case report.Interrupted && !reachedChecks:
		ran.Outcome = review.Interrupted
	case report.Exit == nil || report.Error != "" && !reachedChecks:
	case *report.Exit != 0:
		ran.Error = strings.TrimSpace(fmt.Sprintf("%s ended with status %d\n%s", t.Title, *report.Exit, said))
	case t.Metered && log.Usage().Replies <= t.Replies:
		// Some harnesses exit with 0 after the provider has turned them away.
		ran.Error = strings.TrimSpace("the model never replied\n" + said)
	default:
		ran.Outcome = review.Succeeded
	}
	return ran, err
}

// Describe spells an error, with its hint, for a record.
func Describe(err error) string {
	if hint := notice.HintOf(err); hint != "" {
		return redact.Text(fmt.Sprintf("%v\nhint: %s", err, hint))
	}
	return redact.Text(err.Error())
}
