//go:build cluster

package kubernetes

import (
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/dev/cluster"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

var testCluster cluster.Cluster

func TestMain(m *testing.M) {
	var err error
	if testCluster, err = cluster.Find(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	cache, err := os.MkdirTemp("", "omh-kubectl-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(cache)
	os.Setenv("KUBECONFIG", testCluster.Kubeconfig)
	os.Setenv("KUBECACHEDIR", cache)
	m.Run()
}

// admin runs kubectl as the cluster's administrator.
func admin(t *testing.T, input string, args ...string) string {
	t.Helper()
	out, err := testCluster.Kubectl(context.Background(), input, args...)
	must(t, err)
	return out
}

func removeOwner(t *testing.T, owner copied.Owner) {
	admin(t, "", "delete", "pods,networkpolicies", "--selector", copied.OwnerLabel+"="+string(owner), "--wait=false")
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !holds(); time.Sleep(300 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// wantFault checks an error's message and hint together.
func wantFault(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, where one about %q was due", parts)
	}
	wantIn(t, err.Error()+"\n"+notice.HintOf(err), parts...)
}

// A rig is a new owner with the least role, whose image has been pushed.
type rig struct {
	*Backend
	t     *testing.T
	image string
}

// pushing lets the first push send the layers that the others then find there.
var pushing sync.Mutex

func newRig(t *testing.T) rig {
	b := &Backend{
		Context: cluster.Least, Namespace: cluster.Namespace, Registry: testCluster.Registry,
		Owner: copied.Owner(nonce()), Builder: podtest.Client(t), Cache: t.TempDir(), Patience: 3 * time.Minute,
	}
	t.Cleanup(func() { removeOwner(t, b.Owner) })
	pushing.Lock()
	defer pushing.Unlock()
	image, err := b.Build(t.Context(), pod.Build{Tag: podtest.Image(t).Tag})
	must(t, err)
	return rig{b, t, image}
}

// with returns a copy for a subtest to change.
func (r rig) with(t *testing.T) rig {
	own := &Backend{
		Context: r.Context, Namespace: r.Namespace, Registry: r.Registry, Owner: r.Owner, Builder: r.Builder,
		Cache: r.Cache, Patience: r.Patience,
	}
	return rig{own, t, r.image}
}

func (r rig) keeper() copied.Keeper {
	return copied.Keeper{Name: "keeper-" + string(r.Owner), Image: r.image, Binary: podtest.Binary(r.t)}
}

// furnish starts the keeper, and puts in the volume what spec mounts.
func (r rig) furnish() {
	must(r.t, r.StartKeeper(r.t.Context(), r.keeper()))
	r.shell(copied.Place{Keeper: r.keeper().Name},
		"cd "+copied.VolumeInKeeper+" && cp "+copied.BinaryInKeeper+" omh && mkdir work logs")
}

// shell returns what a script prints, on either stream.
func (r rig) shell(place copied.Place, script string) string {
	r.t.Helper()
	stream, err := r.Exec(r.t.Context(), place, []string{"bash", "-c", "exec 2>&1; " + script})
	must(r.t, err)
	defer stream.Close()
	out, err := io.ReadAll(stream)
	must(r.t, err)
	return strings.TrimSpace(string(out))
}

// spec has the shape of a session's pod: an agent, its gateway, a service, and an MCP server that echoes.
func (r rig) spec(name string) pod.Spec {
	omh := pod.Mount{Source: "omh", Target: paths.Omh, ReadOnly: true}
	sockets := func(source, target string, readOnly bool) pod.Mount {
		return pod.Mount{Source: "sockets/" + source, Target: target, ReadOnly: readOnly, Sockets: true}
	}
	gateway := path.Join(paths.Gateway, policy.Socket)
	supervisor := wire.Config{
		Socket: paths.SupervisorSocket, Lifeline: path.Join(paths.Gateway, policy.LifelineSocket),
		Names: wire.Names{Socket: gateway},
	}
	return pod.Spec{Name: name, Labels: map[string]string{"omh.home": "/home/Some One/.omh"}, Containers: []pod.Container{
		{
			Name: "agent", Image: r.image, Command: []string{paths.Omh, "guest", "supervisor", supervisor.Arg()},
			Env: map[string]string{"HOME": "/work", "TEXT": "$(HOME) $$"}, Limits: pod.Limits{Memory: 256 << 20},
			Mounts: []pod.Mount{
				omh, {Source: "work", Target: "/work"}, sockets("supervisor", paths.Supervisor, false),
				sockets("gateway", paths.Gateway, true), sockets("servers", paths.Servers, true),
			},
		},
		{
			Name: "gateway", Image: r.image, HostNetwork: true,
			Command: []string{paths.Omh, "guest", "gateway", paths.Gateway, "/run/omh/control", "/logs/log"},
			Mounts: []pod.Mount{
				omh, {Source: "logs", Target: "/logs"},
				sockets("gateway", paths.Gateway, false), sockets("control", "/run/omh/control", false),
			},
		},
		{
			Name: "service-db", Image: r.image, Beside: "agent",
			Args: []string{"sh", "-c", "trap exit TERM; echo serving; sleep 999 & wait"},
		},
		{
			Name: "mcp-echo.0a1b", Image: r.image,
			Command: []string{
				paths.Omh, "guest", "mcpbridge", "serve", "--gateway", gateway, paths.Servers + "/echo/mcp.sock", "cat",
			},
			Mounts: []pod.Mount{
				omh, sockets("gateway", paths.Gateway, true), sockets("servers/echo", paths.Servers+"/echo", false),
			},
		},
	}}
}

// plainSpec is an agent and its gateway alone.
func (r rig) plainSpec(name string) pod.Spec {
	spec := r.spec(name)
	spec.Containers = spec.Containers[:2]
	return spec
}

func (r rig) wantNothingLeft(name string) {
	r.t.Helper()
	if left := admin(r.t, "", "get", "pods,networkpolicies", r.selecting(inGroup(name)), "--output=name"); left != "" {
		r.t.Errorf("left behind: %s", left)
	}
}
