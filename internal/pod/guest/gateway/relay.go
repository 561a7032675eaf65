package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/traffic"
)

// serveRoute answers a request for /route/NAME/….
func (g *gateway) serveRoute(w http.ResponseWriter, r *http.Request, now *regime) {
	below, isRoute := strings.CutPrefix(r.URL.EscapedPath(), policy.RoutePrefix)
	segment, _, _ := strings.Cut(below, "/")
	name, _ := url.PathUnescape(segment) // EscapedPath is always well formed
	route, rest := now.rules.Routes[name], below[len(segment):]
	if !isRoute || route == nil {
		writeError(w, http.StatusNotFound, "", fmt.Sprintf("there is no route at %.80q", r.URL.Path))
		return
	}
	inbox := g.inbox(r)
	if inbox == nil && !route.Serves(r.Method, rest) {
		cause := fmt.Sprintf("%.12s %.80q is not an endpoint of the route %s", r.Method, rest, name)
		// The host is left out: it is not what was refused, and allowing it would not help.
		g.log.Add(traffic.Entry{Route: name, Refused: true, Reason: cause})
		writeError(w, http.StatusForbidden, route.Protocol, cause)
		return
	}

	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	defer g.lease(func(next *policy.Rules) bool { return next.Routes[name] != nil }, func() { cancel(errWithdrawn) })()
	x := &relay{route: route, ctx: ctx, bills: route.Bills(r.Method, rest), patience: g.patience}
	if limits := now.pushed.Limits; x.bills && limits.Any() && !g.withinLimits(w, r, x, limits) {
		return
	}
	x.watchdog = time.AfterFunc(g.patience, func() { cancel(fmt.Errorf("it sent nothing for %s", g.patience)) })
	defer x.watchdog.Stop()
	defer func() { g.log.Add(x.entry()) }()

	forward(w, r.WithContext(ctx), &httputil.ReverseProxy{
		Transport: g.transportFor(now, route),
		Rewrite: func(request *httputil.ProxyRequest) {
			rewrite(route, request, rest)
			request.Out.URL = cmp.Or(inbox, request.Out.URL)
		},
		ModifyResponse: func(reply *http.Response) error {
			err := x.receive(reply)
			if err == nil && route.SSE && r.Method == http.MethodGet && x.events {
				err = g.openInbox(ctx, route, reply)
			}
			return err
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { x.decline(w, err) },
	})
}

// decline answers for an upstream that gave no reply which could be passed on.
func (x *relay) decline(w http.ResponseWriter, err error) {
	refusal, refused := errors.AsType[*credentialError](err)
	if !refused {
		writeError(w, http.StatusBadGateway, x.route.Protocol, x.fail("no answer from", err))
		return
	}
	x.failure = refusal.text
	w.Header().Set(policy.RefusedHeader, "true")
	// A harness would answer 401 or 403 with a login of its own, and 502 by trying again.
	writeError(w, http.StatusFailedDependency, x.route.Protocol, refusal.text)
}

// farewellPause lets an error arrive apart from the last event, which is the
// only way that Gemini's client recognises it.
const farewellPause = 50 * time.Millisecond

var errWithdrawn = errors.New("the user's settings no longer allow it")

// A relay is one exchange with a route's upstream. It stands in for the reply's
// body, to meter it and to notice when it stalls or breaks off.
type relay struct {
	route    *policy.CheckedRoute
	ctx      context.Context
	bills    bool
	patience time.Duration
	watchdog *time.Timer

	// asked and requestSize are known only under a budget.
	asked                  string
	requestSize, replySize int

	body     io.ReadCloser
	events   bool
	meter    *meter
	scan     func(piece []byte)
	failure  string
	farewell io.Reader
}

func (x *relay) receive(reply *http.Response) error {
	if reply.StatusCode == http.StatusSwitchingProtocols {
		return errors.New("it switches protocols unasked")
	}
	if elsewhere, err := reply.Location(); err == nil && reply.StatusCode/100 == 3 {
		return fmt.Errorf("it redirects to %.80q, and a key never follows a redirect; set the address that answers",
			elsewhere.Host)
	}
	// With no length the reply ends only when the handler does, after its usage is logged.
	drop(reply.Header, "Set-Cookie", "Content-Length")
	x.events = strings.HasPrefix(reply.Header.Get("Content-Type"), "text/event-stream")
	if x.bills && reply.StatusCode/100 == 2 {
		x.meter = newMeter(x.route.Protocol, x.events)
		x.scan = x.meter.scan
		if strings.HasPrefix(reply.Header.Get("Content-Type"), framedType) {
			x.scan = (&unframer{found: x.meter.scan}).scan
		}
	}
	if x.route.Protocol == "" {
		x.watchdog.Stop() // an MCP server's stream may rightly be quiet for hours
	}
	x.body, reply.Body = reply.Body, x
	return nil
}

func (x *relay) Read(p []byte) (int, error) {
	if x.farewell != nil {
		time.Sleep(farewellPause)
		return x.farewell.Read(p)
	}
	if x.route.Protocol != "" {
		x.watchdog.Reset(x.patience)
	}
	n, err := x.body.Read(p)
	if x.meter != nil {
		x.scan(p[:n])
		x.replySize += n
	}
	if err == nil || err == io.EOF {
		return n, err
	}
	message := x.fail("the reply broke off from", err)
	if !x.events || x.route.Protocol == "" {
		return n, err
	}
	// A harness shows an error event, where a cut connection is only "terminated".
	x.farewell = strings.NewReader(errorEvent(x.route.Protocol, message))
	return n, nil
}

func (x *relay) Close() error { return x.body.Close() }

func (x *relay) fail(what string, err error) string {
	if x.ctx.Err() != nil {
		err = context.Cause(x.ctx)
	}
	message := fmt.Sprintf("%s %s: %v", what, x.route.Target.Pattern(), err)
	if !errors.Is(err, context.Canceled) { // the agent may hang up whenever it likes
		x.failure = message
	}
	return message
}

func (x *relay) entry() traffic.Entry {
	entry := traffic.Entry{Route: x.route.Name, Host: x.route.Target.Pattern(), Reason: x.failure}
	if x.meter != nil {
		entry.Model, entry.Usage = x.meter.model, x.meter.usage()
	}
	if x.meter != nil && x.requestSize > 0 {
		entry.Asked, entry.Guessed = x.asked, x.guess(entry.Usage)
	}
	return entry
}
