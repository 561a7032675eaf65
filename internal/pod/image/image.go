// Package image builds the images that pods run: omh's own, and on top of it
// one with a repository's packages. A tag is a digest of its recipe, so an image
// is built once and shared by every repository that asks for the same.
package image

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
)

// Label is on every image that omh builds. Its value is "omh", "repo" or "custom".
const Label = "omh.image"

// A Spec says which images a launch needs.
type Spec struct {
	// Base is what omh's own image is built on. Empty means base.DefaultImage.
	Base string
	// Dockerfile, if set, makes the image that takes the place of Base.
	Dockerfile *Custom
	// Packages are the Debian packages that the repository's image adds.
	Packages []string
}

// Images are the two images of a pod. With no packages to add they are the same one.
type Images struct{ Own, Repo Image }

// An Image is one that has been built, with what was found in it.
type Image struct {
	ID  string `json:"id"`
	Tag string `json:"tag"`
	// Programs are the names on the image's PATH, in order.
	Programs []string `json:"programs"`
	// Path is the PATH that the image sets.
	Path string `json:"path,omitempty"`
}

// Has reports whether a program is on the image's PATH.
func (i Image) Has(program string) bool {
	_, found := slices.BinarySearch(i.Programs, program)
	return found
}

// A Store builds images and remembers them.
type Store struct {
	// Cache is omh's cache folder, usually ~/.cache/omh.
	Cache string
	// Progress announces each slow step, and Detail gets each line that a build prints. Either may be nil.
	Progress, Detail func(line string)
}

// Known returns the images as they were last built, without asking Podman.
func (s Store) Known(spec Spec) (images Images, ok bool) {
	if spec.Dockerfile != nil {
		built, ok := s.KnownCustom(spec.Dockerfile)
		if !ok {
			return Images{}, false
		}
		spec.Base = built.ID
	}
	images.Own, ok = s.recall(ownRecipe(spec))
	if !ok {
		return Images{}, false
	}
	images.Repo = images.Own
	if layer := repoRecipe(spec, images.Own); len(layer.packages) > 0 {
		images.Repo, ok = s.recall(layer)
	}
	return images, ok
}

// Ensure returns the images, building what is missing. With nothing missing it makes one call to Podman.
func (s Store) Ensure(ctx context.Context, engine pod.Engine, spec Spec) (Images, error) {
	if err := spec.Validate(); err != nil {
		return Images{}, err
	}
	if spec.Dockerfile != nil {
		built, err := s.EnsureCustom(ctx, engine, spec.Dockerfile)
		if err != nil {
			return Images{}, err
		}
		spec.Base, spec.Dockerfile = built.ID, nil
	}
	if images, ok := s.Known(spec); ok {
		s.markUsed(spec, images.Own)
		// Podman keeps an image for as long as another is built on it.
		if exists, err := engine.ImageExists(ctx, images.Repo.ID); exists || err != nil {
			return images, err
		}
	}
	own, err := s.ensure(ctx, engine, ownRecipe(spec))
	if err != nil {
		return Images{}, err
	}
	images := Images{Own: own, Repo: own}
	if layer := repoRecipe(spec, own); len(layer.packages) > 0 {
		images.Repo, err = s.ensure(ctx, engine, layer)
	}
	return images, err
}

var (
	// A Debian package's name, with an architecture or a version if it has one.
	packageName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[a-z0-9][a-z0-9+.-]*[a-z0-9+](:[a-z0-9]+)?(=[0-9][A-Za-z0-9.+:~-]*)?$`)
	})
	imageName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._/:@-]*$`) })
)

// Validate refuses a name that could be taken for anything else in a recipe.
func (s Spec) Validate() error {
	if s.Base != "" && !imageName().MatchString(s.Base) {
		return notice.Errorf("%q is not the name of an image", s.Base).
			Hinting("write base_image like %s", base.DefaultImage)
	}
	for _, name := range s.Packages {
		if !packageName().MatchString(name) {
			return notice.Errorf("%q is not the name of a Debian package", name).
				Hinting("give packages one name each, such as libpq-dev")
		}
	}
	return nil
}

// A recipe is base.Containerfile with its arguments, or else a Custom.
type recipe struct {
	kind, title string
	from        string
	packages    []string
	custom      *Custom
}

func ownRecipe(spec Spec) recipe {
	return recipe{
		kind:     "omh",
		title:    "omh's image",
		from:     cmp.Or(spec.Base, base.DefaultImage),
		packages: base.ImagePackages(),
	}
}

func repoRecipe(spec Spec, own Image) recipe {
	packages := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(spec.Packages))), func(name string) bool {
		return slices.Contains(base.ImagePackages(), name)
	})
	return recipe{kind: "repo", title: "this repository's image", from: own.ID, packages: packages}
}

func (r recipe) digest() string {
	sum := sha256.Sum256([]byte(strings.Join(append([]string{base.Containerfile, r.from}, r.packages...), "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}

func (r recipe) tag() string { return "localhost/omh/" + r.kind + ":" + r.digest() }

const recordVersion = 1

type record struct {
	Version int `json:"version"`
	Image
}

func (s Store) recordPath(r recipe) string {
	return filepath.Join(s.Cache, "images", r.digest()+".json")
}

// recall takes a record that it can't read for none, since it can be made again.
func (s Store) recall(r recipe) (Image, bool) {
	var stored record
	content, err := os.ReadFile(s.recordPath(r))
	if err != nil || json.Unmarshal(content, &stored) != nil || stored.Version != recordVersion || stored.ID == "" {
		return Image{}, false
	}
	return stored.Image, true
}
