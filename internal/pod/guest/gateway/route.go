package gateway

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

// rewrite addresses a request to the upstream, and swaps its credentials.
func rewrite(r *policy.CheckedRoute, request *httputil.ProxyRequest, rest string) {
	out, u := request.Out, *r.URL
	if len(r.Paths) > 0 {
		base := strings.TrimSuffix(u.EscapedPath(), "/")
		if strings.HasPrefix(rest, "/v1/") {
			base = strings.TrimSuffix(base, "/v1") // people write a base URL both ways
		}
		u.RawPath, u.RawQuery = base+rest, query(r, out.URL.Query()).Encode()
		u.Path, _ = url.PathUnescape(u.RawPath) // both halves come from EscapedPath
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

func query(r *policy.CheckedRoute, asked url.Values) url.Values {
	for name := range asked {
		credential := name == "key" || name == "access_token"
		// Google's $ parameters override the method and the headers.
		if strings.HasPrefix(name, "$") || credential && !r.KeepCredentials {
			delete(asked, name)
		}
	}
	for name, values := range r.URL.Query() {
		asked[name] = values
	}
	return asked
}

func drop(header http.Header, names ...string) {
	for _, name := range names {
		header.Del(name)
	}
}
