package gateway

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/grant"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

const (
	// largestResent is the most that is kept of a request to send it again. A larger one is sent once.
	largestResent = 32 << 20
	mostRedirects = 5
)

// A credential is a route's secret that can change while the route lasts.
type credential interface {
	current(context.Context) (headers map[string]string, err error)
	// replace is given what the upstream refused. It returns the same if there is nothing better.
	replace(ctx context.Context, refused map[string]string) (headers map[string]string, err error)
}

// A credentialError says that the upstream won't serve the route until the user has done something.
type credentialError struct{ text string }

func (e *credentialError) Error() string { return e.text }

// transportFor returns the way to a route's upstream.
func (g *gateway) transportFor(now *regime, route *policy.CheckedRoute) http.RoundTripper {
	switch {
	case route.Renewal != "":
		return &resender{now.upstreams, route, now.keys[route.Renewal]}
	case route.Server != "":
		return &resender{now.upstreams, route, serverLogin{g.tokensFor(now, route.Login)}}
	}
	return now.upstreams
}

// A resender sends a request again with a new credential if the first is refused. For an
// MCP server it also follows a redirect that stays within the server's origin.
type resender struct {
	next       http.RoundTripper
	route      *policy.CheckedRoute
	credential credential
}

func (s *resender) RoundTrip(request *http.Request) (*http.Response, error) {
	body, whole, err := keepBody(request)
	if err != nil {
		return nil, err
	}
	headers, err := s.credential.current(request.Context())
	if err != nil {
		return nil, err
	}
	address, renewed := request.URL, false
	for redirects := 0; ; {
		reply, err := s.send(request, address, headers, body())
		if err != nil {
			return nil, err
		}
		elsewhere := s.redirect(reply)
		switch {
		case whole && elsewhere != nil && redirects < mostRedirects:
			address = elsewhere
			redirects++
		case whole && s.refuses(reply) && !renewed:
			fresh, err := s.credential.replace(request.Context(), headers)
			if err != nil {
				reply.Body.Close()
				return nil, err
			}
			if maps.Equal(fresh, headers) {
				return s.finish(reply)
			}
			headers, renewed = fresh, true
		default:
			return s.finish(reply)
		}
		reply.Body.Close()
	}
}

// keepBody returns a function that gives the request's body, and whether it can do so more than once.
func keepBody(request *http.Request) (body func() io.ReadCloser, whole bool, err error) {
	if request.Body == nil {
		return func() io.ReadCloser { return nil }, true, nil
	}
	kept, err := io.ReadAll(io.LimitReader(request.Body, largestResent))
	whole = len(kept) < largestResent
	return func() io.ReadCloser {
		if whole {
			return io.NopCloser(bytes.NewReader(kept))
		}
		return io.NopCloser(io.MultiReader(bytes.NewReader(kept), request.Body))
	}, whole, err
}

func (s *resender) send(
	request *http.Request, address *url.URL, headers map[string]string, body io.ReadCloser,
) (*http.Response, error) {
	attempt := request.Clone(request.Context())
	attempt.URL, attempt.Body = address, body
	for name, value := range headers {
		attempt.Header.Set(name, value)
	}
	return s.next.RoundTrip(attempt)
}

// redirect returns where the request may be sent instead, if anywhere. A model's route is
// never redirected, since its key is lent for some paths only.
func (s *resender) redirect(reply *http.Response) *url.URL {
	elsewhere, err := reply.Location()
	if err != nil || reply.StatusCode/100 != 3 || s.route.Server == "" || !sameOrigin(s.route, elsewhere) {
		return nil
	}
	return elsewhere
}

func sameOrigin(route *policy.CheckedRoute, address *url.URL) bool {
	target, err := policy.TargetOf(address)
	return err == nil && target == route.Target && address.Scheme == route.URL.Scheme
}

// refuses reports whether a new credential might help. Bedrock answers an expired key with 403.
func (s *resender) refuses(reply *http.Response) bool {
	return reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden && s.route.Server == ""
}

// finish keeps an MCP server's challenge from the harness, which would try to log in at the gateway.
func (s *resender) finish(reply *http.Response) (*http.Response, error) {
	lacksScope := strings.Contains(reply.Header.Get("Www-Authenticate"), "insufficient_scope")
	if s.route.Server == "" || reply.StatusCode != http.StatusUnauthorized && !lacksScope {
		return reply, nil
	}
	reply.Body.Close()
	if s.route.Login == "" {
		return nil, &credentialError{fmt.Sprintf(
			"the server %s refuses its headers; the user can correct them with: git omh config edit mcp", s.route.Server)}
	}
	return nil, &credentialError{fmt.Sprintf("the server %s needs a login; the user can give it one with: %s",
		s.route.Server, notice.Command("git", "omh", "auth", "mcp", s.route.Server))}
}

// A serverLogin is read for each request, so a login or a logout counts at once in every session.
type serverLogin struct{ token tokenSource }

// A tokenSource returns an access token other than the refused one, or grant.ErrNone.
type tokenSource func(ctx context.Context, refused string) (string, error)

func (g *gateway) tokensFor(now *regime, login string) tokenSource {
	if now.pushed.Relayed && login != "" {
		return g.host.tokens(login)
	}
	return func(ctx context.Context, refused string) (string, error) {
		if login == "" {
			return "", grant.ErrNone
		}
		return grant.Dir(login).AccessToken(ctx, now.upstreams, refused)
	}
}

func (l serverLogin) current(ctx context.Context) (map[string]string, error) {
	return l.replace(ctx, nil)
}

func (l serverLogin) replace(ctx context.Context, refused map[string]string) (map[string]string, error) {
	token, err := l.token(ctx, strings.TrimPrefix(refused["Authorization"], "Bearer "))
	if errors.Is(err, grant.ErrNone) {
		return refused, nil
	}
	return map[string]string{"Authorization": "Bearer " + token}, err
}
