package launch

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/launch/login/oauth"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/session"
)

// probePatience is the longest that a slow server holds up a launch. The gateway tells the agent the same later.
const probePatience = 1500 * time.Millisecond

// ThroughGateway returns a transport that reaches a session's routes as its agent does.
func ThroughGateway(s *session.Session) *http.Transport {
	port := int(netip.MustParseAddrPort(policy.Address).Port())
	return &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return s.Supervisor().DialPort(ctx, port)
	}}
}

// probeServers names each remote server that turns the gateway away, since a harness only says that it failed.
func probeServers(ctx context.Context, s *session.Session, routes []policy.Route) []notice.Notice {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	transport := ThroughGateway(s)
	defer transport.CloseIdleConnections()
	found := make([][]notice.Notice, len(routes))
	var probes sync.WaitGroup
	for i, route := range routes {
		probes.Go(func() { found[i] = probe(ctx, transport, route) })
	}
	probes.Wait()
	return slices.Concat(found...)
}

func probe(ctx context.Context, transport http.RoundTripper, route policy.Route) []notice.Notice {
	request, err := oauth.Probe(ctx, policy.RouteURL(route.Name), route.SSE)
	if err != nil {
		return nil
	}
	reply, err := transport.RoundTrip(request)
	if err != nil {
		return nil
	}
	defer reply.Body.Close()
	refused := reply.Header.Get(policy.RefusedHeader) != ""
	switch {
	case refused && route.Login != "":
		return []notice.Notice{notice.New("server-login", "the server %s needs a login", route.Server).
			Hinting("%s, which counts at once in running sessions", notice.Command("git", "omh", "auth", "mcp", route.Server))}
	case refused:
		return []notice.Notice{notice.New("server-refuses", "the server %s refuses its headers", route.Server).
			Hinting("correct them with git omh config edit mcp; or remove Authorization there, and run %s",
				notice.Command("git", "omh", "auth", "mcp", route.Server))}
	case reply.StatusCode == http.StatusMethodNotAllowed && !route.SSE:
		return []notice.Notice{notice.New("server-refuses", "the server %s takes no messages at its url", route.Server).
			Hinting(`if it is an SSE server, give it "type": "sse" with git omh config edit mcp`)}
	}
	return nil
}
