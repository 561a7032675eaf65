package gateway

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

// A passage is a target that the rules admit, and the way to it.
type passage struct {
	target policy.Target
	// addresses are the ones that were checked. The name is not looked up
	// again, since its owner could give another answer.
	addresses []netip.Addr
	// proxy is the company's proxy, if the way leads through it.
	proxy *url.URL
	// relayed says that the host looks the target up, and dials it.
	relayed bool
}

// passageKey carries a passage from a request's handler to the transport.
type passageKey struct{}

func (g *gateway) admit(ctx context.Context, r *policy.Rules, t policy.Target) (*passage, error) {
	if err := r.AdmitName(t); err != nil {
		return nil, err
	}
	return g.findWay(ctx, r, t, r.AdmitAddress)
}

// findWay looks a target up, and keeps the addresses that admitAddress passes.
func (g *gateway) findWay(
	ctx context.Context, r *policy.Rules, t policy.Target, admitAddress addressCheck,
) (*passage, error) {
	if err := g.cluster.admitName(t); err != nil {
		return nil, err
	}
	admitAddress = g.cluster.guard(admitAddress)
	way, wait := &passage{target: t}, dialTimeout
	forwarded := slices.Contains(r.Forwards, t)
	if !forwarded || slices.Contains(r.Distant, t) {
		way.proxy, _ = r.ProxyFor(&url.URL{Scheme: "https", Host: t.String()}) // it fails only under CGI
	} else if g.isRelayed() {
		return &passage{target: t, relayed: true}, nil
	}
	way.relayed = t.IsLoopback() && g.isRelayed()
	if way.proxy != nil && forwarded {
		return way, nil // it is allowed wherever it leads, so there is no address to check
	}
	if way.proxy != nil {
		wait = 2 * time.Second
	}
	found, err := g.resolve(ctx, t, wait)
	if err != nil && way.proxy != nil {
		return way, nil // behind a company's proxy, often only the proxy can look up outside names
	}
	if err != nil {
		return nil, fmt.Errorf("can't look up %s: %w", t.Host, err)
	}
	var refused error
	for _, addr := range found {
		addr = addr.Unmap().WithZone("")
		if err := admitAddress(t, addr, g.own); err != nil {
			refused = err
		} else {
			way.addresses = append(way.addresses, addr)
		}
	}
	// A proxy picks among the addresses by itself, so all of them must pass.
	if refused != nil && (len(way.addresses) == 0 || way.proxy != nil) {
		return nil, refused
	}
	return way, nil
}

func (g *gateway) resolve(ctx context.Context, t policy.Target, wait time.Duration) ([]netip.Addr, error) {
	if addr := t.Address(); addr.IsValid() {
		return []netip.Addr{addr}, nil
	}
	if t.Host == "localhost" {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return g.lookup(ctx, "ip", t.Host)
}

// stillAdmits asks later rules about a passage that is already open.
func (g *gateway) stillAdmits(way *passage) func(*policy.Rules) bool {
	return func(r *policy.Rules) bool {
		admitAddress := g.cluster.guard(r.AdmitAddress)
		refused := func(addr netip.Addr) bool { return admitAddress(way.target, addr, g.own) != nil }
		return r.AdmitName(way.target) == nil && !slices.ContainsFunc(way.addresses, refused)
	}
}

// ownAddresses lists this machine's addresses. Even a public one leads to its
// services from inside the firewall.
func ownAddresses() []netip.Addr {
	assigned, _ := net.InterfaceAddrs() // with no list, isPublic still guards the usual ranges
	var own []netip.Addr
	for _, each := range assigned {
		if prefix, err := netip.ParsePrefix(each.String()); err == nil {
			own = append(own, prefix.Addr())
		}
	}
	return own
}
