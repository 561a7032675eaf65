package client

import (
	"context"
	"encoding/json"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// StartTask hands a task to the supervisor, which sees it through whether or not the host stays.
func (c Supervisor) StartTask(ctx context.Context, task wire.Task) error {
	conn, _, err := c.open(ctx, wire.Request{Op: wire.OpTask, Task: task})
	if err == nil {
		_ = conn.Close()
	}
	return err
}

// FollowTask calls seen with a task's report, now and at each step, until the task is done or seen
// returns false. The report's text is the agent's own. The error is ErrNoTask if this pod didn't run it.
func (c Supervisor) FollowTask(ctx context.Context, id string, seen func(wire.TaskReport) bool) error {
	conn, _, err := c.open(ctx, wire.Request{Op: wire.OpFollow, Task: wire.Task{ID: id}})
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for {
		kind, payload, err := conn.Receive()
		if err != nil {
			return unreachable(ctx, err)
		}
		var report wire.TaskReport
		if kind != wire.Progress || json.Unmarshal(payload, &report) != nil {
			return unreachable(ctx, errGarbled)
		}
		if !seen(report) || report.Done {
			return nil
		}
	}
}
