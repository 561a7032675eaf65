// Package gateway is the agent's only way out of its pod: it forwards model
// requests, putting the key in on the way, and is an HTTP proxy for allowed hosts.
package gateway

import (
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/traffic"
)

// outside is the world beyond the gateway, which a test replaces.
type outside struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	own    []netip.Addr
}

type gateway struct {
	outside
	cluster cluster
	log     *traffic.Writer
	server  *http.Server
	// policyWait is how long a request waits for the first policy.
	policyWait time.Duration
	// patience is how long a provider may stay silent. The providers' own
	// clients give a reply that is not streamed ten minutes.
	patience time.Duration

	// installing lets one request for tools run at a time.
	installing sync.Mutex
	host       hostLinks

	ready  chan struct{}
	mu     sync.Mutex
	regime *regime
	leases map[*lease]struct{}
	// lifeline is nil until the supervisor has connected.
	lifeline net.Conn
	// untold is the latest refusal at a limit that came before that.
	untold *traffic.Stop
	// inboxes are the addresses that SSE servers have named, by the path at which the gateway serves each.
	inboxes map[string]*url.URL
}

// A regime is the rules in force, with the connections that were opened under them.
type regime struct {
	rules              *policy.Rules
	pushed             policy.Policy
	upstreams, proxied *http.Transport
	// keys are those that the host renews, by their route's Renewal.
	keys map[string]*renewedKey
}

// A lease lets an exchange go on for as long as the rules allow it.
type lease struct {
	allowed func(*policy.Rules) bool
	end     func()
}

func newGateway(world outside, log *traffic.Writer) *gateway {
	g := &gateway{
		outside: world, log: log, policyWait: 15 * time.Second, patience: 10 * time.Minute,
		ready: make(chan struct{}), leases: map[*lease]struct{}{}, inboxes: map[string]*url.URL{},
	}
	g.server = &http.Server{Handler: g, ReadHeaderTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	return g
}

// enforce puts a policy in force, and ends what it no longer allows.
func (g *gateway) enforce(pushed policy.Policy) error {
	next, err := policy.Compile(pushed)
	if err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	var keys map[string]*renewedKey
	if g.regime == nil {
		close(g.ready)
	} else {
		keys = g.regime.keys
		g.regime.upstreams.CloseIdleConnections()
		g.regime.proxied.CloseIdleConnections()
	}
	g.regime = &regime{next, pushed, g.upstreamTransport(next), g.proxyTransport(), carryKeys(keys, pushed.Routes)}
	for l := range g.leases {
		if !l.allowed(next) {
			l.end()
		}
	}
	return nil
}

// lease calls end once the rules fail allowed, which may be at once: they can
// have changed since the request was judged.
func (g *gateway) lease(allowed func(*policy.Rules) bool, end func()) (release func()) {
	l := &lease{allowed, end}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.leases[l] = struct{}{}
	if !allowed(g.regime.rules) {
		end()
	}
	return func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.leases, l)
	}
}

func (g *gateway) await(ctx context.Context) (*regime, error) {
	select {
	case <-g.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(g.policyWait):
		return nil, errors.New("the host has sent no policy; launch the session again")
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.regime, nil
}

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	now, err := g.await(r.Context())
	switch {
	case err != nil:
		writeError(w, http.StatusServiceUnavailable, "", err.Error())
	case r.Method == http.MethodConnect:
		g.serveTunnel(w, r, now)
	case r.URL.IsAbs() && r.URL.Host != policy.Address:
		g.serveProxy(w, r, now)
	case now.forgeAt(r.Host) != nil:
		g.serveForge(w, r, now)
	case r.URL.Path == policy.ToolsPath:
		g.serveTools(w, r, now)
	default:
		g.serveRoute(w, r, now)
	}
}

// forward streams a request through proxy, and each piece of the reply as it comes.
func forward(w http.ResponseWriter, r *http.Request, proxy *httputil.ReverseProxy) {
	// Otherwise the reply's first byte closes a body that the transport may
	// still be reading, and the transport drops the reply.
	_ = http.NewResponseController(w).EnableFullDuplex()
	defer r.Body.Close()
	proxy.FlushInterval = -1
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ServeHTTP(w, r)
}
