package graph

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
	"github.com/git-omh/git-omh/internal/notice"
)

// maxLoad bounds the parses that one graph is made of, as an overlay can name any number.
const maxLoad = 128 << 20

// ErrNoIndex is returned when a project has not been indexed yet.
var ErrNoIndex = errors.New("this repository has no code graph yet")

// Stored is the index as it was last written. It runs nothing and writes
// nothing, and believes no layer, so the host can use it.
type Stored struct{ Places }

// Graph links the overlay's snapshot, or the shared one if the session has none yet.
func (s Stored) Graph(context.Context) (*link.Graph, error) {
	snapshot, err := store.ReadSnapshot(s.top(), store.Tree)
	if errors.Is(err, fs.ErrNotExist) {
		snapshot, err = store.ReadSnapshot(s.Shared, store.Tree)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notice.Errorf("%w", ErrNoIndex).Hinting("git omh graph index")
	}
	if err != nil {
		return nil, notice.Errorf("%w", err).Hinting("remove that file, and the next refresh writes it again")
	}
	return s.link(snapshot), nil
}

func (s Stored) link(snapshot *store.Snapshot) *link.Graph {
	cache := store.OpenCache(s.Shared, s.Overlay)
	defer cache.Close()
	load, units := bounded(cache), map[string]*parse.Unit{}
	for _, entry := range snapshot.Files {
		units[entry.Hash] = load(entry.Hash)
	}
	return link.Build(snapshot, units)
}

// bounded returns a reader of parses that stops at maxLoad.
func bounded(cache *store.Cache) func(hash string) *parse.Unit {
	loaded := 0
	return func(hash string) *parse.Unit {
		if loaded > maxLoad {
			return nil
		}
		unit, size := cache.Get(hash)
		loaded += size
		return unit
	}
}

// Behind reports whether the project has changed since the shared layer was written.
// It also counts the project's source files.
func (s Stored) Behind() (behind bool, files int, err error) {
	project, err := os.OpenRoot(s.Project)
	if err != nil {
		return false, 0, err
	}
	defer project.Close()
	indexed, _ := store.ReadSnapshot(s.Shared, store.Tree) // one that is damaged is written again
	now, err := store.Scan(project, indexed, nil)
	if err != nil {
		return false, 0, err
	}
	cache := store.OpenCache(s.Shared)
	defer cache.Close()
	for _, entry := range now.Files {
		if !cache.Has(entry.Hash) {
			return true, len(now.Files), nil
		}
	}
	return !sameContent(now, indexed), len(now.Files), nil
}

// Changes compares g with the session's base.
func (s Stored) Changes(_ context.Context, g *link.Graph, revision string) ([]link.Change, error) {
	if revision != "" {
		return nil, notice.Errorf("a revision can be compared only while the session's pod is up").
			Hinting("leave it out to see what the session changed, or start its pod with git omh s shell")
	}
	base, err := store.ReadSnapshot(s.Overlay, store.Base)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return s.compare(g, base), nil
}

func (s Stored) compare(g *link.Graph, base *store.Snapshot) []link.Change {
	cache := store.OpenCache(s.Shared, s.Overlay)
	defer cache.Close()
	return g.Changes(base.Files, bounded(cache))
}

// Reindex reads the index again. Only a container writes it.
func (s Stored) Reindex(ctx context.Context) (*link.Graph, error) { return s.Graph(ctx) }

func (s Stored) project() string { return s.Project }
