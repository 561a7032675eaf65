package launchbench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/cluster"
	"github.com/git-omh/git-omh/internal/dev/tryout"
)

// barePod has the least that the restricted level of Pod Security allows.
const barePod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "bare"}, "spec": {
	"terminationGracePeriodSeconds": 1,
	"securityContext": {"runAsNonRoot": true, "runAsUser": 1000, "seccompProfile": {"type": "RuntimeDefault"}},
	"containers": [{"name": "bare", "image": %q, "command": ["sleep", "600"],
		"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}}}]}}`

// Cluster times a new session on the cluster of scripts/with-cluster, with the repository and the catalogue of Run.
func Cluster(ctx context.Context, binary string) (rows []measure.Row, err error) {
	c, err := cluster.Find()
	if err != nil {
		return nil, err
	}
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, user.Close()) }()
	_, cleanUp, err := c.Adopt(user)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, cleanUp()) }()
	b, err := warmUp(ctx, user, binary)
	if err != nil {
		return nil, err
	}
	image, err := c.Kubectl(ctx, "", "get", "pods", cluster.Owned(user),
		"--output=jsonpath={.items[0].spec.containers[0].image}")
	if err != nil {
		return nil, err
	}

	const rounds = 9
	got, base, err := measure.Compare(rounds,
		func() (time.Duration, error) { return b.launchAnew(ctx) },
		func() (time.Duration, error) { return timeBarePod(ctx, c, image) })
	return []measure.Row{measure.Ratio("launch a new session on a cluster", "a bare pod", got, base, 3)}, err
}

// timeBarePod returns how long a pod takes from apply to the end of its first exec.
func timeBarePod(ctx context.Context, c cluster.Cluster, image string) (time.Duration, error) {
	start := time.Now()
	for _, args := range [][]string{
		{"apply", "--validate=false", "--filename=-"},
		{"wait", "--for=condition=Ready", "pod/bare"},
		{"exec", "bare", "--", "true"},
	} {
		if _, err := c.Kubectl(ctx, fmt.Sprintf(barePod, image), args...); err != nil {
			return 0, err
		}
	}
	took := time.Since(start)
	_, err := c.Kubectl(ctx, "", "delete", "pod", "bare")
	return took, err
}
