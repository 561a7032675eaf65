package podman

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/git-omh/git-omh/internal/pod"
)

// State says whether a pod's container runs. One that is paused, or on its way up or down, counts as running.
func (c *Client) State(ctx context.Context, podName, container string) (pod.State, error) {
	return c.stateOf(ctx, ContainerName(podName, container))
}

func (c *Client) stateOf(ctx context.Context, name string) (pod.State, error) {
	var reply struct {
		State struct{ Status string }
	}
	inspect := request{doing: "inspect " + name, method: http.MethodGet, path: "/containers/%s/json", name: name}
	err := c.call(ctx, inspect, &reply)
	switch {
	case errors.Is(err, pod.ErrNotFound):
		return pod.Down, nil
	case err != nil:
		return pod.Unknown, err
	case slices.Contains([]string{"configured", "created", "initialized", "stopped", "exited"}, reply.State.Status):
		return pod.Down, nil
	}
	return pod.Up, nil
}
