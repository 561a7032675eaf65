package podman

import (
	"context"
	"net/http"
	"slices"

	"github.com/git-omh/git-omh/internal/pod"
)

// Info asks Podman about itself. That is slow beside a launch, so ask only when it matters.
func (c *Client) Info(ctx context.Context) (pod.Info, error) {
	var reply struct {
		Host struct {
			Arch              string
			CgroupVersion     string
			CgroupControllers []string
			OCIRuntime        struct{ Name string }
		}
		Store   struct{ GraphDriverName string }
		Version struct{ Version string }
	}
	info := request{doing: "describe itself", method: http.MethodGet, path: "/info"}
	if err := retryIfRaced(func() error { return c.call(ctx, info, &reply) }); err != nil {
		return pod.Info{}, err
	}
	// Only cgroups v2 can hand a controller to an ordinary user.
	delegated := func(controller string) bool {
		return reply.Host.CgroupVersion == "v2" && slices.Contains(reply.Host.CgroupControllers, controller)
	}
	return pod.Info{
		Version:       reply.Version.Version,
		Arch:          reply.Host.Arch,
		EndsAtLogout:  c.tunnel != nil && c.tunnel.endsPodsAtLogout(ctx),
		Runtime:       reply.Host.OCIRuntime.Name,
		StorageDriver: reply.Store.GraphDriverName,
		Enforces:      pod.Enforced{Memory: delegated("memory"), CPUs: delegated("cpu"), Pids: delegated("pids")},
	}, nil
}
