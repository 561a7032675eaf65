package headless

import (
	"context"
	"os"
	"time"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/session/review"
)

// An Event is a step of one run. Of the fields after Session, it has the one that its type calls for.
type Event struct {
	Type    EventType `json:"type"`
	Time    time.Time `json:"time"`
	Harness string    `json:"harness"`
	Session string    `json:"session,omitempty"`

	// Usage is the total so far.
	Usage  *traffic.Usage `json:"usage,omitempty"`
	Host   string         `json:"host,omitempty"`
	Check  string         `json:"check,omitempty"`
	Result *Result        `json:"result,omitempty"`
}

// An EventType says what happened.
type EventType string

// The types of event. Each run ends with one Finished.
const (
	Started  EventType = "started"
	Used     EventType = "usage"
	Refused  EventType = "refused"
	Checking EventType = "checking"
	Finished EventType = "finished"
)

func (r *run) emit(e Event) {
	e.Time, e.Harness, e.Session = time.Now().UTC(), r.launcher.Adapter.Name, r.Session.Name
	r.Emit(e)
}

const watchInterval = 100 * time.Millisecond

// A watcher follows a run through its gateway's log, which is the same for every harness and which the agent can't write.
type watcher struct {
	*run
	stop context.CancelCauseFunc

	size    int64
	usage   traffic.Usage
	refused map[string]bool
}

func (w *watcher) watch(ctx context.Context) {
	w.refused = map[string]bool{}
	for tick := time.Tick(watchInterval); ; w.look() {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

func (w *watcher) look() {
	info, err := os.Stat(launch.GatewayLog(w.Session))
	if err != nil || info.Size() == w.size {
		return
	}
	log, err := review.GatewayLog(w.Session)
	if err != nil {
		w.stop(err) // a limit that can't be watched must not lapse
		return
	}
	w.size = info.Size()
	for _, host := range log.Refused() {
		if !w.refused[host.Host] {
			w.refused[host.Host] = true
			w.emit(Event{Type: Refused, Host: host.Host})
		}
	}
	if usage := log.Usage(); usage != w.usage {
		w.usage = usage
		w.emit(Event{Type: Used, Usage: &usage})
	}
	if w.MaxTokens > 0 && w.usage.Total() >= w.MaxTokens {
		w.stop(limit(review.OutOfTokens))
	} else if w.MaxTokens > 0 && !w.usage.Output.Known() {
		w.launcher.User.Notify(
			notice.New("usage-unknown", "%s: a reply gave no usage, and --max-tokens counts only what is reported", w.Session.Name).
				Hinting("bound the run with --timeout too"),
		)
	}
}
