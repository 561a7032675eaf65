package launch

import (
	"context"
	"net"
	"slices"

	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// forwards are the services on the host that the agent may reach. With no network there are none.
func (l *Launcher) forwards() []settings.Forward {
	if l.Settings.Network == settings.NetworkNone {
		return nil
	}
	forwards := make([]settings.Forward, len(l.Settings.ForwardPorts))
	for i, word := range l.Settings.ForwardPorts {
		forwards[i], _ = settings.ParseForward(word) // checked when the settings were read
	}
	return forwards
}

// bridges are the forwards, and any registry's mirror on the host's loopback, which no tool would ask a proxy for.
func (l *Launcher) bridges(m machine) []settings.Forward {
	bridges := l.forwards()
	for _, registry := range m.registries.Reached() {
		host, port, _ := net.SplitHostPort(registry)
		taken := slices.ContainsFunc(bridges, func(f settings.Forward) bool { return f.PodPort == port })
		if (host == "localhost" || host == "127.0.0.1") && !taken && l.Settings.Network != settings.NetworkNone {
			bridges = append(bridges, settings.Forward{PodPort: port, Target: registry})
		}
	}
	return bridges
}

// pushPolicy hands the gateway its rules and the secrets, which are on no disk and in no container's configuration.
func (l *Launcher) pushPolicy(ctx context.Context, s *session.Session, preview *Preview, m machine) error {
	next := l.networkPolicy(preview.models.hosts, m)
	next.Limits = l.limits(s)
	next.Routes = slices.Concat(preview.models.routes, preview.servers.routes, preview.servers.also, l.forgeRoutes(ctx))
	if err := s.Gateway().Push(ctx, next); err != nil {
		return err
	}
	if err := l.relay(ctx, s, next, preview.servers, m); err != nil {
		return err
	}
	return l.posture(s, preview.models, preview.servers, m.registries.Reached()).keep(s)
}

// networkPolicy is a policy with no routes. A login must reach its hosts whatever the network setting.
func (l *Launcher) networkPolicy(loginHosts []string, m machine) policy.Policy {
	next := policy.Policy{
		Network:      policy.Network(l.Settings.Network),
		AllowHosts:   l.Settings.AllowHosts,
		TrustedHosts: m.registries.Hosts,
		Registries:   m.registries.Read,
		Authority:    m.authority,
		AddTools:     l.Profile.Has("toolbox"),
		Forwards:     slices.Clone(loginHosts),
		Relayed:      l.engine().Copies() != nil,
		Distant:      loginHosts,
		Proxy:        policy.ProxyFrom(l.Getenv),
	}
	for _, forward := range l.forwards() {
		next.Forwards = append(next.Forwards, forward.Target)
	}
	return next
}

// GatewayLog is the file in which the session's gateway records hosts and usage.
func GatewayLog(s *session.Session) string { return s.StatePath("log", gatewayLogName) }

const gatewayLogName = "gateway.jsonl"
