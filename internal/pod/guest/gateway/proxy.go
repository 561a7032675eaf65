package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"

	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

const established = "HTTP/1.1 200 Connection established\r\n\r\n"

// serveTunnel answers CONNECT.
func (g *gateway) serveTunnel(w http.ResponseWriter, r *http.Request, now *regime) {
	t, err := policy.ParseTarget(r.URL.Host)
	if err != nil {
		decline(w, http.StatusBadRequest, err)
		return
	}
	if t.IsGateway() {
		if client, err := establish(w); err == nil {
			_ = g.server.Serve(&onceListener{client, client.LocalAddr()}) // it returns on the second Accept
		}
		return
	}
	if registry := now.rules.RegistryAt(t); registry != nil {
		g.answerFor(w, registry, now)
		return
	}
	// A client may finish sending before the tunnel is up, which cancels its request.
	ctx := context.WithoutCancel(r.Context())
	way, err := g.admit(ctx, now.rules, t)
	var remote net.Conn
	if err == nil {
		remote, err = g.open(ctx, way)
	}
	g.record(t, err)
	if err != nil {
		decline(w, http.StatusBadGateway, err)
		return
	}
	defer remote.Close()
	client, err := establish(w)
	if err != nil {
		return
	}
	defer client.Close()
	defer g.lease(g.stillAdmits(way), func() { client.Close(); remote.Close() })()
	unixsock.Pipe(client, remote)
}

// serveProxy answers a request that names its whole URL.
func (g *gateway) serveProxy(w http.ResponseWriter, r *http.Request, now *regime) {
	t, err := policy.TargetOf(r.URL)
	if err != nil {
		decline(w, http.StatusBadRequest, err)
		return
	}
	if now.rules.RegistryFor(r.Method, r.URL) != nil {
		g.serveRegistry(w, r, now)
		return
	}
	way, err := g.admit(r.Context(), now.rules, t)
	g.record(t, err)
	if err != nil {
		decline(w, http.StatusBadGateway, err)
		return
	}
	ctx, cancel := context.WithCancel(context.WithValue(r.Context(), passageKey{}, way))
	defer cancel()
	defer g.lease(g.stillAdmits(way), cancel)()
	forward(w, r.WithContext(ctx), &httputil.ReverseProxy{
		Transport: now.proxied,
		Rewrite:   func(request *httputil.ProxyRequest) { request.Out.URL.RawQuery = r.URL.RawQuery },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, fmt.Sprintf("%sno answer from %s: %v", signature, t, err), http.StatusBadGateway)
		},
	})
}

func (g *gateway) record(t policy.Target, err error) {
	entry := traffic.Entry{Host: t.Pattern()}
	var refused *policy.Refusal
	if errors.As(err, &refused) {
		entry.Refused, entry.Reason = true, refused.Cause
	} else if err != nil {
		entry.Reason = err.Error()
	}
	g.log.Add(entry)
}

// establish accepts a CONNECT, and takes over its connection.
func establish(w http.ResponseWriter) (net.Conn, error) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(conn, established); err != nil {
		conn.Close()
		return nil, err
	}
	return resume(conn, buffered.Reader), nil
}
