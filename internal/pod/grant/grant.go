// Package grant keeps the OAuth login of one MCP server. The host makes it, and the
// gateways of all sessions share it, so that a refresh in one logs no other out.
package grant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

const (
	version        = 1
	refreshTimeout = 30 * time.Second
)

// ErrNone means that the user has not logged in, or has to again.
var ErrNone = errors.New("there is no login")

// A Grant is a token, with what it takes to refresh it.
type Grant struct {
	Version int `json:"version"`
	// Resource is the server as its login service knows it.
	Resource     string           `json:"resource"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	Token        oauth2.Token     `json:"token"`
}

// A Dir is the folder of one server's grant.
type Dir string

func (d Dir) file() string { return filepath.Join(string(d), "grant.json") }

// Exists reports whether the user has logged in.
func (d Dir) Exists() bool {
	_, err := os.Stat(d.file())
	return err == nil
}

func (d Dir) read() (Grant, error) {
	var g Grant
	content, err := os.ReadFile(d.file())
	if errors.Is(err, fs.ErrNotExist) {
		return g, ErrNone
	}
	if err != nil {
		return g, err
	}
	if json.Unmarshal(content, &g) != nil || g.Version != version {
		return g, fmt.Errorf("%w that this omh can read", ErrNone)
	}
	return g, nil
}

// Save keeps a grant in place of the last.
func (d Dir) Save(ctx context.Context, g Grant) error {
	g.Version = version
	return d.locked(ctx, func() error { return atomicfile.WriteJSON(d.file(), g, 0o600) })
}

// Remove forgets the grant. The folder stays, since running gateways have it mounted.
func (d Dir) Remove(ctx context.Context) error {
	return d.locked(ctx, func() error { return os.Remove(d.file()) })
}

func (d Dir) locked(ctx context.Context, do func() error) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	unlock, err := atomicfile.Lock(ctx, filepath.Join(string(d), "lock"))
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}

// AccessToken returns a token that has not expired and is not the refused one, refreshing the grant if it must.
func (d Dir) AccessToken(ctx context.Context, via http.RoundTripper, refused string) (string, error) {
	g, err := d.read()
	if err != nil || g.serves(refused) {
		return g.Token.AccessToken, err
	}
	err = d.locked(ctx, func() error {
		// Another session may have refreshed it meanwhile, and a refresh token often works only once.
		g, err = d.read()
		if err != nil || g.serves(refused) {
			return err
		}
		if err := g.refresh(ctx, via); err != nil {
			return err
		}
		return atomicfile.WriteJSON(d.file(), g, 0o600)
	})
	return g.Token.AccessToken, err
}

func (g *Grant) serves(refused string) bool { return g.Token.Valid() && g.Token.AccessToken != refused }

func (g *Grant) refresh(ctx context.Context, via http.RoundTripper) error {
	if g.Token.RefreshToken == "" {
		return ErrNone
	}
	// Giving up halfway would spend the old token and lose the new one.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshTimeout)
	defer cancel()
	client := &http.Client{
		Transport:     via,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	// oauth2's own refresh can't name the resource, which MCP requires.
	request := clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: g.ClientSecret, TokenURL: g.TokenURL, AuthStyle: g.AuthStyle,
		EndpointParams: url.Values{
			"grant_type": {"refresh_token"}, "refresh_token": {g.Token.RefreshToken}, "resource": {g.Resource},
		},
	}
	token, err := request.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// Its body is left out, since the agent reads this error and a service may echo the token.
		status := refusal.Response.StatusCode
		if status == http.StatusBadRequest || status == http.StatusUnauthorized || refusal.ErrorCode == "invalid_grant" {
			return ErrNone
		}
		return fmt.Errorf("its login service answered a refresh with status %d", status)
	}
	if err != nil {
		return fmt.Errorf("refresh its login: %w", err)
	}
	g.Token = *token
	return nil
}
