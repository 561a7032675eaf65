package image

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
)

// A Custom is an image whose recipe is not omh's: a repository's Dockerfile, or a service's image as it is.
type Custom struct {
	// Title names it in a sentence.
	Title, Containerfile, Target string
	Args                         map[string]string
	// Owner keeps an image that may hold one repository's files from another with the same recipe.
	Owner string
	// Context returns the files that the build may copy. It is called only for a build, and may be nil.
	Context func(context.Context) (map[string][]byte, error)
}

// Pulled is the Custom that is just the named image.
func Pulled(name string) *Custom { return &Custom{Title: name, Containerfile: "FROM " + name + "\n"} }

func customRecipe(c *Custom) recipe {
	key := fmt.Sprint(c.Containerfile, c.Target, c.Args, c.Owner)
	return recipe{kind: "custom", title: c.Title, from: key, custom: c}
}

// KnownCustom returns the image as it was last built, without asking the engine.
func (s Store) KnownCustom(c *Custom) (Image, bool) { return s.recall(customRecipe(c)) }

// EnsureCustom returns the image, which it builds if it is missing.
func (s Store) EnsureCustom(ctx context.Context, engine pod.Engine, c *Custom) (Image, error) {
	r, now := customRecipe(c), time.Now()
	_ = os.Chtimes(s.recordPath(r), now, now) // there is none before the first build
	return s.ensure(ctx, engine, r)
}

func (s Store) buildCustom(ctx context.Context, engine pod.Engine, r recipe) (string, error) {
	tell(s.Progress, "getting the image of "+r.title+", once")
	build := pod.Build{
		Tag: r.tag(), Containerfile: r.custom.Containerfile, Target: r.custom.Target, Args: r.custom.Args,
		Labels:   map[string]string{Label: r.kind},
		Progress: func(line string) { tell(s.Detail, notice.EscapeLine(line)) },
	}
	var err error
	if r.custom.Context != nil {
		if build.Files, err = r.custom.Context(ctx); err != nil {
			return "", err
		}
	}
	id, err := engine.Build(ctx, build)
	if err != nil {
		return "", notice.Errorf("can't get the image of %s: %s", r.title, notice.Escape(err.Error())).
			Hinting("try it with podman itself, which shows all of the output")
	}
	return id, nil
}
