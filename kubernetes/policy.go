package kubernetes

import (
	"context"
	"slices"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

const ingress, egress = "Ingress", "Egress"

func (b *Backend) newPolicy(name, network string, pods selector) policyObject {
	policy := policyObject{
		typeMeta: typeMeta{"networking.k8s.io/v1", "NetworkPolicy"},
		Metadata: metadata{Name: name, Labels: b.labels(network), Annotations: map[string]string{}},
		Spec:     policySpec{Pods: pods, Types: []string{ingress}},
	}
	if network != openNetwork {
		policy.Spec.Types = append(policy.Spec.Types, egress)
	}
	return policy
}

// policyOf allows a member its links and nothing else. Each canary's port is allowed at one end
// of a link, so that only the other end's policy can be what blocks it.
func (b *Backend) policyOf(g *group, m *member) policyObject {
	policy := b.newPolicy(m.name, networkOf(m), g.selector(m))
	g.mark(&policy.Metadata, m)
	for _, caller := range g.callersOf(m) {
		policy.Spec.Ingress = append(policy.Spec.Ingress,
			rule{From: []peer{{g.selector(caller)}}, Ports: []port{{wire.FerryPort}, {wire.EgressCanaryPort}}})
	}
	for _, server := range g.calledBy(m) {
		policy.Spec.Egress = append(policy.Spec.Egress,
			rule{To: []peer{{g.selector(server)}}, Ports: []port{{wire.FerryPort}, {wire.IngressCanaryPort}}})
	}
	return policy
}

// standingPolicy cuts off the owner's pods that have no network: the keeper, and commands that run once.
// It stays, like the claim, so that it is in force before each of them starts.
func (b *Backend) standingPolicy() policyObject {
	return b.newPolicy(b.Owner.Volume(), noNetwork, selector{Labels: b.labels(noNetwork)})
}

func (b *Backend) foreignPolicies(ctx context.Context) ([]policyObject, error) {
	return list[policyObject](ctx, b, "list the network policies",
		"networkpolicies", "--selector="+managerLabel+"!="+manager)
}

// checkUnopened refuses a pod to which someone else's policy would allow more. Policies add up,
// and the canary can't see a hole that leads elsewhere, such as one for DNS.
func (b *Backend) checkUnopened(p *podObject, foreign []policyObject) error {
	for _, policy := range foreign {
		opensOut := slices.Contains(policy.Spec.Types, egress) && len(policy.Spec.Egress) > 0 &&
			p.Metadata.Labels[networkLabel] != openNetwork
		opensIn := slices.Contains(policy.Spec.Types, ingress) && len(policy.Spec.Ingress) > 0
		if (opensOut || opensIn) && policy.Spec.Pods.matches(p.Metadata.Labels) {
			return notice.Errorf("the cluster %s: the network policy %s would open the pod %s, which must be isolated",
				b.Context, notice.EscapeLine(policy.Metadata.Name), p.Metadata.Name).
				Hinting("use another namespace, or have its podSelector leave out the label %s", networkLabel)
		}
	}
	return nil
}

func (s selector) matches(labels map[string]string) bool {
	for key, wanted := range s.Labels {
		if value, has := labels[key]; !has || value != wanted {
			return false
		}
	}
	return !slices.ContainsFunc(s.Expressions, func(e expression) bool { return !e.matches(labels) })
}

func (e expression) matches(labels map[string]string) bool {
	value, has := labels[e.Key]
	switch e.Operator {
	case "In":
		return has && slices.Contains(e.Values, value)
	case "NotIn":
		return !has || !slices.Contains(e.Values, value)
	case "Exists":
		return has
	case "DoesNotExist":
		return !has
	}
	return true // an operator that omh doesn't know may match
}
