// Package oauth logs the user in to a remote MCP server, on the host: it finds the
// server's login service, registers omh there, and trades a code for a token with PKCE.
package oauth

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/grant"
)

// ping is a message that any MCP server can be sent, and that starts nothing there.
const ping = `{"jsonrpc":"2.0","id":0,"method":"ping"}`

const requestTimeout = 30 * time.Second

// A Flow is one login.
type Flow struct {
	// Server has its variables filled in.
	Server compose.Server
	// Visit sends the user to an address.
	Visit func(address string)
	// Pasted gives the addresses at which a browser on another machine has ended up. It may be nil.
	Pasted <-chan string
}

// Run waits until the user has logged in.
func (f Flow) Run(ctx context.Context) (grant.Grant, error) {
	g, err := f.authorize(ctx)
	if err == nil || ctx.Err() != nil || notice.HintOf(err) != "" {
		return g, err
	}
	hint := "nothing has changed; check the server's url with git omh config mcp, and try again"
	if strings.Contains(err.Error(), "regist") { // the SDK has no type for this
		hint = `if it registers no client by itself, register one with it, and add "oauth": ` +
			`{"clientId": "…", "callbackPort": 8123} to the server with git omh config edit mcp`
	}
	return g, notice.Errorf("can't log in to the server %s: %w", f.Server.Name, err).Hinting("%s", hint)
}

func (f Flow) authorize(ctx context.Context) (grant.Grant, error) {
	var g grant.Grant
	callback, err := listen(f.Server.OAuth.CallbackPort)
	if err != nil {
		return g, err
	}
	defer callback.close()

	config := f.client(callback.address)
	config.AuthorizationCodeFetcher = func(
		ctx context.Context, args *auth.AuthorizationArgs,
	) (*auth.AuthorizationResult, error) {
		address, err := url.Parse(args.URL)
		if err != nil || address.Scheme != "https" && address.Scheme != "http" {
			return nil, errors.New("its login page is not at a web address")
		}
		g.Resource = address.Query().Get("resource")
		f.Visit(args.URL)
		return callback.await(ctx, address.Query().Get("state"), f.Pasted)
	}
	config.NewTokenSource = func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
		g.TokenURL, g.AuthStyle = c.Endpoint.TokenURL, c.Endpoint.AuthStyle
		g.ClientID, g.ClientSecret, g.Token = c.ClientID, c.ClientSecret, *token
		return oauth2.StaticTokenSource(token), nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(config)
	if err != nil {
		return g, err
	}
	request, challenge, err := f.challenge(ctx)
	if err != nil {
		return g, err
	}
	defer challenge.Body.Close()
	err = handler.Authorize(ctx, request, challenge)
	return g, err
}

// client says who omh is to the login service.
func (f Flow) client(redirect string) *auth.AuthorizationCodeHandlerConfig {
	config := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL:           redirect,
		RequestRefreshToken:   true,
		AcceptUnadvertisedIss: true, // it must still be the right one
		Client:                &http.Client{Timeout: requestTimeout},
	}
	own := f.Server.OAuth
	if own.ClientID == "" {
		config.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{
				ClientName:              "git omh",
				RedirectURIs:            []string{redirect},
				GrantTypes:              []string{"authorization_code", "refresh_token"},
				ResponseTypes:           []string{"code"},
				TokenEndpointAuthMethod: "none",
			},
		}
		return config
	}
	config.PreregisteredClient = &oauthex.ClientCredentials{ClientID: own.ClientID}
	if own.ClientSecret != "" {
		config.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: own.ClientSecret}
	}
	return config
}

// challenge asks the server without a token, for the header that names its login service. One that
// answers all the same may want a login for some tools, and is then looked up at the well-known paths.
func (f Flow) challenge(ctx context.Context) (*http.Request, *http.Response, error) {
	request, err := Probe(ctx, f.Server.URL, f.Server.IsSSE())
	if err != nil {
		return nil, nil, errors.New("its url is not valid")
	}
	for name, value := range f.Server.Headers {
		request.Header.Set(name, value)
	}
	client := &http.Client{Timeout: requestTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Scheme != request.URL.Scheme || next.URL.Host != request.URL.Host || len(via) > 5 {
			return fmt.Errorf("it redirects to %.80q; set the address that answers", next.URL.Host)
		}
		return nil
	}}
	reply, err := client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, nil, failure.Err // without the address, which may hold a key
	}
	reply.Body.Close()
	return request, &http.Response{StatusCode: http.StatusUnauthorized, Header: reply.Header, Body: http.NoBody}, nil
}

// Probe makes the least request to which a server that wants a login says so.
func Probe(ctx context.Context, address string, sse bool) (*http.Request, error) {
	method, body := http.MethodPost, ping
	if sse {
		method, body = http.MethodGet, ""
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	return request, nil
}
