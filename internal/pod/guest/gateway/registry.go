package gateway

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/authority"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

// answerFor accepts a CONNECT to a registry's host and plays that host, so
// that each request in the tunnel is judged as a plain proxy request is.
func (g *gateway) answerFor(w http.ResponseWriter, registry *policy.CheckedRegistry, now *regime) {
	var config *tls.Config
	if registry.URL.Scheme == "https" {
		certificate, err := authority.Issue(now.pushed.Authority, registry.Target.Host)
		if err != nil {
			decline(w, http.StatusInternalServerError, err)
			return
		}
		config = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	client, err := establish(w)
	if err != nil {
		return
	}
	if config != nil {
		client = tls.Server(client, config)
	}
	server := &http.Server{
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.URL.Scheme, r.URL.Host, r.Host = registry.URL.Scheme, registry.URL.Host, registry.URL.Host
			g.ServeHTTP(w, r)
		}),
	}
	_ = server.Serve(&onceListener{client, client.LocalAddr()}) // it returns on the second Accept
}

// serveRegistry makes a read with the user's credential.
func (g *gateway) serveRegistry(w http.ResponseWriter, r *http.Request, now *regime) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer g.lease(func(next *policy.Rules) bool { return next.RegistryFor(r.Method, r.URL) != nil }, cancel)()
	forward(w, r.WithContext(ctx), &httputil.ReverseProxy{
		Transport: &download{g, now},
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.Host = ""
			drop(request.Out.Header, "Connection", "Upgrade", "X-Original-Url", "X-Rewrite-Url",
				"X-Http-Method", "X-Http-Method-Override", "X-Method-Override")
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, signature+notice.EscapeLine(err.Error()), http.StatusBadGateway)
		},
	})
}

// A download follows a registry's redirects itself. They lead to storage hosts
// that also take uploads, and that the agent therefore can't be allowed to reach.
type download struct {
	*gateway
	now *regime
}

func (d *download) RoundTrip(request *http.Request) (*http.Response, error) {
	const maxRedirects = 5
	for range maxRedirects + 1 {
		reply, err := d.fetch(request)
		if err != nil {
			return nil, err
		}
		drop(reply.Header, "Set-Cookie")
		next, err := reply.Location()
		if err != nil || reply.StatusCode/100 != 3 || request.Method == http.MethodPost {
			return reply, nil
		}
		reply.Body.Close()
		// Nothing of the agent's goes along but what a download needs.
		header := http.Header{}
		for _, name := range []string{"Accept", "Accept-Encoding", "Range", "User-Agent", "Git-Protocol"} {
			header[name] = request.Header[name]
		}
		request = (&http.Request{Method: request.Method, URL: next, Header: header}).WithContext(request.Context())
	}
	return nil, fmt.Errorf("the registry redirects more than %d times", maxRedirects)
}

func (d *download) fetch(request *http.Request) (*http.Response, error) {
	rules := d.now.rules
	target, err := policy.TargetOf(request.URL)
	if err != nil {
		return nil, err
	}
	way, err := d.findWay(request.Context(), rules, target, rules.AdmitDownload)
	d.record(target, err)
	if err != nil {
		return nil, err
	}
	request = request.Clone(context.WithValue(request.Context(), passageKey{}, way))
	if registry := rules.RegistryFor(request.Method, request.URL); registry != nil && registry.Authorization != "" {
		request.Header.Set("Authorization", registry.Authorization)
	}
	return d.now.proxied.RoundTrip(request)
}
