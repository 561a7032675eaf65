package gateway

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

const (
	dialTimeout = 30 * time.Second
	// headStart is how long an address may try alone, so that a dead IPv6 route costs little.
	headStart = 250 * time.Millisecond
)

// open connects to a passage's target.
func (g *gateway) open(ctx context.Context, way *passage) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	connect := g.dialFirst
	if way.proxy != nil {
		connect = g.dialThroughProxy
	}
	conn, err := connect(ctx, way)
	if err != nil {
		return nil, fmt.Errorf("can't reach %s: %w", way.target, err)
	}
	return conn, nil
}

// dialFirst returns the first of the passage's addresses to answer.
func (g *gateway) dialFirst(ctx context.Context, way *passage) (net.Conn, error) {
	if way.relayed {
		return g.host.dial(ctx, way.target.String())
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	won, failed := make(chan net.Conn), make(chan error, len(way.addresses))
	try := func(addr netip.Addr) {
		conn, err := g.dial(ctx, "tcp", netip.AddrPortFrom(addr, way.target.Port).String())
		if err != nil {
			failed <- err
			return
		}
		select {
		case won <- conn:
		case <-ctx.Done():
			conn.Close()
			failed <- ctx.Err()
		}
	}
	var first error
	for started, ended := 0, 0; ended < len(way.addresses); {
		var next <-chan time.Time
		if started < len(way.addresses) {
			go try(way.addresses[started])
			started, next = started+1, time.After(headStart)
		}
		select {
		case conn := <-won:
			return conn, nil
		case err := <-failed:
			first, ended = cmp.Or(first, err), ended+1
		case <-next:
		}
	}
	return nil, cmp.Or(first, errors.New("it has no address"))
}

// dialThroughProxy asks the company's proxy for the target by name, since that
// is what the company's own rules are about.
func (g *gateway) dialThroughProxy(ctx context.Context, way *passage) (net.Conn, error) {
	proxy, _ := policy.TargetOf(way.proxy) // compileProxy checked it
	conn, err := g.dialChosen(ctx, "tcp", proxy.String())
	if err != nil {
		return nil, fmt.Errorf("the proxy %s: %w", proxy, err)
	}
	if way.proxy.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: proxy.Host})
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	request := &http.Request{
		Method: http.MethodConnect,
		URL:    &url.URL{Host: way.target.String()},
		Header: http.Header{},
	}
	if way.proxy.User != nil {
		request.Header.Set("Proxy-Authorization", basicAuth(way.proxy.User))
	}
	reader := bufio.NewReader(conn)
	var reply *http.Response
	if err = request.Write(conn); err == nil {
		reply, err = http.ReadResponse(reader, request) //nolint:bodyclose // the body is the tunnel
	}
	if err == nil && reply.StatusCode/100 != 2 {
		err = fmt.Errorf("it answered %.80q", reply.Status)
	}
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("the proxy %s: %w", proxy, err)
	}
	return resume(conn, reader), nil
}

func basicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

// upstreamTransport serves routes. It checks no address, because the user chose them.
func (g *gateway) upstreamTransport(r *policy.Rules) *http.Transport {
	return &http.Transport{
		Proxy:               func(request *http.Request) (*url.URL, error) { return r.ProxyFor(request.URL) },
		DialContext:         g.dialChosen,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: dialTimeout,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     90 * time.Second,
		// A ping finds a connection that died while the laptop slept.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
	}
}

// proxyTransport serves plain proxy requests, each along the passage in its context.
func (g *gateway) proxyTransport() *http.Transport {
	return &http.Transport{
		Proxy: func(request *http.Request) (*url.URL, error) {
			return request.Context().Value(passageKey{}).(*passage).proxy, nil
		},
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			if way := ctx.Value(passageKey{}).(*passage); way.proxy == nil {
				return g.dialFirst(ctx, way)
			}
			return g.dialChosen(ctx, network, address)
		},
		DisableCompression:  true,
		TLSHandshakeTimeout: dialTimeout,
		MaxIdleConns:        64,
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     30 * time.Second,
	}
}
