package session

import (
	"context"
	"errors"
	"io/fs"
	"syscall"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
)

// A State is what a session is doing, as reports give it.
type State string

// The states.
const (
	// Stopped has no pod.
	Stopped State = "stopped"
	// Idle has a pod with no agent in it.
	Idle State = "idle"
	// Waiting has an agent that is between turns.
	Waiting State = "waiting"
	// Running has an agent in the middle of a turn.
	Running State = "running"
	// Unknown has a pod that doesn't answer, and may have an agent at work in it.
	Unknown State = "unknown"
	// Gone has been removed, and can be restored.
	Gone State = "removed"
	// Broken can't be read.
	Broken State = "broken"
)

// A Probe is what could be learnt of a session's pod.
type Probe struct {
	Pod pod.State
	// Status is set if the pod is up.
	client.Status
	// Refusal is set if its state is unknown. It is the error of a command that must know.
	Refusal error
}

// Probe asks the session's pod what goes on in it. A pod that gives no answer is
// down only if that can be shown, and otherwise its state is unknown.
func (s *Session) Probe(ctx context.Context) Probe {
	status, err := s.Supervisor().Status(ctx)
	if err == nil {
		return Probe{Pod: pod.Up, Status: status}
	}
	if s.plainlyDown(ctx, err) {
		return Probe{Pod: pod.Down}
	}
	state, unreachable := s.Engine().State(ctx, s.PodName(), AgentContainer)
	if state == pod.Down {
		return Probe{Pod: pod.Down}
	}
	if unreachable != nil && s.IsCopied() {
		return Probe{Pod: pod.Unknown, Refusal: s.outOfReach(unreachable)}
	}
	refusal := notice.Errorf("can't tell whether an agent is at work in %s, so nothing was changed: %w", s.Name, err).
		Hinting("try again in a moment; git omh s down %s stops the pod by force, and keeps its files", s.Name)
	return Probe{Pod: pod.Unknown, Refusal: refusal}
}

// plainlyDown spares the common cases a call to the engine, which may first have to be started.
func (s *Session) plainlyDown(ctx context.Context, dialErr error) bool {
	if s.IsCopied() {
		return errors.Is(dialErr, errNoPod)
	}
	if errors.Is(dialErr, fs.ErrNotExist) {
		// A launch makes the sockets' folder before the pod, and only the pod's removal takes it away.
		// The agent can delete its own socket, but not that folder.
		return !isDir(s.SocketPath()) && (s.Launch.Harness == "" || isDir(s.RunPath()))
	}
	if !errors.Is(dialErr, syscall.ECONNREFUSED) {
		return false
	}
	// The agent can also put a dead socket in the supervisor's place, but the gateway's is out of its reach.
	conn, err := s.Gateway().Dial(ctx)
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

// State asks the session's pod what it is doing.
func (s *Session) State(ctx context.Context) State { return s.Probe(ctx).State() }

// State is what the probe found the pod doing.
func (probe Probe) State() State {
	switch {
	case probe.Pod == pod.Down:
		return Stopped
	case probe.Pod == pod.Unknown:
		return Unknown
	case !probe.Running:
		return Idle
	case probe.Interactive && !probe.Busy:
		return Waiting
	default:
		return Running
	}
}

func (probe Probe) midTurn() bool { return probe.State() == Running }
