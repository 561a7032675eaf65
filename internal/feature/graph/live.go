package graph

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
)

// trustFor is how long a quiet watcher is believed. Edits that reach a virtual
// machine from its host may raise no event.
const trustFor = time.Minute

// Live is the index of a worktree as it is now. It belongs inside the pod.
type Live struct {
	places Places

	mutex    sync.Mutex
	watcher  *watcher
	scanned  time.Time
	base     *store.Snapshot
	baseFile os.FileInfo
	snapshot *store.Snapshot
	units    map[string]*parse.Unit
	graph    *link.Graph
}

// NewLive returns an index that does no work until it is asked.
func NewLive(places Places) *Live { return &Live{places: places, watcher: newWatcher()} }

// Close stops watching the worktree.
func (l *Live) Close() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.watcher.close()
}

// Graph returns the graph, after catching up with any edits.
func (l *Live) Graph(ctx context.Context) (*link.Graph, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.watcher.quiet() && time.Since(l.scanned) < trustFor {
		return l.graph, nil
	}
	return l.catchUp(ctx)
}

// Reindex is Graph without the watcher's word for it.
func (l *Live) Reindex(ctx context.Context) (*link.Graph, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.catchUp(ctx)
}

func (l *Live) catchUp(ctx context.Context) (*link.Graph, error) {
	l.scanned = time.Time{}
	units := make(map[string]*parse.Unit, len(l.units))
	load := func(cache *store.Cache, hash string) bool {
		if units[hash] == nil {
			units[hash] = l.units[hash]
		}
		if units[hash] == nil {
			units[hash], _ = cache.Get(hash)
		}
		return units[hash] != nil
	}
	snapshot, err := update{Places: l.places, entering: l.watcher.add, has: load}.run(ctx)
	if err != nil {
		return nil, err
	}
	if !sameContent(snapshot, l.snapshot) {
		cache := store.OpenCache(l.places.Shared, l.places.Overlay)
		defer cache.Close()
		for _, entry := range snapshot.Files {
			load(cache, entry.Hash)
		}
		l.graph = nil // so that the collector can have it while the next is built
		l.graph, l.units = link.Build(snapshot, units), units
	}
	l.snapshot, l.scanned = snapshot, time.Now()
	return l.graph, nil
}

func sameContent(a, b *store.Snapshot) bool {
	return b != nil && maps.Equal(a.Unindexed, b.Unindexed) && slices.Equal(a.Aliases, b.Aliases) &&
		maps.EqualFunc(a.Files, b.Files, func(a, b store.Entry) bool { return a.Hash == b.Hash })
}

// Changes compares g with a git revision, or else with the session's base.
func (l *Live) Changes(ctx context.Context, g *link.Graph, revision string) ([]link.Change, error) {
	if revision != "" {
		return changesSince(ctx, l.places, g, revision)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if err := l.readBase(ctx); err != nil {
		return nil, err
	}
	return Stored{l.places}.compare(g, l.base), nil
}

// readBase reads the base again whenever the host has replaced it, as it does after a sync.
func (l *Live) readBase(ctx context.Context) error {
	info, err := os.Lstat(filepath.Join(l.places.Overlay, store.Base))
	if err != nil {
		return err
	}
	if l.base != nil && os.SameFile(info, l.baseFile) && info.ModTime().Equal(l.baseFile.ModTime()) {
		return nil
	}
	if err := parseLent(ctx, l.places); err != nil {
		return err
	}
	l.baseFile = info
	l.base, err = store.ReadSnapshot(l.places.Overlay, store.Base)
	return err
}

func (l *Live) project() string { return l.places.Project }
