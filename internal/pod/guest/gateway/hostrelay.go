package gateway

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/pod/grant"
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

func (h *hostLinks) open(ctx context.Context) (net.Conn, error) {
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
	return session.Open()
}

func (h *hostLinks) dial(ctx context.Context, address string) (net.Conn, error) {
	stream, err := h.open(ctx)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) })()
	if err := streams.Connect(stream, address); err != nil {
		return nil, err
	}
	return stream, nil
}

// tokens returns a source of a login's access tokens, which the host refreshes.
func (h *hostLinks) tokens(login string) tokenSource {
	return func(ctx context.Context, refused string) (string, error) {
		stream, err := h.open(ctx)
		if err != nil {
			return "", fmt.Errorf("get the server's login: %w", err)
		}
		defer stream.Close()
		defer context.AfterFunc(ctx, func() { _ = stream.SetDeadline(time.Now()) })()
		var answer streams.Answer
		if err := streams.Send(stream, streams.Call{Login: login, Refused: refused}); err != nil {
			return "", err
		}
		switch err := streams.Receive(stream, &answer); {
		case err != nil:
			return "", err
		case answer.Error != "":
			return "", streams.Refusal(answer.Error)
		case answer.Token == "":
			return "", grant.ErrNone
		}
		return answer.Token, nil
	}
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
