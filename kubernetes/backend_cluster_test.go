//go:build cluster

package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/dev/cluster"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// knock is a script that prints whether a port answers.
func knock(address string, port int) string {
	return fmt.Sprintf("timeout 3 bash -c ': </dev/tcp/%s/%d' 2>/dev/null && echo open || echo closed", address, port)
}

func TestAGroupIsJoinedOnlyAlongItsLinksAndEndsWithItsAgent(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t), t.Context()
	keeper := copied.Place{Keeper: r.keeper().Name}
	if _, err := r.Exec(ctx, keeper, []string{"true"}); !errors.Is(err, pod.ErrNotFound) {
		t.Errorf("a keeper that isn't there gave %v", err)
	}
	r.furnish()
	name := "omh-A_Repo-s01-" + string(r.Owner)
	must(t, r.StartPod(ctx, r.spec(name)))
	if err := r.StartPod(ctx, r.spec(name)); !errors.Is(err, pod.ErrConflict) {
		t.Errorf("a second start gave %v", err)
	}
	at := func(container string) copied.Place { return copied.Place{Pod: name, Container: container} }
	agent, gateway, server := at("agent"), at("gateway"), at("mcp-echo.0a1b")

	connect := paths.Omh + " guest mcpbridge connect " + paths.Servers + "/echo/mcp.sock"
	wantIn(t, r.shell(agent, "echo echoed | "+connect), "echoed")
	inside := r.shell(agent, `id -un; echo "$TEXT"; ls /run/omh /run/omh/gateway /var/run/secrets
		grep -E 'NoNewPrivs|CapEff|Seccomp:' /proc/1/status
		cat /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes
		touch /work/ok; chmod +x `+paths.Omh)
	wantIn(t, inside, "agent\n$(HOME) $$\n", "gateway.sock", "'/var/run/secrets': No such", "NoNewPrivs:\t1", "Seccomp:\t2",
		"CapEff:\t0000000000000000", "268435456", "omh': Read-only")
	if strings.Contains(inside, "control") || strings.Contains(inside, "/work/ok") {
		t.Errorf("in the agent's container:\n%s", inside)
	}

	address := func(place copied.Place) string {
		p, err := r.find(ctx, place.Pod, place.Container)
		must(t, err)
		return p.Status.IP
	}
	node := admin(t, "", "get", "nodes", "--output=jsonpath={.items[0].status.addresses[0].address}")
	for _, c := range []struct {
		from    copied.Place
		address string
		port    int
		want    string
	}{
		{agent, address(gateway), wire.FerryPort, "open"},
		{server, address(gateway), wire.FerryPort, "open"},
		{gateway, node, 10250, "open"},
		{agent, node, 10250, "closed"},
		{server, node, 10250, "closed"},
		{keeper, node, 10250, "closed"},
		{server, address(agent), wire.FerryPort, "closed"},
		{gateway, address(agent), wire.FerryPort, "closed"},
		{gateway, address(server), wire.FerryPort, "closed"},
	} {
		if got := r.shell(c.from, knock(c.address, c.port)); got != c.want {
			t.Errorf("from %v, %s:%d is %s", c.from, c.address, c.port, got)
		}
	}
	neighbour, err := r.RunOnce(ctx, pod.Container{
		Image: r.image, HostNetwork: true,
		Command: []string{"sh", "-c", knock(node, 10250) + "; " + knock(address(gateway), wire.FerryPort)},
	})
	if string(neighbour.Stdout) != "open\nclosed\n" {
		t.Errorf("another pod finds the node and the gateway %q, %v", neighbour.Stdout, err)
	}

	log, err := r.Logs(ctx, name, "service-db")
	must(t, err)
	wantIn(t, log+r.shell(at("service-db"), "echo beside"), "serving\nbeside")
	listed := func() []pod.Listing {
		pods, err := r.ListPods(ctx, "omh.home=/home/Some One/.omh")
		must(t, err)
		return pods
	}
	if pods := listed(); len(pods) != 1 || pods[0].Name != name || len(pods[0].Containers) != 4 || !pods[0].Running() {
		t.Errorf("listed %+v", pods)
	}
	if state, err := r.State(ctx, name, "agent"); state != pod.Up {
		t.Errorf("the agent's state is %v, %v", state, err)
	}

	r.shell(agent, "kill 1")
	eventually(t, "every container has ended", func() bool {
		return !slices.ContainsFunc(listed()[0].Containers, func(c pod.ContainerState) bool { return c.Status != exited })
	})
	if _, err := r.Exec(ctx, agent, []string{"true"}); !errors.Is(err, pod.ErrNotFound) {
		t.Errorf("a container that has ended gave %v", err)
	}
	admin(t, "", "delete", "pods", r.selecting(groupLabel))
	if pods := listed(); len(pods) != 1 || len(pods[0].Containers) != 0 {
		t.Errorf("with only its policies left, listed %+v", pods)
	}
	must(t, r.RemovePod(ctx, name))
	r.wantNothingLeft(name)
}

