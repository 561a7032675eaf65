package kubernetes

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// gateContainer runs before a pod's other containers, until the canary has passed.
const gateContainer = "omh-canary"

// A group is the Kubernetes pods that stand for one start of one of omh's.
type group struct {
	spec    pod.Spec
	start   string
	members []*member
	links   []link
}

// A member is one Kubernetes pod: a container, and those that are beside it.
type member struct {
	name   string
	leader pod.Container
	beside []pod.Container
}

// A link carries the sockets in one folder from the member that serves them to one that calls them.
type link struct {
	caller, server             *member
	callerFolder, serverFolder string
	token                      string
}

func newGroup(spec pod.Spec) (*group, error) {
	g := &group{spec: spec, start: nonce()}
	for _, c := range spec.Containers {
		if c.Beside == "" {
			g.members = append(g.members, &member{name: memberName(spec.Name, c.Name), leader: c})
			continue
		}
		at := slices.IndexFunc(g.members, func(m *member) bool { return m.leader.Name == c.Beside })
		if at < 0 {
			return nil, fmt.Errorf("the container %s is beside %s, which doesn't come before it", c.Name, c.Beside)
		}
		g.members[at].beside = append(g.members[at].beside, c)
	}
	for _, caller := range g.members {
		for _, server := range g.members {
			if caller != server {
				g.links = append(g.links, linksBetween(caller, server)...)
			}
		}
	}
	for _, m := range g.members {
		if len(m.leader.Command) == 0 || !slices.ContainsFunc(m.leader.Mounts, isOmh) {
			return nil, fmt.Errorf("the container %s needs a command, and omh at %s", m.leader.Name, paths.Omh)
		}
		if !m.leader.HostNetwork && len(g.calledBy(m)) == 0 {
			return nil, fmt.Errorf("the container %s calls no other, so no canary can test it", m.leader.Name)
		}
	}
	return g, nil
}

func isOmh(mount pod.Mount) bool { return mount.Target == paths.Omh }

// linksBetween finds each folder of sockets that the server can write, and that is in one which the caller can
// only read. A folder that no other container mounts, such as the gateway's control folder, gets no link.
func linksBetween(caller, server *member) []link {
	var links []link
	for _, seen := range caller.leader.Mounts {
		for _, served := range server.leader.Mounts {
			below, within := strings.CutPrefix(served.Source+"/", seen.Source+"/")
			if seen.Sockets && seen.ReadOnly && served.Sockets && !served.ReadOnly && within {
				links = append(links, link{caller, server, path.Join(seen.Target, below), served.Target, rand.Text()})
			}
		}
	}
	return links
}

// calledBy returns the members that m calls, and callersOf those that call it.
func (g *group) calledBy(m *member) []*member {
	return slices.DeleteFunc(slices.Clone(g.members), func(other *member) bool { return !g.linked(m, other) })
}

func (g *group) callersOf(m *member) []*member {
	return slices.DeleteFunc(slices.Clone(g.members), func(other *member) bool { return !g.linked(other, m) })
}

func (g *group) linked(caller, server *member) bool {
	return slices.ContainsFunc(g.links, func(l link) bool { return l.caller == caller && l.server == server })
}

// orders are what a member's ferry is told, once every member has an address.
func (g *group) orders(m *member, pods map[string]podObject) wire.FerryOrders {
	var orders wire.FerryOrders
	for _, l := range g.links {
		if l.server == m {
			orders.Exports = append(orders.Exports, wire.Export{Folder: l.serverFolder, Token: l.token})
		}
		if l.caller == m {
			imported := wire.Import{Folder: l.callerFolder, Address: pods[l.server.name].Status.IP, Token: l.token}
			orders.Imports = append(orders.Imports, imported)
		}
	}
	for _, server := range g.calledBy(m) {
		orders.Peers = append(orders.Peers, pods[server.name].Status.IP)
	}
	return orders
}

// gated reports whether a member has containers that its ferry doesn't hold back, and that must wait for the canary.
func (m *member) gated() bool { return len(m.beside) > 0 }

// selector picks one member of this start, and no pod that is left of an earlier one.
func (g *group) selector(m *member) selector {
	return selector{Labels: map[string]string{startLabel: g.start, memberLabel: label(m.leader.Name)}}
}

// mark gives one of a member's objects what finds it again, and what ListPods reports.
func (g *group) mark(meta *metadata, m *member) {
	maps.Copy(meta.Labels, g.selector(m).Labels)
	meta.Labels[groupLabel] = label(g.spec.Name)
	names := []string{m.leader.Name}
	for _, c := range m.beside {
		names = append(names, c.Name)
	}
	labels, _ := json.Marshal(g.spec.Labels) // strings always encode
	containers, _ := json.Marshal(names)
	meta.Annotations[nameAnnotation] = g.spec.Name
	meta.Annotations[labelsAnnotation] = string(labels)
	meta.Annotations[containersAnnotation] = string(containers)
}

func networkOf(m *member) string {
	if m.leader.HostNetwork {
		return openNetwork
	}
	return linkedNetwork
}

func ferry(args ...string) []string { return append([]string{paths.Omh, "guest", "ferry"}, args...) }

// podOf describes a member. Its leader's command waits for the ferry's orders.
func (b *Backend) podOf(g *group, m *member, apiHost string) *podObject {
	p := b.newPod(m.name, networkOf(m))
	g.mark(&p.Metadata, m)

	leader, reserved := m.leader, helperShare
	leader.Command = append(ferry("hold"), leader.Command...)
	leader.Tmpfs = append(slices.Clone(leader.Tmpfs), wire.FerryDir)
	if m == g.members[0] {
		reserved = agentShare
	}
	b.add(p, leader, reserved)
	if leader.HostNetwork {
		p.Spec.Containers[0].Env = append(p.Spec.Containers[0].Env,
			nameValue{Name: wire.ClusterNodeVariable, From: podField{fieldRef{"status.hostIP"}}},
			nameValue{Name: wire.ClusterAPIVariable, Value: literal(apiHost)[0]})
	}
	for i, c := range m.beside {
		b.add(p, c, helperShare)
		// The leader's ferry ends with it, and then the kubelet stops this container. As a native
		// sidecar it would end too, but one that failed to start would keep the leader from starting.
		p.Spec.Containers[1+i].Liveness = probe{TCP: port{wire.FerryPort}, Period: 3, Timeout: 5, Failures: 3}
	}
	if m.gated() {
		gate := pod.Container{
			Name: gateContainer, Image: leader.Image, Command: ferry("hold"), Tmpfs: []string{wire.FerryDir},
			Mounts: []pod.Mount{leader.Mounts[slices.IndexFunc(leader.Mounts, isOmh)]},
		}
		p.Spec.InitContainers = []container{b.containerOf(p, gate, helperShare)}
	}
	return p
}
