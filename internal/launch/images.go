package launch

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/pod/image"
)

func (l *Launcher) imageSpec() image.Spec {
	spec := image.Spec{Base: l.Settings.BaseImage, Packages: slices.Concat(l.wanted().debian, l.Settings.Packages)}
	if build := l.Dockerfile(); build != nil {
		spec.Dockerfile = &image.Custom{
			Title: build.File, Containerfile: build.Text, Target: build.Target, Args: build.Args, Owner: l.Sessions.ID,
			Context: func(ctx context.Context) (map[string][]byte, error) { return build.Files(ctx, l.Repo) },
		}
	}
	return spec
}

// usersBase is the image that the user, and no repository, has chosen to build on.
func (l *Launcher) usersBase() (spec image.Spec, isTheAgents bool) {
	spec.Base = l.Settings.BaseImage
	inForce, _ := l.Settings.Lookup("base_image")
	if own, _ := l.Settings.Own("base_image"); own.Origin != inForce.Origin {
		spec.Base = cmp.Or(own.Value.Text(), base.DefaultImage)
	}
	return spec, l.Dockerfile() == nil && spec.Base == l.Settings.BaseImage
}

// knownImages returns the images as they were last built.
func (l *Launcher) knownImages() (image.Images, bool) {
	images, known := l.imageStore().Known(l.imageSpec())
	spec, isTheAgents := l.usersBase()
	if isTheAgents {
		return images, known
	}
	users, alsoKnown := l.imageStore().Known(spec)
	return image.Images{Own: users.Own, Repo: images.Repo}, known && alsoKnown
}

func (l *Launcher) ensureImages(ctx context.Context) (image.Images, error) {
	images, err := l.imageStore().Ensure(ctx, l.engine(), l.imageSpec())
	spec, isTheAgents := l.usersBase()
	if err != nil || isTheAgents {
		return images, err
	}
	users, err := l.imageStore().Ensure(ctx, l.engine(), spec)
	return image.Images{Own: users.Own, Repo: images.Repo}, err
}
