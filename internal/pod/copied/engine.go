package copied

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/file/mirror"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/streams"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// An Engine runs pods through a Backend, on copies of the files that they mount.
type Engine struct {
	Backend
	// Name is the engine's in the settings, and Setup changes whenever they would lead elsewhere.
	Name, Setup string
	Home        home.Home
	Owner       Owner
	// Nearby says that the engine's disk is this computer's own.
	Nearby bool
	// KeeperImage returns an image for the keeper, and keeps its record under cache.
	KeeperImage func(ctx context.Context, cache string) (string, error)
	// GuestBinary returns the Linux build of omh for an architecture.
	GuestBinary func(arch string) (string, error)

	mutex sync.Mutex
	// volume is the name that the keeper last gave for it.
	volume string
	// failure spares each of a command's many calls its own wait for an engine that can't be reached.
	failure  error
	failedAt time.Time
}

var _ pod.Engine = (*Engine)(nil)

// Check returns an error, with the way out, if the engine can't be used.
func (e *Engine) Check(ctx context.Context) error {
	const remembered = 3 * time.Second
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if time.Since(e.failedAt) < remembered {
		return e.failure
	}
	err := e.Backend.Check(ctx)
	if err != nil && ctx.Err() == nil {
		e.failure, e.failedAt = err, time.Now()
	}
	return err
}

// owned keeps two computers' pods apart, even where their users and paths are the same.
func (e *Engine) owned(podName string) string { return podName + "-" + string(e.Owner) }

// StartPod sends what the pod mounts, and starts it.
func (e *Engine) StartPod(ctx context.Context, spec pod.Spec) error {
	own := pod.Spec{Name: e.owned(spec.Name), Labels: map[string]string{OwnerLabel: string(e.Owner)}}
	maps.Copy(own.Labels, spec.Labels)
	var mounts []pod.Mount
	for _, container := range spec.Containers {
		mounts = append(mounts, container.Mounts...)
		if container.Secrets != nil {
			container.Command, container.Args = []string{paths.Omh, "guest", "keeper", "with-secrets"}, nil
		}
		own.Containers = append(own.Containers, inVolume(container))
	}
	if err := e.send(ctx, slices.DeleteFunc(mounts, func(m pod.Mount) bool { return m.Mirror })); err != nil {
		return err
	}
	if err := e.Backend.StartPod(ctx, own); err != nil {
		return err
	}

	for _, container := range spec.Containers {
		if container.Secrets == nil {
			continue
		}
		secrets := streams.Secrets{Command: slices.Concat(container.Command, container.Args), Env: container.Secrets}
		if err := e.giveSecrets(ctx, Place{Pod: own.Name, Container: container.Name}, secrets); err != nil {
			err = fmt.Errorf("give %s its secrets: %w", container.Name, err)
			return errors.Join(err, e.Backend.RemovePod(context.WithoutCancel(ctx), own.Name))
		}
	}
	return nil
}

func (e *Engine) giveSecrets(ctx context.Context, place Place, secrets streams.Secrets) error {
	stream, err := e.Exec(ctx, place, []string{paths.Omh, "guest", "keeper", "give-secrets"})
	if err != nil {
		return err
	}
	defer stream.Close()
	defer context.AfterFunc(ctx, func() { stream.Close() })()
	if err := streams.Send(stream, secrets); err != nil {
		return err
	}
	return streams.Receive(stream, new(streams.Answer))
}

// RunOnce sends what the container mounts, runs it, and brings back the mounts that are mirrored.
func (e *Engine) RunOnce(ctx context.Context, container pod.Container) (pod.Result, error) {
	for name, value := range container.Env {
		if err := e.refuseCredential(name, name+"="+value); err != nil {
			return pod.Result{}, err
		}
	}
	if err := e.send(ctx, container.Mounts); err != nil {
		return pod.Result{}, err
	}
	result, err := e.Backend.RunOnce(ctx, inVolume(container))
	var mirrored []mirror.Tree
	for _, mount := range container.Mounts {
		if mount.Mirror {
			mirrored = append(mirrored, treeOf(mount))
		}
	}
	if err != nil || mirrored == nil {
		return result, err
	}
	report, err := e.Pull(ctx, mirrored...)
	return result, errors.Join(err, e.refuseStuck(report))
}

func (e *Engine) refuseStuck(report mirror.Report) error {
	if report.Stuck == nil {
		return nil
	}
	first := report.Stuck[0]
	return notice.Errorf("%s can't be copied for the engine %s: %s", e.Home.Label(first.Path), e.Name, first.Reason).
		Hinting("make it readable, or move it away")
}

// RemovePod kills a pod's containers and removes it. Its files stay in the volume.
func (e *Engine) RemovePod(ctx context.Context, name string) error {
	if err := e.Check(ctx); err != nil {
		return err
	}
	if err := e.Backend.RemovePod(ctx, e.owned(name)); err != nil {
		return err
	}
	return e.endRelay(name)
}

// State says whether a pod's container runs.
func (e *Engine) State(ctx context.Context, podName, container string) (pod.State, error) {
	if err := e.Check(ctx); err != nil {
		return pod.Unknown, err
	}
	return e.Backend.State(ctx, e.owned(podName), container)
}

// Logs returns the last lines that a pod's container printed.
func (e *Engine) Logs(ctx context.Context, podName, container string) (string, error) {
	return e.Backend.Logs(ctx, e.owned(podName), container)
}

// ListPods returns this owner's pods that have a label.
func (e *Engine) ListPods(ctx context.Context, label string) ([]pod.Listing, error) {
	all, err := e.Backend.ListPods(ctx, label)
	var own []pod.Listing
	for _, listed := range all {
		if listed.Labels[OwnerLabel] == string(e.Owner) {
			listed.Name = strings.TrimSuffix(listed.Name, e.owned(""))
			own = append(own, listed)
		}
	}
	return own, err
}

// Dial connects to a socket that one of a pod's containers serves.
func (e *Engine) Dial(ctx context.Context, socket pod.Socket) (net.Conn, error) {
	socket.Pod, socket.Source = e.owned(socket.Pod), volumePath(socket.Source)
	place, path := e.Reach(socket)
	conn, err := e.openStream(ctx, place)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := streams.Connect(conn, path); err != nil {
		return nil, err
	}
	return conn, nil
}
