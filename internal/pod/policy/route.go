package policy

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// A CheckedRoute is a Route, checked and parsed.
type CheckedRoute struct {
	Route
	URL    *url.URL
	Target Target
}

func compileRoute(r Route) (*CheckedRoute, error) {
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
	return &CheckedRoute{r, upstream, t}, nil
}

// Serves reports whether the route forwards a request for rest, the path below
// its name as it was sent. Only a path that every server reads alike can pass.
func (r *CheckedRoute) Serves(method, rest string) bool {
	if r.Forge != "" {
		return false
	}
	if len(r.Paths) == 0 {
		// TRACE would echo the secret headers.
		methods := []string{http.MethodGet, http.MethodPost, http.MethodDelete}
		return (rest == "" || rest == "/") && slices.Contains(methods, method)
	}
	rest = flattenARN(rest)
	if rest != path.Clean(rest) || !onlyAlphanumericOr("/-_.:@", rest) {
		return false
	}
	return slices.ContainsFunc(r.Paths, func(pattern string) bool {
		matched, _ := path.Match(pattern, method+" "+rest) // compileRoute checked the pattern
		return matched
	})
}

// flattenARN respells a segment that is one of Amazon's resource names, whose slash and colons come
// escaped, so that it passes as one plain segment. One with dots in a row is left to be refused.
func flattenARN(rest string) string {
	segments := strings.Split(rest, "/")
	for i, segment := range segments {
		flat := strings.NewReplacer("%3A", ":", "%2F", "_").Replace(segment)
		if strings.HasPrefix(flat, "arn:") && !strings.Contains(flat, "..") {
			segments[i] = flat
		}
	}
	return strings.Join(segments, "/")
}

// Bills reports whether a reply to this request should carry usage.
func (r *CheckedRoute) Bills(method, rest string) bool {
	if r.Protocol == "" || method != http.MethodPost {
		return false
	}
	if r.Protocol == Gemini {
		// Under a login, settings and quotas are asked for in the same way as replies.
		return strings.HasSuffix(rest, ":generateContent") || strings.HasSuffix(rest, ":streamGenerateContent")
	}
	counting := strings.HasSuffix(rest, "_tokens") || strings.Contains(rest, "/count-tokens")
	return !counting && !strings.HasSuffix(rest, "/search")
}
