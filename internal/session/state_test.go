package session_test

import (
	"context"
	"os"
	"testing"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/podman"
)

// A fixedEngine has a pod in a given state, whose sockets are whatever the test serves.
type fixedEngine struct {
	*podman.Client
	state pod.State
}

func (e fixedEngine) State(context.Context, string, string) (pod.State, error) { return e.state, nil }

func TestAPodThatGivesNoAnswerIsNotIdle(t *testing.T) {
	otherVersion := func(conn *wire.Conn) {
		_ = conn.SendJSON(wire.Failed, wire.Failure{Reason: wire.OtherVersion, Message: "another version"})
	}
	for name, c := range map[string]struct {
		answer func(*wire.Conn)
		engine pod.State
		want   session.State
	}{
		"another version":       {otherVersion, pod.Up, session.Unknown},
		"silence":               {func(conn *wire.Conn) { _, _, _ = conn.Receive() }, pod.Up, session.Unknown},
		"no socket":             {nil, pod.Up, session.Unknown},
		"no socket, no engine":  {nil, pod.Unknown, session.Unknown},
		"no socket, and no pod": {nil, pod.Down, session.Stopped},
	} {
		t.Run(name, func(t *testing.T) {
			w, s := oneSession(t, twoFiles())
			w.agent(s, "echo half > a")
			w.must(os.MkdirAll(s.SocketPath("supervisor"), 0o700))
			if c.answer != nil {
				serve(t, s.SocketPath("supervisor", session.SupervisorSocket), c.answer)
			}
			s.Store = w.store(fixedEngine{new(podman.Client), c.engine})
			if got := s.State(t.Context()); got != c.want {
				t.Errorf("the state is %s, want %s", got, c.want)
			}
		})
	}
}

func TestVerbsThatChangeAnythingRefuseAnUnknownState(t *testing.T) {
	w, s := oneSession(t, twoFiles())
	w.turn(s, "echo half > a")
	w.must(os.MkdirAll(s.SocketPath("supervisor"), 0o700))
	for _, verb := range []string{"merge", "commit -m Half", "sync", "undo", "rm", "exec -- true"} {
		w.refuses(verb, "can't tell whether an agent is at work", "git omh s down s")
	}
	w.succeeds("prune", "s is left as it is")
	w.succeeds("ls", "unknown")
	w.succeeds("diff", "+half")
	w.succeeds("rm --force")
}

func serve(t *testing.T, socket string, answer func(*wire.Conn)) {
	listener, err := unixsock.Listen(socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			raw, err := listener.Accept()
			if err != nil {
				return
			}
			conn := &wire.Conn{Conn: raw}
			_, _, _ = conn.Receive()
			answer(conn)
			_ = raw.Close()
		}
	}()
}
