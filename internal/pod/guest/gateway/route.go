package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// A route is a Route, checked and parsed.
type route struct {
	Route
	upstream *url.URL
	target   target
}

func compileRoute(r Route) (*route, error) {
	if r.Name == "" || strings.Contains(r.Name, "/") {
		return nil, errors.New("its name is not one segment of a path")
	}
	if r.Protocol != "" && Endpoints(r.Protocol) == nil {
		return nil, fmt.Errorf("the protocol %q is not anthropic, openai or gemini", r.Protocol)
	}
	for _, pattern := range r.Paths {
		if _, err := path.Match(pattern, ""); err != nil || !strings.Contains(pattern, " /") {
			return nil, fmt.Errorf(`%q is not "METHOD /path"`, pattern)
		}
	}
	for name, value := range r.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("the header %q holds a character that HTTP can't carry, such as a line break", name)
		}
	}
	upstream, t, err := parseWebURL(r.Upstream)
	if err != nil {
		return nil, fmt.Errorf("its address is %w", err)
	}
	return &route{r, upstream, t}, nil
}

// serves reports whether the route forwards a request for rest, the path below
// its name as it was sent. Only a path that every server reads alike can pass.
func (r *route) serves(method, rest string) bool {
	if len(r.Paths) == 0 {
		// TRACE would echo the secret headers.
		methods := []string{http.MethodGet, http.MethodPost, http.MethodDelete}
		return (rest == "" || rest == "/") && slices.Contains(methods, method)
	}
	if rest != path.Clean(rest) || !onlyAlphanumericOr("/-_.:@", rest) {
		return false
	}
	return slices.ContainsFunc(r.Paths, func(pattern string) bool {
		matched, _ := path.Match(pattern, method+" "+rest) // compileRoute checked the pattern
		return matched
	})
}

// rewrite addresses a request to the upstream, and swaps its credentials.
func (r *route) rewrite(request *httputil.ProxyRequest, rest string) {
	out, u := request.Out, *r.upstream
	if len(r.Paths) > 0 {
		base := strings.TrimSuffix(u.Path, "/")
		if strings.HasPrefix(rest, "/v1/") {
			base = strings.TrimSuffix(base, "/v1") // people write a base URL both ways
		}
		u.Path, u.RawPath, u.RawQuery = base+rest, "", r.query(out.URL.Query()).Encode()
	}
	out.URL, out.Host = &u, ""

	// Without Accept-Encoding the transport asks for gzip and undoes it, so the
	// meter reads plain text. The others could turn this request into another.
	drop(out.Header, "Accept-Encoding", "Connection", "Upgrade", "X-Original-Url", "X-Rewrite-Url",
		"X-Http-Method", "X-Http-Method-Override", "X-Method-Override")
	if !r.KeepCredentials {
		drop(out.Header, "Authorization", "Api-Key", "X-Api-Key", "X-Goog-Api-Key", "Cookie")
	}
	if u.User != nil {
		out.Header.Set("Authorization", basicAuth(u.User))
	}
	for name, value := range r.Headers {
		out.Header.Set(name, value)
	}
}

func (r *route) query(asked url.Values) url.Values {
	for name := range asked {
		credential := name == "key" || name == "access_token"
		// Google's $ parameters override the method and the headers.
		if strings.HasPrefix(name, "$") || credential && !r.KeepCredentials {
			delete(asked, name)
		}
	}
	for name, values := range r.upstream.Query() {
		asked[name] = values
	}
	return asked
}

// bills reports whether a reply to this request should carry usage.
func (r *route) bills(method, rest string) bool {
	counting := strings.HasSuffix(rest, "_tokens") || strings.HasSuffix(rest, ":countTokens")
	return r.Protocol != "" && method == http.MethodPost && !counting
}

func drop(header http.Header, names ...string) {
	for _, name := range names {
		header.Del(name)
	}
}
