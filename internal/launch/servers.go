package launch

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// servers is where each MCP server runs, so that no secret of theirs is in the agent's container.
type servers struct {
	// forHarness is each server as the harness is told of it.
	forHarness []compose.Server
	// routes carry the remote servers' headers.
	routes []policy.Route
	// numbered are the same routes, named by their place in the list, as an older omh staged them.
	numbered []policy.Route
	// apart are the local servers that are given secrets. Name is that of the container.
	apart []compose.Server
	// withheld names the secrets that both kinds keep from the agent.
	withheld []string
	notices  []notice.Notice
}

func (l *Launcher) placeServers(selected []compose.Server) servers {
	var placed servers
	for i, written := range selected {
		server, secret, unset := l.expandServer(written)
		id := serverID(server.Name)
		route := policy.Route{Name: id, Upstream: server.URL, Headers: server.Headers}
		switch {
		case unset != nil:
			placed.drop(server.Name, "it needs "+strings.Join(unset, " and ")+" from your environment",
				"export "+unset[0]+"=…")
		case server.URL != "" && l.Settings.Network == settings.NetworkNone:
			placed.drop(server.Name, `network is "none"`, "git omh repo set network allowlist")
		case server.URL != "" && (policy.Policy{Network: policy.None, Routes: []policy.Route{route}}).Validate() != nil:
			placed.drop(server.Name, "its url or one of its headers is not valid", "git omh config edit mcp")
		case server.URL != "":
			placed.routes = append(placed.routes, route)
			route.Name = fmt.Sprintf("mcp%d-%.30s", i, strings.Map(plainRune, server.Name))
			placed.numbered = append(placed.numbered, route)
			if secret || len(server.Headers) > 0 {
				placed.withheld = append(placed.withheld, "the credentials of the server "+server.Name)
			}
			placed.forHarness = append(placed.forHarness, compose.Server{Name: server.Name, URL: policy.RouteURL(id)})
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

// addNumberedRoutes is for a pod that keeps a profile which an older omh may have staged.
func (s *servers) addNumberedRoutes() { s.routes = slices.Concat(s.routes, s.numbered) }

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

// expandServer fills in ${NAME} and ${NAME:-default}. Whatever comes from the user's environment counts as a secret.
func (l *Launcher) expandServer(server compose.Server) (expanded compose.Server, secret bool, unset []string) {
	if server.Own {
		return server, false, nil
	}
	reference := compose.Reference()
	expand := func(name, text string) string {
		secret = secret || redact.LooksSecret(name, text)
		return reference.ReplaceAllStringFunc(text, func(match string) string {
			parts := reference.FindStringSubmatch(match)
			if value := l.Getenv(parts[1]); value != "" {
				secret = true
				return value
			} else if parts[2] == "" && !slices.Contains(unset, parts[1]) {
				unset = append(unset, parts[1])
			}
			return strings.TrimPrefix(parts[2], ":-")
		})
	}
	server.Command = expand("", server.Command)
	server.URL = expand("", server.URL)
	server.Args = slices.Clone(server.Args)
	for i, arg := range server.Args {
		flag := ""
		if i > 0 && strings.HasPrefix(server.Args[i-1], "--") {
			flag = server.Args[i-1]
		}
		server.Args[i] = expand(strings.TrimLeft(flag, "-"), arg)
	}
	server.Env, server.Headers = maps.Clone(server.Env), maps.Clone(server.Headers)
	for _, values := range []map[string]string{server.Env, server.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			values[name] = expand(name, values[name])
		}
	}
	return server, secret, unset
}
