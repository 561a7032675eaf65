package podman

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/internal/pod"
)

type podSpec struct {
	Name    string            `json:"name"`
	Labels  map[string]string `json:"labels,omitempty"`
	NoInfra bool              `json:"no_infra"`
}

// StartPod makes a pod and starts its containers side by side. If it fails or
// ctx ends, nothing is left. A name that is taken gives ErrConflict, and the pod
// that has it is left alone.
func (c *Client) StartPod(ctx context.Context, spec pod.Spec) error {
	if err := c.Check(ctx); err != nil {
		return err
	}
	steady, cancel := uninterrupted(ctx)
	defer cancel()
	create := request{
		doing:  "make the pod " + spec.Name,
		method: http.MethodPost,
		path:   "/pods/create",
		body:   podSpec{spec.Name, spec.Labels, true},
	}
	err := c.call(steady, create, nil)
	if _, declined := errors.AsType[*apiError](err); declined {
		return err
	}
	if err == nil {
		err = c.launchAll(steady, spec, func(container pod.Container) bool { return container.Beside == "" })
	}
	if err == nil {
		err = c.launchAll(steady, spec, func(container pod.Container) bool { return container.Beside != "" })
	}
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		cleanup, cancel := uninterrupted(ctx)
		defer cancel()
		_ = c.RemovePod(cleanup, spec.Name) // the first fault is the one to report
	}
	return err
}

// launchAll makes the containers in their order, and starts each at once. The
// agent's comes first, since its many mounts make it the slowest to start.
func (c *Client) launchAll(ctx context.Context, spec pod.Spec, wanted func(pod.Container) bool) error {
	var starts errgroup.Group
	for _, container := range spec.Containers {
		if !wanted(container) {
			continue
		}
		name := ContainerName(spec.Name, container.Name)
		if err := c.create(ctx, specOf(container, name, spec.Name, spec.Labels)); err != nil {
			return cmp.Or(starts.Wait(), err)
		}
		starts.Go(func() error { return c.start(ctx, name) })
	}
	return starts.Wait()
}

// uninterrupted outlives ctx, within reason. Podman goes on with a request that
// its client gives up, so what it makes can only be removed once it has answered.
func uninterrupted(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), 10*time.Minute)
}

// RemovePod kills a pod's containers and removes it. An absent pod is no error.
func (c *Client) RemovePod(ctx context.Context, name string) error {
	return c.forceRemove(ctx, "remove the pod "+name, "/pods/%s", name)
}

func (c *Client) forceRemove(ctx context.Context, doing, path, name string) error {
	remove := request{
		doing:  doing,
		method: http.MethodDelete,
		path:   path,
		name:   name,
		query:  url.Values{"force": {"true"}, "timeout": {"0"}},
	}
	return retryIfRaced(func() error { return unlessNotFound(c.call(ctx, remove, nil)) })
}

// ListPods returns the pods that have a label, given as "KEY" or "KEY=VALUE".
func (c *Client) ListPods(ctx context.Context, label string) ([]pod.Listing, error) {
	var pods []pod.Listing
	list := request{doing: "list pods", method: http.MethodGet, path: "/pods/json", query: withLabel(label)}
	if err := retryIfRaced(func() error { return c.call(ctx, list, &pods) }); err != nil {
		return nil, err
	}
	for _, listed := range pods {
		for i, container := range listed.Containers {
			listed.Containers[i].Name = strings.TrimPrefix(container.Name, ContainerName(listed.Name, ""))
		}
	}
	return pods, nil
}

// retryIfRaced repeats a call that is safe to repeat. Podman fails a listing when another
// process removes one of its entries meanwhile, and a removal when a container ends by itself.
func retryIfRaced(call func() error) error {
	for attempt := 1; ; attempt++ {
		err := call()
		if _, declined := errors.AsType[*apiError](err); !declined || attempt == 4 {
			return err
		}
	}
}
