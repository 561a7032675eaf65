package headless

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/traffic"
)

// An Event is a step of one run. Of the fields after Task, it has the one that its type calls for.
type Event struct {
	Type    EventType `json:"type"`
	Time    time.Time `json:"time"`
	Harness string    `json:"harness"`
	Session string    `json:"session,omitempty"`
	// Task is the task's number in its list, if there is one.
	Task int `json:"task,omitempty"`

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
	e.Time, e.Harness, e.Session = time.Now().UTC(), r.harness(), r.name
	if r.batch.Listed {
		e.Task = r.taskIndex() + 1
	}
	r.Emit(e)
}

const watchInterval = 100 * time.Millisecond

// A watcher tells of a run's progress from the host's copy of its gateway's log. No limit depends on it.
type watcher struct {
	*run
	log string

	size    int64
	usage   traffic.Usage
	refused map[string]bool
}

// watch goes on until stop is called, which takes a last look.
func (r *run) watch(ctx context.Context) (stop func()) {
	w := &watcher{run: r, refused: map[string]bool{}, log: launch.GatewayLog(r.session)}
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() {
		interval := watchInterval
		if r.session.IsCopied() {
			interval *= 10 // each look is a round trip
		}
		for tick := time.Tick(interval); ; w.look(ctx) {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
		}
	})
	return func() {
		cancel()
		watching.Wait()
		w.look(context.WithoutCancel(ctx))
	}
}

func (w *watcher) look(ctx context.Context) {
	w.session.PullRecords(ctx)
	info, err := os.Stat(w.log)
	if err != nil || info.Size() == w.size {
		return
	}
	log, err := traffic.ReadLog(w.log, time.Time{})
	if err != nil {
		return // the run's record reports it
	}
	w.size = info.Size()
	for _, host := range log.Refused() {
		if !w.refused[host.Host] {
			w.refused[host.Host] = true
			w.emit(Event{Type: Refused, Host: redact.Text(host.Host)})
		}
	}
	if usage := log.Usage(); usage != w.usage {
		w.usage = usage
		w.emit(Event{Type: Used, Usage: &usage})
	}
	if w.batch.MaxTokens > 0 && !w.usage.Output.Known() {
		const text = "%s: a reply gave no usage, and --max-tokens counts only what is reported"
		w.Sessions.Notify(notice.New("usage-unknown", text, w.run.name).Hinting("bound the run with --timeout too"))
	}
}
