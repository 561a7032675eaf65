package supervisor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// A task is a headless run that needs no host:
//
//	snapshot ─▶ agent ─▶ checks ─▶ done
//
// Only a task with checks takes the snapshot, and only an agent that succeeds is checked.
type task struct {
	wire.Task
	*taskLog
	// stop ends the task early. Its cause is errInterrupted, errTimedOut or a limitError.
	stop      context.CancelCauseFunc
	done      chan struct{}
	followers atomic.Int32
}

var (
	errInterrupted = errors.New("interrupted")
	errTimedOut    = errors.New("the agent was stopped at its time limit")
)

type limitError struct{ traffic.Stop }

func (e limitError) Error() string { return e.Text() }

func (t *task) underWay() bool {
	if t == nil {
		return false
	}
	select {
	case <-t.done:
		return false
	default:
		return true
	}
}

func (s *supervisor) currentTask() *task {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.task
}

func (s *supervisor) startTask(conn *wire.Conn, asked wire.Task) error {
	ctx, stop := context.WithCancelCause(context.Background())
	t := &task{Task: asked, taskLog: newTaskLog(asked), stop: stop, done: make(chan struct{})}
	s.mu.Lock()
	err := s.refuseSecondAgent()
	if err == nil {
		s.task = t
	}
	s.mu.Unlock()
	if err != nil {
		return err
	}
	go s.runTask(ctx, t)
	s.ready(conn)
	return nil
}

// stopWork ends the task and the agent, and returns when the task's report is final.
func (s *supervisor) stopWork() {
	if t := s.currentTask(); t != nil {
		t.stop(errInterrupted)
		<-t.done
	}
	s.stopAgent()
}

// limitMet ends a task whose model the gateway has refused. An interactive agent stays, and shows the refusal.
func (s *supervisor) limitMet(stop traffic.Stop) {
	// Once the agent has ended, a refusal is that of something which it left running.
	if t := s.currentTask(); t != nil && t.current().Exit == nil {
		t.stop(limitError{stop})
	}
}

func (s *supervisor) runTask(ctx context.Context, t *task) {
	t.update(func(*wire.TaskReport) {})
	err := s.workAndVerify(ctx, t)

	s.mu.Lock()
	last := t.EndsPod && s.clients == 0 && t.followers.Load() == 0
	s.mu.Unlock()
	if last && os.Getpid() == 1 {
		// What the agent left running could still change the files, or the report.
		_ = syscall.Kill(-1, syscall.SIGKILL)
	}
	t.update(func(r *wire.TaskReport) {
		r.Done = true
		limit, atLimit := errors.AsType[limitError](err)
		switch {
		case atLimit:
			r.Limit = &limit.Stop
		case errors.Is(err, errTimedOut):
			r.TimedOut = true
		case errors.Is(err, errInterrupted):
			r.Interrupted = true
		case err != nil:
			r.Error = err.Error()
		}
	})
	s.touch()
	close(t.done)
	if last {
		s.shutdown()
	}
}

func (s *supervisor) workAndVerify(ctx context.Context, t *task) error {
	checklist := t.Checks
	if checklist.Checks != nil {
		err := s.runVerifier(ctx, t, wire.Checklist{}, func(found wire.Findings) { checklist.Before = found.Tree })
		if err != nil {
			return err
		}
	}
	exit, err := s.runAgent(ctx, t)
	if err != nil || exit != 0 || checklist.Checks == nil {
		return err
	}
	return s.runVerifier(ctx, t, checklist, func(found wire.Findings) {
		t.update(func(r *wire.TaskReport) { r.Findings = &found })
	})
}

func (s *supervisor) runAgent(ctx context.Context, t *task) (int, error) {
	if t.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, t.Timeout, errTimedOut)
		defer cancel()
	}
	t.agentBegan()
	go t.keepTime(t.done)
	exit, err := s.runUnattended(ctx, t.Agent, nil, t.output(&t.out), t.output(&t.err))
	t.update(func(r *wire.TaskReport) { r.Exit = &exit })
	return exit, err
}

// runVerifier calls found with each line that the verifier prints.
func (s *supervisor) runVerifier(ctx context.Context, t *task, list wire.Checklist, found func(wire.Findings)) error {
	input, err := json.Marshal(list)
	if err != nil {
		return err
	}
	var pending []byte
	readLines := func(chunk []byte) {
		pending = append(pending, chunk...)
		for {
			line, rest, whole := bytes.Cut(pending, []byte("\n"))
			if !whole {
				return
			}
			var findings wire.Findings
			if json.Unmarshal(line, &findings) == nil {
				found(findings)
			}
			pending = rest
		}
	}
	var complaints wire.Tail
	exit, err := s.runUnattended(ctx, t.Verifier, input, readLines, func(chunk []byte) { _, _ = complaints.Write(chunk) })
	if err == nil && exit != 0 {
		err = fmt.Errorf("the checks can't be run (status %d): %s", exit, strings.TrimSpace(complaints.String()))
	}
	return err
}

// runUnattended runs a command with no client. If ctx ends, it stops the command and returns the cause.
func (s *supervisor) runUnattended(
	ctx context.Context, command wire.Command, input []byte, stdout, stderr func([]byte),
) (int, error) {
	ours, theirs, err := openPipes()
	if err != nil {
		return 0, err
	}
	defer ours.close()
	s.mu.Lock()
	j, err := s.startJob(command, nil, theirs)
	s.mu.Unlock()
	theirs.close()
	if err != nil {
		return 0, err
	}
	defer close(j.reported)
	defer context.AfterFunc(ctx, func() {
		if cause := context.Cause(ctx); errors.Is(cause, errInterrupted) {
			s.talk.agentStopping()
		} else {
			s.talk.agentAtLimit(cause.Error())
		}
		j.stop(syscall.SIGTERM)
	})()

	go func() {
		_, _ = ours[0].Write(input) // a process needn't read all its input
		_ = ours[0].Close()
	}()
	var output sync.WaitGroup
	output.Go(func() { relayOutput(j.process, ours[1], stdout) })
	output.Go(func() { relayOutput(j.process, ours[2], stderr) })
	s.await(j)
	output.Wait()
	return j.status, context.Cause(ctx)
}

// follow sends a task's report now and at each step, until it is done or the host goes.
func (s *supervisor) follow(conn *wire.Conn, id string) error {
	t := s.currentTask()
	if t == nil || t.ID != id {
		return &wire.Failure{Reason: wire.NoTask, Message: "this pod has not run that task"}
	}
	t.followers.Add(1)
	defer t.followers.Add(-1)
	s.ready(conn)
	gone := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		close(gone)
	}()
	for {
		changed := t.nextChange()
		now := t.current()
		if now.Done {
			<-t.done // the host may start another at once
		}
		if err := conn.SendJSON(wire.Progress, now); err != nil || now.Done {
			return err
		}
		select {
		case <-changed:
		case <-gone:
			return nil
		}
	}
}
