package gateway

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// A cluster is what a gateway can learn of the Kubernetes cluster that it runs in. Elsewhere it is zero.
type cluster struct {
	// controls are the API server's addresses and the node's, which no setting opens.
	controls []netip.Addr
	// ranges hold the pods and the services. Some clusters take them from public space, and they count as private.
	ranges []netip.Prefix
	// domains are the API server's name, and those under which the cluster's DNS lists its services.
	domains []string
}

func findCluster(ctx context.Context, getenv func(string) string, world outside) cluster {
	node, err := netip.ParseAddr(getenv(wire.ClusterNodeVariable))
	if err != nil {
		return cluster{}
	}
	c := cluster{controls: []netip.Addr{node}, domains: []string{"svc", "cluster.local"}}
	if service, err := netip.ParseAddr(getenv("KUBERNETES_SERVICE_HOST")); err == nil {
		c.controls = append(c.controls, service)
		c.ranges = append(c.ranges, serviceRange(service))
	}
	for _, own := range world.own {
		c.ranges = append(c.ranges, podRange(own))
	}
	api := strings.ToLower(getenv(wire.ClusterAPIVariable))
	var found []netip.Addr
	if addr, err := netip.ParseAddr(api); err == nil {
		found = append(found, addr)
	} else if api != "" && api != "localhost" {
		c.domains = append(c.domains, api)
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		found, _ = world.lookup(ctx, "ip", api) // the name may be known only on the user's network
	}
	for _, addr := range found {
		if !addr.IsLoopback() { // that is the user's end of a tunnel
			c.controls = append(c.controls, addr.Unmap())
		}
	}
	return c
}

// serviceRange returns the widest range that the services can have. The API server's is the first address in it.
func serviceRange(api netip.Addr) netip.Prefix {
	const widest = 20 // bits of host address
	start := api.Prev()
	for bits := api.BitLen() - widest; bits < api.BitLen(); bits++ {
		if prefix := netip.PrefixFrom(start, bits); prefix.Masked() == prefix {
			return prefix
		}
	}
	return netip.PrefixFrom(api, api.BitLen())
}

// podRange is a guess at the usual size, since only a cluster's administrator may read the real one.
func podRange(own netip.Addr) netip.Prefix {
	if own.Is4() {
		return netip.PrefixFrom(own, 16).Masked()
	}
	return netip.PrefixFrom(own, 56).Masked()
}

func (c cluster) admitName(t policy.Target) error {
	for _, domain := range c.domains {
		if strings.HasSuffix("."+t.Host, "."+domain) {
			return clusterRefusal(t)
		}
	}
	return nil
}

func clusterRefusal(t policy.Target) error {
	return &policy.Refusal{
		Cause:  fmt.Sprintf("%s belongs to the cluster that the agent runs in", t.Pattern()),
		Remedy: "no setting allows that",
	}
}

// An addressCheck judges one address of a target, given those that are the gateway's own.
type addressCheck func(t policy.Target, addr netip.Addr, own []netip.Addr) error

// guard adds the cluster's addresses to what a check refuses.
func (c cluster) guard(check addressCheck) addressCheck {
	return func(t policy.Target, addr netip.Addr, own []netip.Addr) error {
		if slices.Contains(c.controls, addr) {
			return clusterRefusal(t)
		}
		if slices.ContainsFunc(c.ranges, func(r netip.Prefix) bool { return r.Contains(addr) }) {
			own = []netip.Addr{addr}
		}
		return check(t, addr, own)
	}
}
