// Package locked is a stand-in for an MCP server that needs a login, with its login service.
// The service approves whoever asks, and each of its codes and refresh tokens works once.
package locked

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
)

// TokenPrefix starts each of its tokens.
const TokenPrefix = "locked-token-"

// A Server serves on loopback.
type Server struct {
	// URL is the MCP server's. It redirects to the same with a slash, as many do.
	URL string

	http *httptest.Server
	mu   sync.Mutex
	// redirects are the registered clients' callbacks, and challenges those of the codes not yet used.
	redirects, challenges map[string]string
	access, refresh       string
	issued, refused       int
}

// Start puts mcp behind a login, until Close.
func Start(mcp http.Handler) *Server {
	mux := http.NewServeMux()
	s := &Server{http: httptest.NewServer(mux), redirects: map[string]string{}, challenges: map[string]string{}}
	origin := s.http.URL
	s.URL = origin + "/mcp"
	mux.HandleFunc("/mcp/", func(w http.ResponseWriter, r *http.Request) {
		if !s.admits(r) {
			w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", origin+"/about"))
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mcp.ServeHTTP(w, r)
	})
	mux.Handle("/mcp", http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect))
	mux.Handle("/about", auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
		Resource: s.URL, AuthorizationServers: []string{origin},
	}))
	mux.HandleFunc("/.well-known/oauth-authorization-server", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, oauthex.AuthServerMeta{
			Issuer: origin, AuthorizationEndpoint: origin + "/ask", TokenEndpoint: origin + "/trade",
			RegistrationEndpoint: origin + "/enrol", CodeChallengeMethodsSupported: []string{"S256"},
		})
	})
	mux.HandleFunc("POST /enrol", s.register)
	mux.HandleFunc("GET /ask", s.authorize)
	mux.HandleFunc("POST /trade", s.trade)
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Expire makes the access token worthless before its time.
func (s *Server) Expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.access = ""
}

// Trades counts the requests for a token that were granted, and those that were not.
func (s *Server) Trades() (issued, refused int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.issued, s.refused
}

func (s *Server) admits(r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.access != "" && r.Header.Get("Authorization") == "Bearer "+s.access
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	var asked oauthex.ClientRegistrationMetadata
	if json.NewDecoder(r.Body).Decode(&asked) != nil || len(asked.RedirectURIs) != 1 {
		answer(w, http.StatusBadRequest, map[string]string{"error": "invalid_client_metadata"})
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	client := rand.Text()
	s.redirects[client] = asked.RedirectURIs[0]
	registered := &oauthex.ClientRegistrationResponse{ClientRegistrationMetadata: asked, ClientID: client}
	answer(w, http.StatusCreated, registered)
}

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	redirect := s.redirects[r.FormValue("client_id")]
	if redirect == "" || redirect != r.FormValue("redirect_uri") || r.FormValue("code_challenge_method") != "S256" {
		http.Error(w, "an unknown client, or no PKCE", http.StatusBadRequest)
		return
	}
	code := rand.Text()
	s.challenges[code] = r.FormValue("code_challenge")
	query := url.Values{"code": {code}, "state": {r.FormValue("state")}}
	http.Redirect(w, r, redirect+"?"+query.Encode(), http.StatusFound)
}

func (s *Server) trade(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	valid := s.challenges[r.FormValue("code")] == oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))
	delete(s.challenges, r.FormValue("code"))
	if r.FormValue("grant_type") == "refresh_token" {
		valid = s.refresh != "" && r.FormValue("refresh_token") == s.refresh
	}
	if !valid || r.FormValue("resource") != s.URL || s.redirects[r.FormValue("client_id")] == "" {
		s.refused++
		answer(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	s.issued++
	s.access, s.refresh = TokenPrefix+rand.Text(), TokenPrefix+rand.Text()
	token := oauth2.Token{AccessToken: s.access, RefreshToken: s.refresh, TokenType: "Bearer", ExpiresIn: 3600}
	answer(w, http.StatusOK, token)
}

func answer(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // a client that hung up wants no answer
}

// Browse does what a user's browser does with a login's address. It returns at once,
// and a failure shows as a login that never ends.
func Browse(address string) {
	go func() {
		if reply, err := http.Get(address); err == nil {
			reply.Body.Close()
		}
	}()
}
