package login

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/grant"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// Servers are the logins of a user's MCP servers.
type Servers struct{ Home home.Home }

// root has a name that no harness can have.
func (s Servers) root() string { return s.Home.State("logins", ".mcp") }

// Dir is where an expanded server's login is kept. It depends on the address
// too, so a server that is pointed elsewhere doesn't take its login along.
func (s Servers) Dir(server compose.Server) grant.Dir {
	digest := sha256.Sum256([]byte(server.URL))
	return grant.Dir(filepath.Join(s.root(), url.PathEscape(server.Name), fmt.Sprintf("%x", digest[:16])))
}

// TakesLogin reports whether the server is remote, and has no credentials that a login would replace.
func TakesLogin(server compose.Server) bool {
	for name := range server.Headers {
		if strings.EqualFold(name, "Authorization") {
			return false
		}
	}
	return server.URL != ""
}

// Names lists the servers that have a login.
func (s Servers) Names() []string {
	var names []string
	entries, _ := os.ReadDir(s.root()) // there is no folder before the first launch or login
	for _, entry := range entries {
		name, err := url.PathUnescape(entry.Name())
		if err == nil && s.grants(name) != nil {
			names = append(names, name)
		}
	}
	return names
}

// grants lists a server's logins, at every address that it has had.
func (s Servers) grants(name string) []grant.Dir {
	var grants []grant.Dir
	parent := filepath.Join(s.root(), url.PathEscape(name))
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if dir := grant.Dir(filepath.Join(parent, entry.Name())); dir.Exists() {
			grants = append(grants, dir)
		}
	}
	return grants
}

// Remove forgets a server's login, also in the sessions that are running.
func (s Servers) Remove(ctx context.Context, name string) error {
	grants := s.grants(name)
	if grants == nil {
		return notice.Errorf("the server %s has no login", name).Hinting("git omh auth lists them")
	}
	var err error
	for _, dir := range grants {
		err = errors.Join(err, dir.Remove(ctx))
	}
	return err
}
