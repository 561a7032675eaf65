// Package client is the host's side of a pod's supervisor and gateway: it runs
// commands there, joins the user's terminal to the agent's, and sets the policy.
//
// The agent can take the supervisor's place, so every answer is bounded in size
// and time, and its text is escaped.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

type (
	// A Command is a program to run in the pod.
	Command = wire.Command
	// Status is what goes on in a pod.
	Status = wire.Status
)

// Errors to match with errors.Is.
var (
	// ErrDetached means that the terminal has let go of an agent that still runs.
	ErrDetached = errors.New("detached from the agent, which is still running")
	// ErrDisplaced is the ErrDetached of a terminal whose place another has taken.
	ErrDisplaced = fmt.Errorf("another terminal has attached: %w", ErrDetached)
	// ErrSuspended is the ErrDetached of Ctrl-Z.
	ErrSuspended = fmt.Errorf("%w", ErrDetached)
	// ErrUnreachable means that no supervisor answers, or that it went in mid-request.
	ErrUnreachable  = errors.New("the pod does not answer")
	ErrAgentRunning = errors.New("an agent is already running")
	ErrNoAgent      = errors.New("no interactive agent is running")
	ErrNoTask       = errors.New("the pod has no such task")
	ErrNoProgram    = errors.New("no such program")
	ErrOtherVersion = errors.New("the pod is of another version")
)

const (
	statusTimeout = 3 * time.Second
	answerTimeout = 15 * time.Second
	readyTimeout  = 30 * time.Second
	// maxText bounds a label or a message from the pod.
	maxText = 300
)

// A DialFunc connects to one of a pod's sockets.
type DialFunc func(context.Context) (net.Conn, error)

// A Supervisor talks to the first process of the agent's container.
type Supervisor struct {
	Dial DialFunc
}

// WaitReady returns once a pod that is starting answers.
func (c Supervisor) WaitReady(ctx context.Context) error {
	for start := time.Now(); ; time.Sleep(max(time.Millisecond, time.Since(start)/50)) {
		_, err := c.Status(ctx)
		if !errors.Is(err, ErrUnreachable) || time.Since(start) > readyTimeout {
			return err
		}
	}
}

// Status asks what goes on in the pod, without keeping it from going idle.
func (c Supervisor) Status(ctx context.Context) (Status, error) {
	return c.ask(ctx, wire.OpStatus)
}

// StopAgent ends the agent, if there is one, and returns when it has gone.
func (c Supervisor) StopAgent(ctx context.Context) error {
	_, err := c.ask(ctx, wire.OpStopAgent)
	return err
}

// Shutdown stops the agent and tells the supervisor to exit, which ends the pod.
func (c Supervisor) Shutdown(ctx context.Context) error {
	_, err := c.ask(ctx, wire.OpShutdown)
	return err
}

// DialPort connects to a port on the pod's loopback.
func (c Supervisor) DialPort(ctx context.Context, port int) (net.Conn, error) {
	if port < 1 || port > 65535 {
		return nil, notice.Errorf("%d is not a port", port).Hinting("give a number from 1 to 65535")
	}
	conn, _, err := c.open(ctx, wire.Request{Op: wire.OpDial, Port: uint16(port)})
	if err != nil {
		return nil, err
	}
	return conn.Conn, nil
}

func (c Supervisor) ask(ctx context.Context, op wire.Op) (Status, error) {
	conn, status, err := c.open(ctx, wire.Request{Op: op})
	if err == nil {
		_ = conn.Close()
	}
	return status, err
}

// open makes a request, and returns its connection once the supervisor has accepted it.
func (c Supervisor) open(ctx context.Context, request wire.Request) (*wire.Conn, Status, error) {
	raw, err := c.Dial(ctx)
	if err != nil {
		return nil, Status{}, unreachable(ctx, err)
	}
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	timeout := answerTimeout
	if request.Op == wire.OpStatus {
		timeout = statusTimeout
	}
	_ = raw.SetDeadline(time.Now().Add(timeout))
	conn := &wire.Conn{Conn: raw}
	status, err := handshake(ctx, conn, request)
	if err != nil {
		_ = raw.Close()
		return nil, Status{}, err
	}
	_ = raw.SetDeadline(time.Time{})
	return conn, status, nil
}

func handshake(ctx context.Context, conn *wire.Conn, request wire.Request) (Status, error) {
	request.Version = wire.Version
	if err := conn.SendJSON(wire.Open, request); err != nil {
		return Status{}, unreachable(ctx, err)
	}
	var status Status
	var failure refusal
	kind, payload, err := conn.Receive()
	switch {
	case err != nil:
		return Status{}, unreachable(ctx, err)
	case kind == wire.Ready && json.Unmarshal(payload, &status) == nil:
		return believable(status), nil
	case kind == wire.Failed && json.Unmarshal(payload, &failure) == nil:
		return Status{}, failure
	}
	return Status{}, unreachable(ctx, errGarbled)
}

var errGarbled = errors.New("invalid reply from the pod")

func unreachable(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%w: %w", ErrUnreachable, cause)
}

func printable(text string) string { return notice.EscapeLine(text[:min(len(text), maxText)]) }

// refusal is a supervisor's failure as the host reports it.
type refusal wire.Failure

func (r refusal) Error() string { return printable(r.Message) }

func (r refusal) Unwrap() error {
	return map[wire.Reason]error{
		wire.AgentRunning: ErrAgentRunning,
		wire.NoAgent:      ErrNoAgent,
		wire.NoTask:       ErrNoTask,
		wire.NoProgram:    ErrNoProgram,
		wire.OtherVersion: ErrOtherVersion,
	}[r.Reason]
}
