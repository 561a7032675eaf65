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

// hear takes a hook's event.
func (s *supervisor) hear(conn *wire.Conn, event wire.Event) error {
	reply := s.talk.hear(event)
	s.ready(conn)
	return conn.Send(wire.Stdout, []byte(reply))
}

// hold lasts as long as the hook's connection, so a hook that is killed lets go too.
func (s *supervisor) hold(conn *wire.Conn) {
	release := s.talk.hold()
	s.ready(conn)
	kind, _, _ := conn.Receive()
	release(kind == wire.Stdin)
}
