package kubernetes

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// StartPod makes a group's policies and pods, and proves that the policies hold before any of its commands
// starts. If it fails, it removes what it made. A name of which anything is left gives ErrConflict.
func (b *Backend) StartPod(ctx context.Context, spec pod.Spec) error {
	g, err := newGroup(spec)
	if err != nil {
		return fmt.Errorf("lay out the pod %s: %w", spec.Name, err)
	}
	objects, err := b.objectsOf(ctx, g)
	if err != nil {
		return err
	}
	// A kubectl that is killed may have made an object that its removal is too early to see.
	err = b.create(context.WithoutCancel(ctx), "make the pods of "+spec.Name, objects...)
	if err == nil {
		err = b.join(ctx, g)
	}
	if err != nil {
		// The first fault is the one to report.
		_ = b.remove(context.WithoutCancel(ctx), spec.Name, startLabel+"="+g.start)
	}
	return err
}

// objectsOf returns a group's policies and then its pods, if the namespace is fit for them.
func (b *Backend) objectsOf(ctx context.Context, g *group) ([]any, error) {
	var (
		claim   claimObject
		foreign []policyObject
		left    []groupObject
		apiHost string
		asking  errgroup.Group
	)
	asking.Go(func() (err error) { claim, err = b.ensureClaim(ctx); return err })
	asking.Go(func() (err error) { foreign, err = b.foreignPolicies(ctx); return err })
	asking.Go(func() (err error) { left, err = b.groupObjects(ctx, inGroup(g.spec.Name)); return err })
	asking.Go(func() (err error) { apiHost, err = b.apiHost(ctx); return err })
	if err := asking.Wait(); err != nil {
		return nil, err
	}
	if len(left) > 0 {
		return nil, fmt.Errorf("the name of the pod %s is %w", g.spec.Name, pod.ErrConflict)
	}
	var policies, pods []any
	for _, m := range g.members {
		p := b.podOf(g, m, apiHost)
		b.place(p, claim)
		if err := b.checkUnopened(p, foreign); err != nil {
			return nil, err
		}
		policies, pods = append(policies, b.policyOf(g, m)), append(pods, p)
	}
	return slices.Concat(policies, pods), nil
}

// join waits for every member, and then gives each its orders.
func (b *Backend) join(ctx context.Context, g *group) error {
	if slices.ContainsFunc(g.members, (*member).gated) {
		err := b.direct(ctx, g, func(m *member) (container string, ordered bool) {
			if m.gated() {
				return gateContainer, true
			}
			return label(m.leader.Name), false
		})
		if err != nil {
			return err
		}
	}
	return b.direct(ctx, g, func(m *member) (string, bool) { return label(m.leader.Name), true })
}

// direct waits until one container of each member runs, and sends orders to those that are to have them.
func (b *Backend) direct(ctx context.Context, g *group, pick func(*member) (container string, ordered bool)) error {
	wanted := map[string]string{}
	for _, m := range g.members {
		wanted[m.name], _ = pick(m)
	}
	pods, err := b.await(ctx, b.selecting(startLabel+"="+g.start), wanted)
	if err != nil {
		return err
	}
	sending, ctx := errgroup.WithContext(ctx)
	for _, m := range g.members {
		container, ordered := pick(m)
		orders := g.orders(m, pods)
		if container == gateContainer {
			orders = wire.FerryOrders{Peers: orders.Peers}
		}
		if ordered {
			sending.Go(func() error { return b.sendOrders(ctx, m, container, orders) })
		}
	}
	return sending.Wait()
}

func (b *Backend) sendOrders(ctx context.Context, m *member, container string, orders wire.FerryOrders) error {
	text, err := json.Marshal(orders)
	if err != nil {
		return err
	}
	out, err := b.runFor(ctx, 2*time.Minute, "run the canary in "+m.name, bytes.NewReader(text),
		execArgs(m.name, container, ferry("direct"))...)
	if err != nil {
		return err
	}
	const hint = "use a cluster whose network plugin enforces NetworkPolicy, such as Calico or Cilium"
	const unenforced = "the cluster %s doesn't enforce network policies, so no agent was started: " +
		"a canary in the %s's pod reached a port that %s rule closes"
	switch verdict := wire.Verdict(strings.TrimSpace(string(out))); verdict {
	case wire.Enforced:
		return nil
	case wire.EgressOpen:
		return notice.Errorf(unenforced, b.Context, m.leader.Name, "an egress").Hinting(hint)
	case wire.IngressOpen:
		return notice.Errorf(unenforced, b.Context, m.leader.Name, "an ingress").Hinting(hint)
	case wire.NoContact:
		return notice.Errorf("the cluster %s: the %s's pod can't reach its other pods, so no agent was started",
			b.Context, m.leader.Name).
			Hinting("ask whether a firewall or a cluster-wide policy closes TCP port %d between pods", wire.FerryPort)
	default:
		return fmt.Errorf("the canary in %s answered %.80q", m.name, verdict)
	}
}
