package graph

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

const (
	// batchSize bounds the source that is held in memory for one run of ast-grep.
	batchSize = 16 << 20
	// sharedGrace is how long a parse outlives its file, for sessions on older commits.
	sharedGrace = 30 * 24 * time.Hour
)

// Index brings the shared layer up to date with the checkout.
func Index(ctx context.Context, places Places) error {
	places.Overlay = ""
	snapshot, err := update{Places: places}.run(ctx)
	if err != nil {
		return err
	}
	cache := store.OpenCache(places.Shared)
	defer cache.Close()
	cache.Prune(sharedGrace, snapshot)
	return nil
}

// Refresh brings a session's overlay up to date with its worktree.
func Refresh(ctx context.Context, places Places) error {
	_, err := update{Places: places}.run(ctx)
	return err
}

// An update scans the project, and parses what no layer holds.
type update struct {
	Places
	// entering is told of each folder that is scanned.
	entering func(dir string)
	// has reports whether a sound parse is at hand. If it is nil, any file in the cache will do.
	has func(cache *store.Cache, hash string) bool
}

func (u update) run(ctx context.Context) (*store.Snapshot, error) {
	snapshot, err := u.index(ctx)
	if u.Overlay != "" && ctx.Err() == nil {
		u.markReady(err == nil && len(snapshot.Files) > 0)
	}
	return snapshot, err
}

// markReady tells the hooks, which are plain shell, whether there is a graph to recommend.
func (u update) markReady(ready bool) {
	mark := filepath.Join(u.Overlay, "ready")
	if !ready {
		_ = os.Remove(mark) // the mark only switches advice
	} else if _, err := os.Lstat(mark); err != nil {
		_ = os.WriteFile(mark, nil, 0o644)
	}
}

func (u update) index(ctx context.Context) (*store.Snapshot, error) {
	project, err := os.OpenRoot(u.Project)
	if err != nil {
		return nil, err
	}
	defer project.Close()
	unlock, err := atomicfile.Lock(ctx, filepath.Join(u.top(), "lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()

	previous, _ := store.ReadSnapshot(u.top(), store.Tree) // without one, every file is read
	snapshot, err := u.scan(project, previous)
	if err != nil {
		return nil, err
	}
	if err := u.parseMissing(ctx, project, snapshot); err != nil {
		return nil, err
	}
	if err := parseLent(ctx, u.Places); err != nil {
		return nil, err
	}
	if reflect.DeepEqual(snapshot, previous) {
		return snapshot, nil
	}
	return snapshot, snapshot.Write(u.top(), store.Tree)
}

// scan takes a snapshot. It becomes the session's base if the host has given none, as an earlier omh didn't.
func (u update) scan(project *os.Root, previous *store.Snapshot) (*store.Snapshot, error) {
	snapshot, err := store.Scan(project, previous, u.entering)
	if err != nil || u.Overlay == "" {
		return snapshot, err
	}
	if _, err := os.Lstat(filepath.Join(u.Overlay, store.Base)); os.IsNotExist(err) {
		return snapshot, snapshot.Write(u.Overlay, store.Base)
	}
	return snapshot, nil
}

func (u update) parseMissing(ctx context.Context, project *os.Root, snapshot *store.Snapshot) error {
	cache := store.OpenCache(u.Shared, u.Overlay)
	defer cache.Close()
	if u.has == nil {
		u.has = (*store.Cache).Has
	}
	var batch []parse.Source
	size, queued := 0, map[string]bool{}
	for name, entry := range snapshot.Files {
		if queued[entry.Hash] || u.has(cache, entry.Hash) {
			continue
		}
		content, err := textfile.ReadRawIn(project, name, name)
		if err != nil {
			delete(snapshot.Files, name) // it went away after the scan
			continue
		}
		source := parse.Source{Language: lang.Of(name), Content: content}
		if hash := store.Hash(source.Language, content); hash != entry.Hash {
			entry = store.Entry{Hash: hash}
			snapshot.Files[name] = entry
		}
		queued[entry.Hash], batch = true, append(batch, source)
		size += len(content)
		if size > batchSize {
			if err := parseInto(ctx, cache, u.ASTGrep, batch); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	return parseInto(ctx, cache, u.ASTGrep, batch)
}

func parseInto(ctx context.Context, cache *store.Cache, astGrep string, sources []parse.Source) error {
	return parse.All(ctx, astGrep, sources, func(source parse.Source, unit *parse.Unit) error {
		return cache.Put(store.Hash(source.Language, source.Content), unit)
	})
}
