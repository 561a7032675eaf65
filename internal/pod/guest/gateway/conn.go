package gateway

import (
	"bufio"
	"bytes"
	"io"
	"net"
)

// A resumedConn first gives back the bytes that were read along with an HTTP header.
type resumedConn struct {
	net.Conn
	reader io.Reader
}

func resume(conn net.Conn, buffered *bufio.Reader) net.Conn {
	early, _ := buffered.Peek(buffered.Buffered()) // what is buffered can always be peeked
	if len(early) == 0 {
		return conn
	}
	return &resumedConn{conn, io.MultiReader(bytes.NewReader(early), conn)}
}

func (c *resumedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c *resumedConn) CloseWrite() error { return closeWrite(c.Conn) }

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

// A onceListener hands a server one connection. The gateway tunnels to itself
// this way, and not by its socket's path, where the agent could plant a link.
type onceListener struct {
	conn net.Conn
	addr net.Addr
}

func (l *onceListener) Accept() (net.Conn, error) {
	conn := l.conn
	if conn == nil {
		return nil, net.ErrClosed
	}
	l.conn = nil
	return conn, nil
}

func (l *onceListener) Close() error   { return nil }
func (l *onceListener) Addr() net.Addr { return l.addr }
