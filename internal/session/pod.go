package session

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

// SupervisorSocket is the name of the supervisor's socket in its folder.
const SupervisorSocket = "supervisor.sock"

// PodName is unique to the session, even between two values of OMH_HOME.
func (s *Session) PodName() string {
	return fmt.Sprintf("omh-%s-%s-%.2x", s.Store.ID, s.Name, sha256.Sum256([]byte(s.Store.Home.Dir)))
}

// SocketPath is a path among the folders in which the pod's containers serve their sockets.
func (s *Session) SocketPath(elem ...string) string {
	return s.RunPath(append([]string{".sockets"}, elem...)...)
}

// Supervisor is a client of the session's pod, which may not be running.
func (s *Session) Supervisor() client.Supervisor {
	return client.Supervisor{Dial: s.dialer("supervisor", SupervisorSocket)}
}

// Gateway is a client of the pod's gateway.
func (s *Session) Gateway() client.Gateway {
	return client.Gateway{Dial: s.dialer("control", policy.ControlSocket)}
}

func (s *Session) dialer(folder, name string) client.DialFunc {
	socket := pod.Socket{Pod: s.PodName(), Source: s.SocketPath(folder, name)}
	return func(ctx context.Context) (net.Conn, error) {
		return s.Store.Engine.Dial(ctx, socket)
	}
}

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
	// Gone has been removed, and can be restored.
	Gone State = "removed"
	// Broken can't be read.
	Broken State = "broken"
)

// State asks the session's pod what it is doing.
func (s *Session) State(ctx context.Context) State {
	status, err := s.Supervisor().Status(ctx)
	switch {
	case err != nil:
		return Stopped
	case !status.Running:
		return Idle
	case status.Interactive && !status.Busy:
		return Waiting
	default:
		return Running
	}
}
