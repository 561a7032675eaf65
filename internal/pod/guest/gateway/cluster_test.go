package gateway

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// The cluster here has public addresses, as some do, so nothing but the cluster's own guard refuses them.
func TestTheClustersOwnAddressesAreRefused(t *testing.T) {
	env := map[string]string{
		wire.ClusterNodeVariable: "192.0.2.7", wire.ClusterAPIVariable: "API.cloud.test",
		"KUBERNETES_SERVICE_HOST": "198.51.96.1",
	}
	open := policy.Policy{Network: policy.Open}
	everything := policy.Policy{AllowHosts: []string{"0.0.0.0/0:*"}, TrustedHosts: []string{"alias.test"}}
	for _, c := range []struct {
		pushed  policy.Policy
		target  string
		dialled bool
	}{
		{open, "away.test:443", true},
		{open, "192.0.2.7:10250", false},
		{open, "api.cloud.test:443", false},
		{open, "192.0.2.8:443", false},
		{open, "alias.test:443", false},
		{open, "198.51.96.1:443", false},
		{open, "db.shop:5432", false},
		{open, "198.51.128.1:443", true},
		{open, "203.0.113.5:8080", false},
		{open, "db.shop.svc:5432", false},
		{open, "db.shop.svc.cluster.local.:5432", false},
		{everything, "198.51.100.9:5432", true},
		{everything, "198.51.96.1:443", false},
		{everything, "192.0.2.7:10250", false},
		{everything, "alias.test:443", false},
		{policy.Policy{Forwards: []string{"192.0.2.7:22"}}, "192.0.2.7:22", false},
	} {
		t.Run(c.target, func(t *testing.T) {
			names := &rig{names: map[string][]string{"api.cloud.test": {"192.0.2.8"}}}
			r := newRig(t, func(g *gateway) {
				world := outside{lookup: names.lookup, own: g.own}
				g.cluster = findCluster(t.Context(), func(name string) string { return env[name] }, world)
			})
			r.name("away.test", "192.0.2.200")
			r.name("alias.test", "192.0.2.8")
			r.name("db.shop", "198.51.100.9")
			r.name("db.shop.svc", "192.0.2.201")
			r.name("db.shop.svc.cluster.local", "192.0.2.201")
			r.push(c.pushed)
			status, _, _ := r.connect(c.target, "")
			dialled := slices.ContainsFunc(r.questions(), func(asked string) bool { return strings.HasPrefix(asked, "dial ") })
			if dialled != c.dialled || strings.Contains(status, " 403 ") == c.dialled {
				t.Errorf("%+v did %q; %s", c.pushed, r.questions(), status)
			}
		})
	}
}
