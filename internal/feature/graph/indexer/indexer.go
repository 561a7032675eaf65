// Package indexer keeps a repository's shared layer of the code graph up to date. The
// host only looks for changes: parsing happens in a container that has the checkout
// read-only and no network.
package indexer

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/astgrep"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/internal/pod/npm"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/session"
)

// Where a container has the layers and the parser.
const (
	SharedInPod  = "/opt/omh/graph"
	OverlayInPod = "/omh/graph"
	ParserInPod  = "/opt/omh/ast-grep"
)

// InPod returns a session's places as its container has them.
func InPod() graph.Places {
	return graph.Places{
		Project: paths.Work,
		Shared:  SharedInPod,
		Overlay: OverlayInPod,
		ASTGrep: ParserInPod + "/ast-grep",
	}
}

// KeptInPod lists what a pod with a copy of the overlay makes for itself. The host sends it only the base.
func KeptInPod() []string { return []string{store.Tree, "ready", "lock"} }

// OfCheckout returns the host's places for the checkout's graph.
func OfCheckout(sessions *session.Store) graph.Places {
	return graph.Places{Project: sessions.Repo.Root, Shared: sessions.CachePath("graph", "shared")}
}

// OfSession returns the host's places for a session's graph.
func OfSession(s *session.Session) graph.Places {
	return graph.Places{Project: s.Dir(), Shared: OfCheckout(s.Store).Shared, Overlay: s.StatePath("graph")}
}

// Indexed reports whether the checkout has ever been indexed.
func Indexed(sessions *session.Store) bool {
	_, err := os.Stat(filepath.Join(OfCheckout(sessions).Shared, store.Tree))
	return err == nil
}

// An Indexer indexes one checkout.
type Indexer struct {
	Sessions *session.Store
	// Images builds omh's own image on BaseImage, if it must. Its Progress is the indexer's too.
	Images    image.Store
	BaseImage string
}

// Update indexes the checkout, unless nothing has changed. It returns the number of source files.
func (x Indexer) Update(ctx context.Context) (files int, err error) {
	unlock, err := atomicfile.Lock(ctx, x.Sessions.CachePath("graph", "indexer.lock"))
	if err != nil {
		return 0, err
	}
	defer unlock()
	places := OfCheckout(x.Sessions)
	stored := graph.Stored{Places: places}
	behind, files, err := stored.Behind()
	if err != nil || files == 0 && !Indexed(x.Sessions) {
		return files, err
	}
	if behind {
		if err := os.MkdirAll(places.Shared, 0o700); err != nil {
			return files, err
		}
		x.Images.Progress("indexing " + notice.Count(files, "source file"))
		if _, err := x.run(ctx, []pod.Mount{{Source: places.Shared, Target: SharedInPod, Mirror: true}}, "index"); err != nil {
			return files, err
		}
	}
	return files, stored.KeepOrientation()
}

// Ask answers a question that needs the parser and git, which the stored index can't.
func (x Indexer) Ask(ctx context.Context, tool, arg string) (string, error) {
	history := x.Sessions.Repo.CommonDir
	return x.run(ctx, []pod.Mount{
		{Source: OfCheckout(x.Sessions).Shared, Target: SharedInPod, ReadOnly: true},
		{Source: history, Target: history, ReadOnly: true},
	}, "query", tool, arg)
}

func (x Indexer) run(ctx context.Context, mounts []pod.Mount, args ...string) (string, error) {
	return x.runOn(ctx, x.Sessions.Repo.Root, mounts, args...)
}

// runOn mounts the project at its own path, which is where a linked worktree's git directory expects it.
func (x Indexer) runOn(ctx context.Context, project string, mounts []pod.Mount, args ...string) (string, error) {
	// The checkout has files that no session gets, so it never goes to another computer.
	engine := x.Sessions.Engines.Named(pod.Local)
	if err := engine.Check(ctx); err != nil {
		return "", err
	}
	site, err := pod.SiteOf(ctx, engine, x.Images.Cache)
	if err != nil {
		return "", err
	}
	binary, err := pod.GuestBinary(site.Arch)
	if err != nil {
		return "", err
	}
	built := x.Images
	built.Cache = site.Cache
	images, err := built.Ensure(ctx, engine, image.Spec{Base: x.BaseImage})
	if err != nil {
		return "", err
	}
	parser, err := astgrep.Ensure(ctx, npm.Installer{Cache: x.Images.Cache, Progress: x.Images.Progress,
		Image: func(context.Context) (pod.Engine, string, error) { return engine, images.Own.ID, nil }}, site.Arch)
	if err != nil {
		return "", err
	}
	places := InPod()
	places.Project = project
	files := pod.Mount{Source: project, Target: project, ReadOnly: true, SkipIgnored: true}
	if project != x.Sessions.Repo.Root {
		files.SkipIgnored, files.Omit = false, []string{".git"} // as a session's worktree is copied for its pod
	}
	container := pod.Container{
		Name:    "indexer",
		Image:   images.Own.ID,
		Env:     map[string]string{"HOME": OverlayInPod},
		Command: append([]string{"nice", paths.Omh, "guest", "graph"}, args...),
		Mounts: append(mounts,
			files,
			pod.Mount{Source: binary, Target: paths.Omh, ReadOnly: true},
			pod.Mount{Source: filepath.Dir(parser), Target: ParserInPod, ReadOnly: true}),
	}
	if !slices.ContainsFunc(mounts, func(m pod.Mount) bool { return m.Target == OverlayInPod }) {
		container.Tmpfs = []string{OverlayInPod}
	}
	pod.AddEnv(container.Env, places.Env())
	result, err := engine.RunOnce(ctx, container)
	if err != nil {
		return "", err
	}
	return string(result.Stdout), GuestError(result.Exit, string(result.Stderr))
}

// GuestError turns what "guest graph" said back into the error that it had, or nil.
func GuestError(exit int, stderr string) error {
	if exit == 0 {
		return nil
	}
	cause, hint, _ := strings.Cut(strings.TrimSpace(stderr), "\nomh: hint: ")
	err := notice.Errorf("%s", strings.TrimPrefix(cause, "omh: ")).Hinting("%s", hint)
	if cause == "" {
		err = notice.Errorf("the graph's program ended with status %d", exit).Hinting("git omh doctor")
	}
	err.Usage = exit == 2
	return err
}
