package kubernetes

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
)

// A Builder is the Podman of this computer. A cluster builds nothing.
type Builder interface {
	pod.Runner
	// Push sends an image to a registry as REPOSITORY:TAG, and returns the digest of its manifest there.
	Push(ctx context.Context, image, destination string) (string, error)
}

const recordVersion = 1

// A record is an image that has been pushed. Its Reference is its id on this engine.
type record struct {
	Version   int    `json:"version"`
	Tag       string `json:"tag"`
	LocalID   string `json:"local_id"`
	Reference string `json:"reference"`
	Arch      string `json:"arch"`
	// Borrowed says that the builder had the image already, for pods of its own.
	Borrowed bool `json:"borrowed,omitempty"`
}

// Build makes an image on this computer, unless that has the tag already, and pushes it.
func (b *Backend) Build(ctx context.Context, build pod.Build) (string, error) {
	arch, err := b.arch(ctx)
	if err != nil {
		return "", err
	}
	image := record{Version: recordVersion, Tag: build.Tag, Arch: arch}
	image.LocalID, err = b.Builder.ImageID(ctx, build.Tag)
	image.Borrowed = err == nil
	if errors.Is(err, pod.ErrNotFound) {
		image.LocalID, err = b.Builder.Build(ctx, b.onLocalBase(ctx, build))
	}
	if err != nil {
		return "", err
	}

	repository := strings.TrimSuffix(b.Registry, "/") + "/omh"
	b.tell("pushing the image to " + repository + ", once")
	// A tag keeps an image from the registry's collector. One recipe can give several, so it has the id too.
	tag := fmt.Sprintf("%s-%.12s", label(strings.ReplaceAll(path.Base(build.Tag), ":", "-")), image.LocalID)
	digest, err := b.Builder.Push(ctx, build.Tag, repository+":"+tag)
	if err != nil {
		return "", err
	}
	image.Reference = repository + "@" + digest
	if err := atomicfile.WriteJSON(b.recordPath(build.Tag), image, 0o644); err != nil {
		return "", fmt.Errorf("record the pushed image: %w", err)
	}
	return image.Reference, nil
}

// onLocalBase spares a build the download of a base that this computer pushed, and still has.
func (b *Backend) onLocalBase(ctx context.Context, build pod.Build) pod.Build {
	build.Args = maps.Clone(build.Args)
	for name, value := range build.Args {
		if base, pushed := b.recordOf(value); pushed {
			if kept, _ := b.Builder.ImageExists(ctx, base.LocalID); kept {
				build.Args[name] = base.LocalID
			}
		}
	}
	return build
}

// arch returns the builder's architecture, and refuses a cluster that is known to have no node of it.
func (b *Backend) arch(ctx context.Context) (string, error) {
	info, err := b.Builder.Info(ctx)
	if err != nil {
		return "", fmt.Errorf("images for the cluster %s are built on this computer: %w", b.Context, err)
	}
	// Most users may not list the nodes. They learn of a mismatch when a pod can't be scheduled.
	out, _ := b.run(ctx, "list the nodes", nil,
		"get", "nodes", "--output=jsonpath={.items[*].status.nodeInfo.architecture}")
	theirs := slices.Compact(slices.Sorted(strings.FieldsSeq(string(out))))
	if len(theirs) > 0 && !slices.Contains(theirs, info.Arch) {
		return "", notice.Errorf("the nodes of the cluster %s are %s, and this computer builds images for %s",
			b.Context, notice.EscapeLine(strings.Join(theirs, " and ")), info.Arch).
			Hinting("add %s nodes to the cluster, or run omh on a computer with its architecture", info.Arch)
	}
	return info.Arch, nil
}

// ImageExists reports whether this computer has pushed the image, and no node has since failed to pull it.
func (b *Backend) ImageExists(_ context.Context, name string) (bool, error) {
	_, pushed := b.recordOf(name)
	return pushed, nil
}

// ImageID returns the reference, by digest, of an image that has been pushed.
func (b *Backend) ImageID(_ context.Context, name string) (string, error) {
	image, pushed := b.recordOf(name)
	if !pushed {
		return "", fmt.Errorf("the image %s: %w", name, pod.ErrNotFound)
	}
	return image.Reference, nil
}

// RemoveImage removes what was built on this computer for the cluster. The registry's copy stays.
func (b *Backend) RemoveImage(ctx context.Context, name string) error {
	image, pushed := b.recordOf(name)
	if !pushed {
		return nil
	}
	if !image.Borrowed {
		if err := b.Builder.RemoveImage(ctx, image.Tag); err != nil {
			return err
		}
	}
	if err := os.Remove(b.recordPath(image.Tag)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("forget the image %s: %w", name, err)
	}
	return nil
}

// forgetImage makes the next launch push an image again, since the registry may have dropped it.
func (b *Backend) forgetImage(reference string) {
	if image, pushed := b.recordOf(reference); pushed {
		_ = os.Remove(b.recordPath(image.Tag)) // the failed pull is the fault to report
	}
}

func (b *Backend) recordsDir() string {
	return filepath.Join(b.Cache, "pushed", fmt.Sprintf("%.8x", sha256.Sum256([]byte(b.Registry))))
}

func (b *Backend) recordPath(tag string) string {
	return filepath.Join(b.recordsDir(), fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(tag))))
}

// recordOf finds an image by its tag or its reference. A record that can't be read is as good as none.
func (b *Backend) recordOf(name string) (record, bool) {
	entries, _ := os.ReadDir(b.recordsDir())
	for _, entry := range entries {
		var image record
		content, _ := os.ReadFile(filepath.Join(b.recordsDir(), entry.Name()))
		valid := json.Unmarshal(content, &image) == nil && image.Version == recordVersion && image.Reference != ""
		if valid && (image.Tag == name || image.Reference == name) {
			return image, true
		}
	}
	return record{}, false
}
