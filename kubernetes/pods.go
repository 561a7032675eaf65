package kubernetes

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
)

// removalTimeout is far longer than a pod's grace, so it passes only if the pod's node doesn't answer.
const removalTimeout = 90 * time.Second

// A groupObject is one of a group's pods or policies.
type groupObject struct {
	Kind     string    `json:"kind"`
	Metadata metadata  `json:"metadata"`
	Status   podStatus `json:"status"`
}

func (b *Backend) groupObjects(ctx context.Context, term string) ([]groupObject, error) {
	return list[groupObject](ctx, b, "list the pods", "pods,networkpolicies", b.selecting(term))
}

// RemovePod returns once a group's pods have gone, and its policies after them.
func (b *Backend) RemovePod(ctx context.Context, name string) error {
	return b.remove(ctx, name, inGroup(name))
}

// remove never forces a pod out: that would forget it while its agent may still be writing.
// A policy that went before its pod would leave that pod with the whole network.
func (b *Backend) remove(ctx context.Context, name, term string) error {
	_, err := b.runFor(ctx, removalTimeout, "remove the pods of "+name, nil,
		"delete", "pods", b.selecting(term), "--ignore-not-found", "--grace-period=1")
	if errors.Is(err, errNoAnswer) {
		return notice.Errorf("%w", err).
			Hinting("a node may be down; see %s", b.spell("get", "pods", "--output=wide", b.selecting(term)))
	}
	if err != nil {
		return err
	}
	_, err = b.run(ctx, "remove the network policies of "+name, nil,
		"delete", "networkpolicies", b.selecting(term), "--ignore-not-found", "--wait=false")
	return err
}

// ListPods returns the owner's groups that have a label. One of which only a policy is left has no containers.
func (b *Backend) ListPods(ctx context.Context, wanted string) ([]pod.Listing, error) {
	objects, err := b.groupObjects(ctx, groupLabel)
	if err != nil {
		return nil, err
	}
	groups := map[string]pod.Listing{}
	for _, object := range objects {
		notes := object.Metadata.Annotations
		listing := groups[notes[nameAnnotation]]
		listing.Name = notes[nameAnnotation]
		err := json.Unmarshal([]byte(notes[labelsAnnotation]), &listing.Labels)
		if err != nil || !hasLabel(listing.Labels, wanted) {
			continue
		}
		if listing.Created.IsZero() || object.Metadata.Created.Before(listing.Created) {
			listing.Created = object.Metadata.Created
		}
		var containers []string
		if object.Kind == "Pod" && json.Unmarshal([]byte(notes[containersAnnotation]), &containers) == nil {
			for _, name := range containers {
				state := pod.ContainerState{Name: name, Status: object.Status.stateOf(label(name))}
				listing.Containers = append(listing.Containers, state)
			}
		}
		groups[listing.Name] = listing
	}
	byName := func(a, b pod.Listing) int { return cmp.Compare(a.Name, b.Name) }
	return slices.SortedFunc(maps.Values(groups), byName), nil
}

func hasLabel(labels map[string]string, wanted string) bool {
	key, value, valued := strings.Cut(wanted, "=")
	got, has := labels[key]
	return has && (!valued || got == value)
}

// find returns the Kubernetes pod that has one of a group's containers, or ErrNotFound.
func (b *Backend) find(ctx context.Context, podName, container string) (podObject, error) {
	pods, err := list[podObject](ctx, b, "look for the pod "+podName, "pods", b.selecting(inGroup(podName)))
	if err != nil {
		return podObject{}, err
	}
	for _, p := range pods {
		if p.imageOf(label(container)) != "" {
			return p, nil
		}
	}
	return podObject{}, fmt.Errorf("the container %s of %s: %w", container, podName, pod.ErrNotFound)
}

// State says Down only on the cluster's own word. A container on a node that has
// fallen silent stays Up, and so does one that is being evicted, until it has ended.
func (b *Backend) State(ctx context.Context, podName, container string) (pod.State, error) {
	p, err := b.find(ctx, podName, container)
	switch {
	case errors.Is(err, pod.ErrNotFound):
		return pod.Down, nil
	case err != nil:
		return pod.Unknown, err
	case p.Status.Phase == "Unknown":
		return pod.Unknown, fmt.Errorf("the cluster %s has lost touch with the pod %s", b.Context, p.Metadata.Name)
	case !p.runs(label(container)), b.held(ctx, p, label(container)):
		return pod.Down, nil
	}
	return pod.Up, nil
}

// held reports whether a container still waits for its orders, as after a launch that was cut off.
func (b *Backend) held(ctx context.Context, p podObject, container string) bool {
	if p.Metadata.Labels[memberLabel] != container {
		return false
	}
	out, err := b.run(ctx, "ask whether "+p.Metadata.Name+" has started", nil,
		execArgs(p.Metadata.Name, container, ferry("held"))...)
	return err == nil && strings.TrimSpace(string(out)) == "true"
}

// Logs returns the last lines that a container printed, on either stream.
func (b *Backend) Logs(ctx context.Context, podName, container string) (string, error) {
	p, err := b.find(ctx, podName, container)
	if err != nil {
		return "", err
	}
	return b.logOf(ctx, p.Metadata.Name, label(container))
}

func (b *Backend) logOf(ctx context.Context, name, container string) (string, error) {
	out, err := b.run(ctx, "read the log of "+name, nil, "logs", name, "--container="+container, "--tail=50")
	return string(out), err
}
