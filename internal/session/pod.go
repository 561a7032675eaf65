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

// AgentContainer is the name of the container that the agent runs in.
const AgentContainer = "agent"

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

// ControlSocket is where Gateway dials, for a process that has no session.
func (s *Session) ControlSocket() pod.Socket {
	return pod.Socket{Pod: s.PodName(), Source: s.SocketPath("control", policy.ControlSocket)}
}

func (s *Session) dialer(folder, name string) client.DialFunc {
	socket := pod.Socket{Pod: s.PodName(), Source: s.SocketPath(folder, name)}
	return func(ctx context.Context) (net.Conn, error) {
		return s.Store.Engine.Dial(ctx, socket)
	}
}
