package supervisor

import (
	"io"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// watch sends the status now and at each change, until the host goes.
func (s *supervisor) watch(conn *wire.Conn) {
	gone := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		close(gone)
	}()
	for {
		_, changed := s.talk.current()
		s.ready(conn)
		select {
		case <-changed:
		case <-gone:
			return
		}
	}
}

// hear takes a hook's event. An agent's process starts before it is given the agent's
// place, and the lock keeps its first event from arriving in between, and being lost.
func (s *supervisor) hear(conn *wire.Conn, event wire.Event) error {
	s.mu.Lock()
	reply := s.talk.hear(event)
	s.mu.Unlock()
	s.ready(conn)
	return conn.Send(wire.Stdout, []byte(reply))
}

// hold lasts as long as the hook's connection, so a hook that is killed lets go too.
func (s *supervisor) hold(conn *wire.Conn) {
	s.mu.Lock()
	release := s.talk.hold()
	s.mu.Unlock()
	s.ready(conn)
	kind, _, _ := conn.Receive()
	release(kind == wire.Stdin)
}
