package copied

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/mirror"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

func volumePath(hostPath string) string { return path.Join(paths.Files, hostPath) }

// sourceOf follows a source that is itself a link, as a mount would. Links above it only name the copy.
func sourceOf(mount pod.Mount) string {
	target, err := filepath.EvalSymlinks(mount.Source)
	parent, _ := filepath.EvalSymlinks(filepath.Dir(mount.Source))
	if err != nil || mount.Mirror || target == filepath.Join(parent, filepath.Base(mount.Source)) {
		return mount.Source
	}
	return target
}

// inVolume returns the container as a Backend takes it.
func inVolume(container pod.Container) pod.Container {
	container.Secrets, container.Mounts = nil, slices.Clone(container.Mounts)
	for i, mount := range container.Mounts {
		container.Mounts[i].Source = volumePath(sourceOf(mount))
	}
	return container
}

func treeOf(mount pod.Mount) mirror.Tree {
	return mirror.Tree{
		Path: sourceOf(mount), OneWay: !mount.Mirror, Omit: mount.Omit,
		Additive: mount.Additive, SkipIgnored: mount.SkipIgnored,
	}
}

// send copies what has changed in the mounts' sources. With no mounts it needs no keeper, and so no image.
func (e *Engine) send(ctx context.Context, mounts []pod.Mount) error {
	var whole []string
	for _, mount := range mounts {
		if !mount.Mirror && mount.Omit == nil && !mount.SkipIgnored {
			whole = append(whole, sourceOf(mount)+"/")
		}
	}
	var trees []mirror.Tree
	for _, mount := range mounts {
		if mount.Secret != "" && !e.Nearby {
			return notice.Errorf("%s would be stored on the disk of the engine %s", mount.Secret, e.Name).
				Hinting("launch with --engine %s", pod.Local)
		}
		tree := treeOf(mount)
		isSent := slices.ContainsFunc(whole, func(outer string) bool { return strings.HasPrefix(tree.Path, outer) })
		if !isSent || !tree.OneWay {
			trees = append(trees, tree)
		}
	}
	if trees == nil {
		return nil
	}
	defer trace.Step(ctx, "copy the mounts")()
	report, err := e.Push(ctx, trees...)
	if err != nil {
		return err
	}
	return e.refuseStuck(report)
}
