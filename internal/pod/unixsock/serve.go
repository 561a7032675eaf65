package unixsock

import (
	"errors"
	"net"
	"time"
)

// Serve gives each connection a goroutine of its own, until the listener is closed.
func Serve(listener net.Listener, serve func(net.Conn)) {
	AcceptEach(listener, func(conn net.Conn) { go serve(conn) })
}

// AcceptEach hands over one connection after another, until the listener is closed.
func AcceptEach(listener net.Listener, take func(net.Conn)) {
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			take(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(50 * time.Millisecond) // out of descriptors, for now
		}
	}
}
