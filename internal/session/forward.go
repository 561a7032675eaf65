package session

import (
	"context"
	"fmt"
	"net"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// A Forwarder serves one port of a session's pod on the host's loopback.
type Forwarder struct {
	session  *Session
	port     int
	listener net.Listener
}

// Forward listens on hostPort, or on any if that is 0, for the pod's port. The caller closes the forwarder.
func (s *Session) Forward(port, hostPort int) (*Forwarder, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", hostPort))
	if err != nil {
		return nil, notice.Errorf("%w", err).Hinting("choose another with YOURS:PORT, where 0 is any")
	}
	return &Forwarder{session: s, port: port, listener: listener}, nil
}

// Address is where the forwarder listens.
func (f *Forwarder) Address() string { return f.listener.Addr().String() }

// Close stops listening.
func (f *Forwarder) Close() { _ = f.listener.Close() }

// Serve relays connections until ctx ends.
func (f *Forwarder) Serve(ctx context.Context) error {
	defer context.AfterFunc(ctx, f.Close)()
	for {
		conn, err := f.listener.Accept()
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return fmt.Errorf("accept a connection for port %d: %w", f.port, err)
		}
		go f.relay(ctx, conn)
	}
}

func (f *Forwarder) relay(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	server, err := f.session.Supervisor().DialPort(ctx, f.port)
	if err != nil {
		f.session.Store.Notify(notice.New("port-closed", "port %d of %s: %v", f.port, f.session.Name, err).
			Hinting("start the server in the pod"))
		return
	}
	defer server.Close()
	unixsock.Pipe(conn, server)
}
