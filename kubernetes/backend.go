// Package kubernetes runs omh's pods in one namespace of a cluster, through the user's own kubectl.
//
// The containers of a Kubernetes pod share a network, so what omh calls a pod is a group of them here:
//
//	the agent's pod ──────────► the gateway's pod ──► the internet
//	  (with its services)  │          ▲
//	                       └──► an MCP server's pod
//
// A network policy for each allows those arrows alone, and guest/ferry carries the sockets along them.
// Every file is in one volume claim, which the keeper's pod serves to the host.
package kubernetes

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
)

// A Backend is one owner's use of one namespace. It holds no connection, and is safe for concurrent use.
type Backend struct {
	// Context is one of the user's kubeconfig. With no Namespace, that context's own is used.
	Context, Namespace string
	// Registry is where images are pushed, such as "registry.example.com/me".
	Registry string
	// RuntimeClass selects a sandbox such as gVisor or Kata. It may be empty.
	RuntimeClass string
	Owner        copied.Owner
	Builder      Builder
	// Cache is a folder of the host's, for the records of pushed images.
	Cache string
	// Progress is told what a slow start waits for. It may be nil.
	Progress func(line string)
	// Patience is how long a pod may take to start. Zero means ten minutes, which lets a cluster add a node.
	Patience time.Duration

	seen atomic.Pointer[sighting]
}

var _ copied.Backend = (*Backend)(nil)

// Check shows that the cluster answers, and lets the user into the namespace.
func (b *Backend) Check(ctx context.Context) error {
	_, err := b.findClaim(ctx)
	return err
}

// Info gives the architecture of the computer that builds the images. Pods go only to nodes
// that have it, so this needs no right to read the nodes.
func (b *Backend) Info(ctx context.Context) (pod.Info, error) {
	out, err := b.run(ctx, "ask for its version", nil, "version", "--output=json")
	if err != nil {
		return pod.Info{}, err
	}
	var versions struct {
		ServerVersion struct{ GitVersion string }
	}
	if err := json.Unmarshal(out, &versions); err != nil {
		return pod.Info{}, fmt.Errorf("read the versions that kubectl printed: %w", err)
	}
	arch, err := b.arch(ctx)
	if err != nil {
		return pod.Info{}, err
	}
	info := pod.Info{
		Version: "Kubernetes " + versions.ServerVersion.GitVersion, Arch: arch, IsCluster: true,
		Runtime: "the cluster's default", StorageDriver: "the volume claim " + b.Owner.Volume(),
		// Only a node's own configuration can limit processes.
		Enforces: pod.Enforced{Memory: true, CPUs: true},
	}
	if b.RuntimeClass != "" {
		info.Runtime = b.RuntimeClass
	}
	return info, nil
}

// Reach names the container that serves a socket, since no socket crosses from one pod to another.
func (b *Backend) Reach(socket pod.Socket) (copied.Place, string) {
	return copied.Place{Pod: socket.Pod, Container: socket.Container}, socket.Path
}

// apiHost returns the host at which the user reaches the API server.
func (b *Backend) apiHost(ctx context.Context) (string, error) {
	out, err := b.run(ctx, "find its address", nil,
		"config", "view", "--minify", "--output=jsonpath={.clusters[0].cluster.server}")
	if err != nil {
		return "", err
	}
	address := strings.TrimSpace(string(out))
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	server, err := url.Parse(address)
	if err != nil {
		return "", fmt.Errorf("read the address of the context %s: %w", b.Context, err)
	}
	return server.Hostname(), nil
}

func (b *Backend) tell(line string) {
	if b.Progress != nil {
		b.Progress(line)
	}
}
