package gateway

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/streams"
)

// hostWait is how long a connection waits for a host that is connecting, or connecting again.
const hostWait = 20 * time.Second

// hostLinks are the connections over which a host dials for a gateway on another machine.
type hostLinks struct {
	mu       sync.Mutex
	sessions []streams.Session
}

func (h *hostLinks) attach(conn net.Conn) {
	_ = conn.SetDeadline(time.Time{})
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sessions = append(h.sessions, streams.New(conn, false))
}

// newest is preferred, since an older one may have gone silent and not yet been given up.
func (h *hostLinks) newest() (session streams.Session, found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sessions = slices.DeleteFunc(h.sessions, streams.Session.IsClosed)
	if len(h.sessions) == 0 {
		return session, false
	}
	return h.sessions[len(h.sessions)-1], true
}

func (h *hostLinks) dial(ctx context.Context, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, hostWait)
	defer cancel()
	session, found := h.newest()
	for ; !found; session, found = h.newest() {
		select {
		case <-ctx.Done():
			return nil, errors.New("it is relayed from your computer, which is not connected")
		case <-time.After(5 * time.Millisecond):
		}
	}
	stream, err := session.Open()
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) })()
	if err := streams.Connect(stream, address); err != nil {
		return nil, err
	}
	return stream, nil
}

func (g *gateway) isRelayed() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.regime != nil && g.regime.pushed.Relayed
}

// dialChosen connects to an address that the user chose: a route's upstream, or their proxy.
func (g *gateway) dialChosen(ctx context.Context, network, address string) (net.Conn, error) {
	if target, err := policy.ParseTarget(address); err == nil && target.IsLoopback() && g.isRelayed() {
		return g.host.dial(ctx, target.String())
	}
	return g.dial(ctx, network, address)
}
