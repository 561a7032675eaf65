package kubernetes

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
)

const keeperContainer = "keeper"

// awaitBinary becomes the keeper once omh's binary is at $0, and gives up if none comes in a quarter of an hour.
const awaitBinary = `trap 'exit 1' TERM; tries=0
until [ -x "$0" ]; do
	tries=$((tries + 1)); [ "$tries" -lt 9000 ] || exit 1
	sleep 0.1
done
exec "$0" guest keeper hold`

// receiveBinary puts its input at $0 if all $1 bytes of it come.
const receiveBinary = `set -e; trap 'rm -f "$0.$$"' EXIT
head -c "$1" >"$0.$$"
[ "$(wc -c <"$0.$$")" -eq "$1" ]
chmod 755 "$0.$$"
mv "$0.$$" "$0"`

// StartKeeper makes the claim if there is none, and returns once the keeper has its binary.
func (b *Backend) StartKeeper(ctx context.Context, keeper copied.Keeper) error {
	claim, err := b.ensureClaim(ctx)
	if err != nil {
		return err
	}
	p := b.newPod(label(keeper.Name), noNetwork)
	b.add(p, pod.Container{
		Name: keeperContainer, Image: keeper.Image, Env: map[string]string{"HOME": "/tmp"},
		Command: []string{"sh", "-c", awaitBinary, copied.BinaryInKeeper},
		Mounts:  []pod.Mount{{Target: copied.VolumeInKeeper}},
	}, helperShare)
	b.place(p, claim)

	name := p.Metadata.Name
	for attempt := 1; ; attempt++ {
		runs, err := b.sweep(ctx, name)
		if err != nil {
			return err
		}
		if !runs {
			return b.makeKeeper(ctx, p, keeper.Binary)
		}
		probe := execArgs(name, keeperContainer, []string{"test", "-x", copied.BinaryInKeeper})
		if _, err := b.run(ctx, "look for omh in the keeper", nil, probe...); err == nil {
			return nil
		}
		// Either the omh that made it was cut off, or it has just ended for want of work.
		if err := b.sendBinary(ctx, name, keeper.Binary); err == nil || attempt == 3 || ctx.Err() != nil {
			return err
		}
		time.Sleep(time.Second)
	}
}

func (b *Backend) makeKeeper(ctx context.Context, p *podObject, binary string) error {
	name := p.Metadata.Name
	if err := unlessTaken(b.create(ctx, "make the keeper's pod", b.standingPolicy(), p)); err != nil {
		return err
	}
	if _, err := b.await(ctx, named(name), map[string]string{name: keeperContainer}); err != nil {
		b.discard(ctx, name) // the next try may have other settings
		return err
	}
	return b.sendBinary(ctx, name, binary)
}

// sweep removes the owner's keepers and one-off pods that have ended, and reports whether the named one runs.
func (b *Backend) sweep(ctx context.Context, name string) (runs bool, err error) {
	pods, err := list[podObject](ctx, b, "look for the keeper", "pods", b.selecting("!"+groupLabel))
	if err != nil {
		return false, err
	}
	var ended []string
	for _, p := range pods {
		isKeeper := p.Metadata.Name == name
		switch {
		case p.ended(), isKeeper && (!p.Metadata.Deleted.IsZero() || p.Status.stateOf(keeperContainer) == exited):
			ended = append(ended, p.Metadata.Name)
		case isKeeper:
			runs = p.runs(keeperContainer)
		}
	}
	if ended != nil {
		_, err = b.runFor(ctx, removalTimeout, "remove the pods that have ended", nil,
			slices.Concat([]string{"delete", "pods", "--ignore-not-found"}, ended)...)
	}
	return runs, err
}

func (b *Backend) sendBinary(ctx context.Context, name, binary string) error {
	file, err := os.Open(binary)
	if err != nil {
		return fmt.Errorf("read omh's binary for the keeper: %w", err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return fmt.Errorf("read omh's binary for the keeper: %w", err)
	}
	command := []string{"sh", "-c", receiveBinary, copied.BinaryInKeeper, strconv.FormatInt(info.Size(), 10)}
	_, err = b.runFor(ctx, 10*time.Minute, "send omh to the keeper", file, execArgs(name, keeperContainer, command)...)
	return err
}

func named(name string) string { return "--field-selector=metadata.name=" + name }

// findKeeper returns the keeper's pod, or ErrNotFound.
func (b *Backend) findKeeper(ctx context.Context, name string) (podObject, error) {
	pods, err := list[podObject](ctx, b, "look for the keeper", "pods", named(name))
	if err != nil {
		return podObject{}, err
	}
	if len(pods) == 0 {
		return podObject{}, fmt.Errorf("the keeper %s: %w", name, pod.ErrNotFound)
	}
	return pods[0], nil
}

// discard asks for a pod's removal, and doesn't wait. One that stays ends by itself, and is swept later.
func (b *Backend) discard(ctx context.Context, name string) {
	_, _ = b.run(context.WithoutCancel(ctx), "remove "+name, nil,
		"delete", "pod", name, "--ignore-not-found", "--wait=false", "--grace-period=1")
}
