package supervisor

import (
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// How far the stored report may trail the agent's output, and the time that it has taken.
const (
	storeDelay = time.Second
	timeDelay  = 10 * time.Second
)

// A taskLog holds a task's report, keeps its file up to date, and tells followers of each step.
type taskLog struct {
	file string

	mu       sync.Mutex
	report   wire.TaskReport
	out, err wire.Tail
	began    time.Time
	// unstored says that there is output which the file lacks.
	unstored bool
	// changed is closed, and replaced, at each step.
	changed chan struct{}
}

func newTaskLog(t wire.Task) *taskLog {
	first := wire.TaskReport{Version: wire.TaskReportVersion, ID: t.ID}
	return &taskLog{file: t.ReportFile, report: first, changed: make(chan struct{})}
}

func (l *taskLog) agentBegan() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.began = time.Now()
}

func (l *taskLog) current() wire.TaskReport {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refresh()
	return l.report
}

func (l *taskLog) nextChange() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.changed
}

func (l *taskLog) refresh() {
	l.report.Out, l.report.Err = l.out.String(), l.err.String()
	if l.report.Exit == nil && !l.began.IsZero() {
		l.report.Seconds = time.Since(l.began).Seconds()
	}
}

func (l *taskLog) update(change func(*wire.TaskReport)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.refresh()
	change(&l.report)
	l.store()
	close(l.changed)
	l.changed = make(chan struct{})
}

// output returns a function that adds to one of the log's tails.
func (l *taskLog) output(tail *wire.Tail) func([]byte) {
	return func(chunk []byte) {
		l.mu.Lock()
		defer l.mu.Unlock()
		_, _ = tail.Write(chunk)
		if !l.unstored {
			l.unstored = true
			time.AfterFunc(storeDelay, l.catchUp)
		}
	}
}

// keepTime stores the report now and then, so that a pod which is killed leaves about how long it ran.
func (l *taskLog) keepTime(done <-chan struct{}) {
	for tick := time.Tick(timeDelay); ; l.update(func(*wire.TaskReport) {}) {
		select {
		case <-done:
			return
		case <-tick:
		}
	}
}

func (l *taskLog) catchUp() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unstored {
		l.refresh()
		l.store()
	}
}

func (l *taskLog) store() {
	l.unstored = false
	if l.file == "" {
		return
	}
	content, err := json.Marshal(l.report)
	if err == nil {
		err = atomicfile.Write(l.file, content, 0o644)
	}
	if err != nil {
		report(fmt.Errorf("keep the task's report: %w", err))
	}
}