func TestRunOnceKeepsStreamsStatusAndDollars(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	result, err := r.RunOnce(t.Context(), pod.Container{
		Image: r.image, Env: map[string]string{"A": "a", "B": "it's $$"}, Tmpfs: []string{"/scratch"}, WorkDir: "/scratch",
		Command: []string{"sh", "-c", `touch file; echo "$B $PWD"; printf fault >&2; exit 3`},
	})
	must(t, err)
	if got := fmt.Sprintf("%s|%s|%d", result.Stdout, result.Stderr, result.Exit); got != "it's $$ /scratch\n|fault|3" {
		t.Errorf("got %q", got)
	}
}

// foreignBuilder is this computer's Podman, on another processor.
type foreignBuilder struct{ Builder }

func (foreignBuilder) Info(context.Context) (pod.Info, error) { return pod.Info{Arch: "s390x"}, nil }

func TestWhatCannotStartSaysWhyAndLeavesNothing(t *testing.T) {
	t.Parallel()
	shared := newRig(t)
	// The user has made this claim, and its pods may go anywhere.
	admin(t, fmt.Sprintf(`{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": %q},
		"spec": {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}}`, shared.Owner.Volume()),
		"create", "--filename=-")
	shared.furnish()
	if affinity := admin(t, "", "get", "pods", shared.selecting(), "--output=jsonpath={..affinity}"); affinity != "" {
		t.Errorf("with a ReadWriteMany claim, a pod has the affinity %s", affinity)
	}
	refused := func(name string, change func(r *rig), parts ...string) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := shared.with(t)
			change(&r)
			wantFault(t, r.StartPod(t.Context(), r.plainSpec(name)), parts...)
			r.wantNothingLeft(name)
		})
	}
	refused("no node", func(r *rig) { r.RuntimeClass, r.Patience = "nowhere", 6*time.Second },
		"no node can take it", "didn't match Pod's node affinity/selector", "runtime_class")
	refused("no runtime", func(r *rig) { r.RuntimeClass = "uninstalled" }, `no runtime for "uninstalled"`, "runtime_class")
	refused("no class", func(r *rig) { r.RuntimeClass = "gvisor" }, `RuntimeClass "gvisor" not found`, "runtime_class")
	refused("no image", func(r *rig) { r.image = r.Registry + "/omh@sha256:" + strings.Repeat("0", 64) },
		"its image can't be pulled", "not found", "imagePullSecret")
	refused("no role", func(r *rig) { r.Namespace = "default" }, "forbidden", "the role in docs/kubernetes.md")
	refused("no context", func(r *rig) { r.Context = "absent" }, "absent", "kubectl config get-contexts")
	refused("opened", func(r *rig) {
		admin(r.t, `{"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"generateName": "dns-"},
			"spec": {"podSelector": {"matchLabels": {"omh.pod": "opened"}}, "egress": [{"ports": [{"port": "dns"}]}]}}`,
			"create", "--filename=-")
	}, "the network policy dns-", "would open the pod opened-agent")

	t.Run("another architecture", func(t *testing.T) {
		r := shared.with(t)
		r.Builder = foreignBuilder{r.Builder}
		if info, err := r.Info(t.Context()); info.Arch != "s390x" || !strings.HasPrefix(info.Version, "Kubernetes v1.") {
			t.Errorf("with the least role, got %+v, %v", info, err)
		}
		r.Context = cluster.Admin
		_, err := r.Build(t.Context(), pod.Build{Tag: "localhost/omh/never:built"})
		wantFault(t, err, "the nodes of the cluster admin are", "builds images for s390x")
	})
	t.Run("a start that was cut off is down", func(t *testing.T) {
		t.Parallel()
		r, ctx := shared.with(t), t.Context()
		g, err := newGroup(r.plainSpec("cut"))
		must(t, err)
		objects, err := r.objectsOf(ctx, g)
		must(t, err)
		must(t, r.create(ctx, "make the pods", objects...))
		_, err = r.await(ctx, r.selecting(inGroup("cut")), map[string]string{"cut-agent": "agent"})
		must(t, err)
		if state, err := r.State(ctx, "cut", "agent"); state != pod.Down {
			t.Errorf("its state is %v, %v", state, err)
		}
	})
}
