// Package cluster finds the Kubernetes cluster that scripts/with-cluster has started, for tests and benchmarks.
// The other files in this folder are that cluster's node.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Variable names the cluster's folder.
const Variable = "OMH_TEST_CLUSTER"

// The contexts of the cluster's kubeconfig, and the namespace to which the first has the role in the manual.
const (
	Least     = "least"
	Admin     = "admin"
	Namespace = "agents"
)

// A Cluster is one that is running.
type Cluster struct {
	Kubeconfig, Registry string
}

// Find returns the cluster that this process was started beside.
func Find() (Cluster, error) {
	dir := os.Getenv(Variable)
	if dir == "" {
		return Cluster{}, errors.New("there is no cluster: use make test-cluster or make bench-cluster")
	}
	address, err := os.ReadFile(filepath.Join(dir, "registry"))
	return Cluster{filepath.Join(dir, "kubeconfig"), strings.TrimSpace(string(address)) + "/me"}, err
}

func (c Cluster) settings(name string) string {
	return fmt.Sprintf("[engines.%s]\nkubernetes = %q\nnamespace = %q\nregistry = %q\n",
		name, Least, Namespace, c.Registry)
}

// Kubectl runs a command as the administrator, in the namespace, and returns its trimmed output.
func (c Cluster) Kubectl(ctx context.Context, input string, args ...string) (string, error) {
	global := []string{"--kubeconfig", c.Kubeconfig, "--context", Admin, "--namespace", Namespace}
	cmd := exec.CommandContext(ctx, "kubectl", append(global, args...)...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, exit.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}
