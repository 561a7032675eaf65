package supervisor

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

func (s *supervisor) serve(raw net.Conn) {
	defer raw.Close()
	conn := &wire.Conn{Conn: raw}
	var request wire.Request
	kind, payload, err := conn.Receive()
	if err != nil || kind != wire.Open || json.Unmarshal(payload, &request) != nil {
		return
	}
	if err := s.answer(conn, request); err != nil {
		failure, ok := errors.AsType[*wire.Failure](err)
		if !ok {
			failure = &wire.Failure{Message: err.Error()}
		}
		_ = conn.SendJSON(wire.Failed, failure) // a host that has gone needs no answer
	}
}

func (s *supervisor) answer(conn *wire.Conn, request wire.Request) error {
	if request.Version != wire.Version {
		return &wire.Failure{Reason: wire.OtherVersion, Message: "another version of omh started this pod"}
	}
	// Looking at a pod doesn't keep it from going idle.
	switch request.Op {
	case wire.OpStatus:
		s.ready(conn)
		return nil
	case wire.OpWatch:
		s.watch(conn)
		return nil
	case wire.OpFollow:
		return s.follow(conn, request.Task.ID)
	case wire.OpScreen:
		return s.screenshot(conn)
	case wire.OpEvent:
		return s.hear(conn, request.Event)
	case wire.OpHold:
		s.hold(conn)
		return nil
	}
	s.countClients(+1)
	defer s.countClients(-1)
	switch request.Op {
	case wire.OpRun:
		if request.Command.Terminal {
			return s.runOnTerminal(conn, request.Command, request.Size)
		}
		return s.runOnPipes(conn, request.Command)
	case wire.OpTask:
		return s.startTask(conn, request.Task)
	case wire.OpAttach:
		return s.attach(conn, request.Size)
	case wire.OpSend:
		return s.send(conn, request.Event.Text)
	case wire.OpDial:
		return s.dial(conn, request.Port)
	case wire.OpStopAgent:
		s.stopWork()
		s.ready(conn)
		return nil
	case wire.OpShutdown:
		s.stopWork()
		s.ready(conn)
		s.shutdown()
		return nil
	}
	return fmt.Errorf("unknown request %q", request.Op)
}

// ready accepts a request. If the host has gone, the next read says so.
func (s *supervisor) ready(conn *wire.Conn) { _ = conn.SendJSON(wire.Ready, s.status()) }

// dial tries both loopbacks, as a development server often takes only one.
func (s *supervisor) dial(conn *wire.Conn, port uint16) error {
	for _, host := range []string{"127.0.0.1", "::1"} {
		if server, err := net.Dial("tcp", net.JoinHostPort(host, strconv.Itoa(int(port)))); err == nil {
			s.ready(conn)
			unixsock.Pipe(conn.Conn, server)
			return nil
		}
	}
	return fmt.Errorf("nothing in the pod listens on port %d", port)
}
