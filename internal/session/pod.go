package session

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"path"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

// The names of the containers that every pod has.
const (
	AgentContainer   = "agent"
	GatewayContainer = "gateway"
)

// SupervisorSocket is the name of the supervisor's socket in its folder.
const SupervisorSocket = "supervisor.sock"

// PodName is unique to the session, even between two values of OMH_HOME.
func (s *Session) PodName() string {
	return fmt.Sprintf("omh-%s-%s-%.2x", s.Store.ID, s.Name, sha256.Sum256([]byte(s.Store.Home.Dir)))
}

// EngineName names the engine that the session runs on.
func (s *Session) EngineName() string { return cmp.Or(s.OnEngine, pod.Local) }

// Engine runs the session's pod.
func (s *Session) Engine() pod.Engine { return s.Store.Engines.Named(s.EngineName()) }

// SocketPath is a path among the folders in which the pod's containers serve their sockets.
func (s *Session) SocketPath(elem ...string) string {
	return s.RunPath(append([]string{".sockets"}, elem...)...)
}

// Supervisor is a client of the session's pod, which may not be running.
func (s *Session) Supervisor() client.Supervisor {
	return client.Supervisor{Dial: s.dialer(pod.Socket{
		Pod: s.PodName(), Container: AgentContainer,
		Path: paths.SupervisorSocket, Source: s.SocketPath("supervisor", SupervisorSocket),
	})}
}

// Gateway is a client of the pod's gateway.
func (s *Session) Gateway() client.Gateway {
	return client.Gateway{Dial: s.dialer(s.ControlSocket())}
}

// ControlSocket is where Gateway dials, for a process that has no session.
func (s *Session) ControlSocket() pod.Socket {
	return pod.Socket{
		Pod: s.PodName(), Container: GatewayContainer,
		Path: path.Join(paths.Control, policy.ControlSocket), Source: s.SocketPath("control", policy.ControlSocket),
	}
}

func (s *Session) dialer(socket pod.Socket) client.DialFunc {
	return func(ctx context.Context) (net.Conn, error) {
		if s.IsCopied() && !s.IsAway() {
			return nil, errNoPod
		}
		return s.Engine().Dial(ctx, socket)
	}
}

var errNoPod = errors.New("it is not running")
