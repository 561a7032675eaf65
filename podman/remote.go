package podman

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
)

// A Remote is a Podman that doesn't have the host's files: one over ssh, or a Podman machine.
// Its pods mount paths inside the owner's volume, where that lies on its own disk.
type Remote struct {
	*Client
	address string
	owner   copied.Owner
	// cache is a file for the facts, which are slow to ask for.
	cache string

	learning sync.Mutex
	facts    remoteFacts
}

type remoteFacts struct {
	Version int `json:"version"`
	// Of is the address and the owner that they hold for.
	Of string `json:"of"`
	// User is UID:GID of the service, and Volume the volume's folder.
	User   string `json:"user"`
	Volume string `json:"volume"`
}

var _ copied.Backend = (*Remote)(nil)

// NewRemote takes ssh://[USER@]HOST[:PORT][/SOCKET], unix://SOCKET, the name of
// one of Podman's connections, or Machine. It keeps what it learns in the folder cache.
func NewRemote(address string, owner copied.Owner, cache string) *Remote {
	find := func(ctx context.Context) (*Client, error) { return connectTo(ctx, address) }
	return &Remote{Client: &Client{find: find}, address: address, owner: owner, cache: filepath.Join(cache, "podman.json")}
}

// learn finds the service's ids and the volume's folder, and makes the volume if afresh is set or they aren't known.
func (r *Remote) learn(ctx context.Context, afresh bool) (volume string, err error) {
	r.learning.Lock()
	defer r.learning.Unlock()
	of := r.address + " " + string(r.owner)
	if r.facts.Of == "" {
		content, _ := os.ReadFile(r.cache)
		_ = json.Unmarshal(content, &r.facts) // what can't be read is asked for
	}
	if afresh || r.facts.Version != 1 || r.facts.Of != of {
		facts := remoteFacts{Version: 1, Of: of}
		if facts.User, err = r.askUser(ctx); err != nil {
			return "", err
		}
		if facts.Volume, err = r.ensureVolume(ctx); err != nil {
			return "", err
		}
		if err := atomicfile.WriteJSON(r.cache, facts, 0o644); err != nil {
			return "", err
		}
		r.facts = facts
	}
	if r.user != r.facts.User {
		r.user = r.facts.User
	}
	return r.facts.Volume, nil
}

func (r *Remote) askUser(ctx context.Context) (string, error) {
	type mapping []struct {
		HostID int `json:"host_id"`
	}
	var reply struct {
		Host struct {
			Security   struct{ Rootless bool }
			IDMappings struct{ UIDMap, GIDMap mapping }
		}
	}
	info := request{doing: "describe itself", method: http.MethodGet, path: "/info"}
	if err := retryIfRaced(func() error { return r.call(ctx, info, &reply) }); err != nil {
		return "", err
	}
	ids := reply.Host.IDMappings
	if !reply.Host.Security.Rootless || len(ids.UIDMap) == 0 || len(ids.GIDMap) == 0 {
		return "", notice.Errorf("the Podman at %s runs as root, and omh's pods are rootless", r.address).
			Hinting("connect as an ordinary user; for a Podman machine: podman machine set --rootful=false")
	}
	return fmt.Sprintf("%d:%d", ids.UIDMap[0].HostID, ids.GIDMap[0].HostID), nil
}

func (r *Remote) ensureVolume(ctx context.Context) (dir string, err error) {
	name := r.owner.Volume()
	var volume struct{ Mountpoint string }
	inspect := request{doing: "inspect " + name, method: http.MethodGet, path: "/volumes/%s/json", name: name}
	if err := r.call(ctx, inspect, &volume); !errors.Is(err, pod.ErrNotFound) {
		return volume.Mountpoint, err
	}
	create := request{doing: "make the volume " + name, method: http.MethodPost, path: "/volumes/create"}
	create.body = struct {
		Name  string
		Label map[string]string
	}{name, map[string]string{copied.OwnerLabel: string(r.owner)}}
	if err := r.call(ctx, create, &volume); err != nil {
		// Another omh may have made it meanwhile.
		if r.call(ctx, inspect, &volume) != nil {
			return "", err
		}
	}
	return volume.Mountpoint, nil
}

