package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/traffic"
)

// forgeAt returns the route for a request of gh's, which names GitHub's API as its host, or nil.
func (now *regime) forgeAt(host string) *policy.CheckedRoute {
	for _, route := range now.rules.Routes {
		if route.Forge != "" && route.Forge == host {
			return route
		}
	}
	return nil
}

// serveForge passes on what only reads, with the user's token.
func (g *gateway) serveForge(w http.ResponseWriter, r *http.Request, now *regime) {
	route := now.forgeAt(r.Host)
	body, err := readingBody(r)
	if err != nil {
		g.log.Add(traffic.Entry{Route: route.Name, Refused: true, Reason: err.Error()})
		writeForgeError(w, http.StatusForbidden, err)
		return
	}
	g.log.Add(traffic.Entry{Route: route.Name, Host: route.Target.String()})
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer g.lease(func(next *policy.Rules) bool { return next.Routes[route.Name] != nil }, cancel)()
	forward(w, r.WithContext(ctx), &httputil.ReverseProxy{
		Transport: now.upstreams,
		Rewrite: func(request *httputil.ProxyRequest) {
			out, asked := request.Out, *request.In.URL
			rewrite(route, request, "")
			out.URL.Path, out.URL.RawPath, out.URL.RawQuery = asked.Path, asked.RawPath, asked.RawQuery
			out.Body, out.ContentLength, out.TransferEncoding = http.NoBody, int64(len(body)), nil
			if body != nil {
				out.Body, out.URL.RawQuery = io.NopCloser(bytes.NewReader(body)), ""
				out.Header.Set("Content-Type", "application/json")
				drop(out.Header, "Content-Encoding")
			}
		},
		ModifyResponse: func(reply *http.Response) error { return followDownload(reply, route, now.upstreams) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			writeForgeError(w, http.StatusBadGateway, fmt.Errorf("no answer from %s: %w", route.Target, err))
		},
	})
}

// readingBody returns the body to send for a request that only reads, and refuses any other.
func readingBody(r *http.Request) ([]byte, error) {
	isGraphQL := r.URL.EscapedPath() == "/graphql" || r.URL.EscapedPath() == "/api/graphql"
	refusal := fmt.Errorf("gh can only read in this pod, and %.12s %.80q may write", r.Method, r.URL.Path)
	switch {
	case (r.Method == http.MethodGet || r.Method == http.MethodHead) && !r.URL.Query().Has("_method") &&
		!strings.Contains(r.URL.RawQuery, "mutation"):
		return nil, nil
	case r.Method != http.MethodPost || !isGraphQL:
		return nil, refusal
	}
	var call struct {
		Query         string          `json:"query"`
		Variables     json.RawMessage `json:"variables,omitempty"`
		OperationName string          `json:"operationName,omitempty"`
	}
	if err := json.NewDecoder(io.LimitReader(r.Body, 1<<20)).Decode(&call); err != nil {
		return nil, errors.New("a GraphQL request must be one JSON object of at most 1 MiB")
	}
	// No operation can write without this keyword. Looking for it anywhere leaves no parser to disagree with.
	if strings.Contains(call.Query, "mutation") {
		return nil, errors.New("gh can only read in this pod, and this GraphQL request has a mutation")
	}
	return json.Marshal(call) // what was judged, and not what may have two keys of one name
}

// followDownload fetches a log or an archive, which GitHub keeps at a signed address on a host that the
// pod can't reach. The token stays behind.
func followDownload(reply *http.Response, route *policy.CheckedRoute, transport http.RoundTripper) error {
	drop(reply.Header, "Set-Cookie")
	elsewhere, _ := reply.Location()
	if reply.StatusCode/100 != 3 || elsewhere == nil || elsewhere.Host == route.Forge {
		return nil
	}
	if elsewhere.Scheme != route.URL.Scheme {
		return fmt.Errorf("it redirects to %.20q", elsewhere.Scheme)
	}
	request, err := http.NewRequestWithContext(reply.Request.Context(), http.MethodGet, elsewhere.String(), nil)
	if err != nil {
		return err
	}
	download, err := transport.RoundTrip(request) //nolint:bodyclose // it becomes the reply's
	if err != nil {
		return err
	}
	_ = reply.Body.Close()
	*reply = *download
	return nil
}

// writeForgeError answers in the form that gh prints.
func writeForgeError(w http.ResponseWriter, status int, cause error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(struct {
		Message string `json:"message"`
	}{signature + cause.Error()})
}
