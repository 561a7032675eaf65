package launch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/grant"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

const loginsInGateway = "/run/omh/logins"

// servers is where each MCP server runs, so that no secret of theirs is in the agent's container.
type servers struct {
	// forHarness is each server as the harness is told of it.
	forHarness []compose.Server
	// routes carry the remote servers' headers.
	routes []policy.Route
	// numbered are the same routes, named by their place in the list, as an older omh staged them.
	// also holds them once they are to be served.
	numbered, also []policy.Route
	// mounts give the gateway, and no other container, the remote servers' logins.
	mounts []pod.Mount
	// apart are the local servers that are given secrets. Name is that of the container.
	apart []compose.Server
	// withheld names the secrets that both kinds keep from the agent.
	withheld []string
	notices  []notice.Notice
}

func (l *Launcher) placeServers(selected []compose.Server) servers {
	var placed servers
	for i, written := range selected {
		expansion := login.Expansion{Getenv: l.Getenv}
		server := expansion.Server(written)
		secret, unset := expansion.Secret, expansion.Unset
		id := serverID(server.Name)
		route := policy.Route{Name: id, Upstream: server.URL, Headers: server.Headers}
		route.Server, route.SSE = server.Name, server.IsSSE()
		switch {
		case unset != nil:
			placed.drop(server.Name, "it needs "+strings.Join(unset, " and ")+" from your environment",
				"export "+strings.Join(unset, "=… ")+"=…")
		case server.URL != "" && l.Settings.Network == settings.NetworkNone:
			placed.drop(server.Name, `network is "none"`, "git omh repo set network allowlist")
		case server.URL != "" && (policy.Policy{Network: policy.None, Routes: []policy.Route{route}}).Validate() != nil:
			placed.drop(server.Name, "its url or one of its headers is not valid", "git omh config edit mcp")
		case server.URL != "":
			placed.addRemote(server, route, secret, l.serverLogins().Dir(server))
			route.Name = fmt.Sprintf("mcp%d-%.30s", i, strings.Map(plainRune, server.Name))
			placed.numbered = append(placed.numbered, route)
		case secret:
			placed.forHarness = append(placed.forHarness, compose.Server{
				Name:    server.Name,
				Command: paths.Omh,
				Args:    []string{"guest", "mcpbridge", "connect", serverSocket(id)},
			})
			placed.withheld = append(placed.withheld, "the secrets of the server "+server.Name)
			server.Name = id
			placed.apart = append(placed.apart, server)
		default:
			placed.forHarness = append(placed.forHarness, server)
		}
	}
	return placed
}

// addRemote tells the harness of a route in the server's place. The login's folder is mounted even
// while it is empty, so that a login made later counts in the running pod.
func (s *servers) addRemote(server compose.Server, route policy.Route, secret bool, dir grant.Dir) {
	if login.TakesLogin(server) {
		route.Login = path.Join(loginsInGateway, route.Name)
		s.mounts = append(s.mounts, pod.Mount{Source: string(dir), Target: route.Login})
	}
	if secret || len(server.Headers) > 0 || dir.Exists() {
		s.withheld = append(s.withheld, "the credentials of the server "+server.Name)
	}
	told := compose.Server{Name: server.Name, URL: policy.RouteURL(route.Name)}
	if route.SSE {
		// Not every harness speaks it, and all of them can start a program.
		told = compose.Server{Name: told.Name, Command: paths.Omh, Args: []string{"guest", "mcpbridge", "sse", told.URL}}
	}
	s.routes, s.forHarness = append(s.routes, route), append(s.forHarness, told)
}

func (l *Launcher) serverLogins() login.Servers {
	return login.Servers{Home: cmp.Or(l.LoginHome, l.Home)}
}

// addNumberedRoutes is for a pod that keeps a profile which an older omh may have staged.
func (s *servers) addNumberedRoutes() { s.also = s.numbered }

// serverID names a server's route or container. It depends on the server's name alone, and
// has a digest of that name unless it spells it in full.
func serverID(name string) string {
	plain := fmt.Sprintf("%.30s", strings.Map(plainRune, name))
	if plain == name {
		return "mcp-" + plain
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("mcp-%s.%x", plain, digest[:4])
}

func serverSocket(id string) string { return path.Join(paths.Servers, id, "mcp.sock") }

func plainRune(r rune) rune {
	if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
		return r
	}
	return '-'
}

func (s *servers) drop(name, reason, hint string) {
	s.notices = append(s.notices, notice.New("dropped", "the server %s is left out: %s", name, reason).
		Hinting("%s", hint))
}