func below(volume string, container pod.Container) pod.Container {
	container.Mounts = slices.Clone(container.Mounts)
	for i, mount := range container.Mounts {
		container.Mounts[i].Source = path.Join(volume, mount.Source)
	}
	return container
}

// StartPod starts a pod whose mounts are in the volume.
func (r *Remote) StartPod(ctx context.Context, spec pod.Spec) error {
	volume, err := r.learn(ctx, false)
	if err != nil {
		return err
	}
	spec.Containers = slices.Clone(spec.Containers)
	for i, container := range spec.Containers {
		spec.Containers[i] = below(volume, container)
	}
	return r.Client.StartPod(ctx, spec)
}

// RunOnce runs a container whose mounts are in the volume.
func (r *Remote) RunOnce(ctx context.Context, container pod.Container) (pod.Result, error) {
	volume, err := r.learn(ctx, false)
	if err != nil {
		return pod.Result{}, err
	}
	return r.Client.RunOnce(ctx, below(volume, container))
}

// Reach goes through the keeper, since the sockets are in the volume.
func (r *Remote) Reach(socket pod.Socket) (copied.Place, string) {
	return copied.Place{}, path.Join(copied.VolumeInKeeper, socket.Source)
}

// StartKeeper copies omh into a new container, and starts that. The container stays when it
// ends, since `podman volume prune` deletes a volume that no container names.
func (r *Remote) StartKeeper(ctx context.Context, keeper copied.Keeper) error {
	if state, err := r.stateOf(ctx, keeper.Name); err != nil || state == pod.Up {
		return err
	}
	if _, err := r.learn(ctx, true); err != nil {
		return err
	}
	archive, err := archiveOf(keeper.Binary, path.Base(copied.BinaryInKeeper))
	if err != nil {
		return err
	}
	spec := specOf(pod.Container{
		Image:   keeper.Image,
		Command: []string{copied.BinaryInKeeper, "guest", "keeper", "hold"},
		Env:     map[string]string{"HOME": "/tmp"},
	}, keeper.Name, "", map[string]string{copied.OwnerLabel: string(r.owner)})
	spec.Volumes = []namedVolume{{r.owner.Volume(), copied.VolumeInKeeper, []string{"nocopy", "exec"}}}

	r.discard(ctx, keeper.Name) // it has gone idle, or its start was cut short
	if err := r.create(ctx, spec); err != nil {
		return err
	}
	copyIn := request{
		doing: "copy omh to " + keeper.Name, method: http.MethodPut, path: "/containers/%s/archive", name: keeper.Name,
		query: url.Values{"path": {path.Dir(copied.BinaryInKeeper)}}, archive: archive,
	}
	if err := r.call(ctx, copyIn, nil); err != nil {
		return err
	}
	if err := r.start(ctx, keeper.Name); err != nil {
		return err
	}
	r.discardOldKeepers(ctx)
	return nil
}

// discardOldKeepers removes those that other builds of omh have left, and that have ended.
func (r *Remote) discardOldKeepers(ctx context.Context) {
	filters := map[string][]string{"volume": {r.owner.Volume()}, "status": {"exited"}}
	list := request{doing: "list containers", method: http.MethodGet, path: "/containers/json"}
	list.query = url.Values{"all": {"true"}, "filters": {asJSON(filters)}}
	var ended []struct{ ID string }
	_ = r.call(ctx, list, &ended) // the next keeper's start tries again
	for _, container := range ended {
		r.discard(ctx, container.ID)
	}
}

func archiveOf(program, name string) ([]byte, error) {
	content, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))}); err != nil {
		return nil, err
	}
	_, err = archive.Write(content)
	err = errors.Join(err, archive.Close())
	return out.Bytes(), err
}
