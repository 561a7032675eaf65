package unixsock

import (
	"io"
	"net"
	"sync"
)

// Pipe copies both ways until both have ended, and then closes a and b. One
// side's end of input is passed on as a half-close, so a reply can still follow.
func Pipe(a, b net.Conn) {
	var both sync.WaitGroup
	both.Go(func() { forward(a, b) })
	forward(b, a)
	both.Wait()
	_, _ = a.Close(), b.Close()
}

func forward(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if half, ok := to.(interface{ CloseWrite() error }); ok && err == nil && half.CloseWrite() == nil {
		return
	}
	_, _ = to.Close(), from.Close()
}
