package client

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// believable bounds what a pod says of itself.
func believable(status Status) Status {
	status.Label = printable(status.Label)
	status.Attention = Believable(status.Attention)
	return status
}

// Believable returns an attention from a pod within its limits, or the zero value if it makes no sense.
// Its text is still the agent's own, to be escaped where it is printed.
func Believable(a wire.Attention) wire.Attention {
	if !slices.Contains([]wire.Need{wire.Working, wire.Question, wire.Finished, wire.Failing}, a.Need) {
		return wire.Attention{}
	}
	a.Task, a.Message = wire.Clip(a.Task), wire.Clip(a.Message)
	a.Queued = min(max(a.Queued, 0), wire.MaxQueued)
	if a.Since.After(time.Now().Add(time.Minute)) {
		a.Since = time.Time{}
	}
	return a
}

// Watch calls seen with the pod's status, now and at each change, until that returns false.
// It doesn't keep the pod from going idle. When the pod stops, the error is ErrUnreachable.
func (c Supervisor) Watch(ctx context.Context, seen func(Status) bool) error {
	status, err := c.Status(ctx)
	if err != nil {
		return err
	}
	if status.Attention.Need == "" {
		return c.poll(ctx, seen)
	}
	conn, status, err := c.open(ctx, wire.Request{Op: wire.OpWatch})
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for seen(status) {
		kind, payload, err := conn.Receive()
		if err != nil {
			return unreachable(ctx, err)
		}
		var next Status
		if kind != wire.Ready || json.Unmarshal(payload, &next) != nil {
			return unreachable(ctx, errGarbled)
		}
		status = believable(next)
	}
	return nil
}

// poll is Watch for a pod of an older omh.
func (c Supervisor) poll(ctx context.Context, seen func(Status) bool) error {
	for {
		status, err := c.Status(ctx)
		if err != nil || !seen(status) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// Send queues a message, which the agent gets as soon as it is between turns. A question that it
// has open is put away first. With no agent the error is ErrNoAgent, and with one that is about
// to exit ErrAgentRunning.
func (c Supervisor) Send(ctx context.Context, message string) error {
	conn, _, err := c.open(ctx, wire.Request{Op: wire.OpSend, Event: wire.Event{Text: message}})
	if err == nil {
		_ = conn.Close()
	}
	return err
}

// StartDetached starts an agent on a terminal that nobody views yet.
func (c Supervisor) StartDetached(ctx context.Context, command Command) error {
	conn, _, err := c.open(ctx, wire.Request{Op: wire.OpRun, Command: command})
	if err == nil {
		_ = conn.Close()
	}
	return err
}

// Screen returns the lines of text on the agent's terminal, without keeping the pod from going idle.
func (c Supervisor) Screen(ctx context.Context) ([]string, error) {
	const most = 256 << 10
	status, err := c.Status(ctx)
	if err == nil && status.Attention.Need == "" {
		return nil, ErrOtherVersion
	}
	conn, _, err := c.open(ctx, wire.Request{Op: wire.OpScreen})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(statusTimeout))
	_, text, err := conn.Receive()
	if err != nil {
		return nil, unreachable(ctx, err)
	}
	return strings.Split(notice.Escape(string(text[:min(len(text), most)])), "\n"), nil
}
