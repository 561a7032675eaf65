package graph

import (
	"context"
	"encoding/json"
	"os"
	"path"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// lentDir, in an overlay, holds sources of the session's base that no layer has a parse of.
// The host has the history and never parses, and a pod has the parser and perhaps no git.
const lentDir = "base-sources"

// An Original is a source file that differs from the session's base, as the base has it.
type Original struct {
	Path    string
	Content []byte
	// Absent says that the base has no such file, and Deleted that the worktree has none.
	Absent, Deleted bool
}

// Scan takes a snapshot of a session's worktree, and reports whether the overlay lacks any of it.
func (s Stored) Scan() (now *store.Snapshot, behind bool, err error) {
	project, err := os.OpenRoot(s.Project)
	if err != nil {
		return nil, false, err
	}
	defer project.Close()
	indexed, _ := store.ReadSnapshot(s.Overlay, store.Tree) // one that is damaged is written again
	now, err = store.Scan(project, indexed, nil)
	if err != nil {
		return nil, false, err
	}
	if indexed != nil {
		return now, !sameContent(now, indexed), nil
	}
	// The checkout's graph can stand in for that of a session which has the same files, and has changed none.
	shared, _ := store.ReadSnapshot(s.Shared, store.Tree)
	base, _ := store.ReadSnapshot(s.Overlay, store.Base)
	return now, !sameContent(now, shared) || !sameContent(now, base), nil
}

// WriteBase records what a session's changes are measured from: its worktree, with the originals
// put back. Starting from the worktree leaves out the same files as every later scan does.
func (s Stored) WriteBase(worktree *store.Snapshot, originals []Original) error {
	if err := os.MkdirAll(s.Overlay, 0o700); err != nil {
		return err
	}
	cache := store.OpenCache(s.Shared, s.Overlay)
	defer cache.Close()
	overlay := agentdir.Dir(s.Overlay)
	for _, original := range originals {
		_, scanned := worktree.Files[original.Path]
		delete(worktree.Files, original.Path)
		if original.Absent || !scanned && !original.Deleted || !store.Indexes(original.Path, original.Content) {
			continue
		}
		hash := store.Hash(lang.Of(original.Path), original.Content)
		worktree.Files[original.Path] = store.Entry{Hash: hash}
		if cache.Has(hash) {
			continue
		}
		err := overlay.Write(path.Join(lentDir, hash+path.Ext(original.Path)), original.Content, 0o644)
		if err != nil {
			return err
		}
	}
	content, err := json.Marshal(worktree)
	if err != nil {
		return err
	}
	return overlay.Write(store.Base, content, 0o644)
}

// Owes reports whether WriteBase has left sources that are still to be parsed.
func (s Stored) Owes() bool { return len(agentdir.Dir(s.Overlay).Files(lentDir)) > 0 }

// parseLent parses the sources that WriteBase left, and removes them.
func parseLent(ctx context.Context, places Places) error {
	if places.Overlay == "" {
		return nil
	}
	overlay := agentdir.Dir(places.Overlay)
	names := overlay.Files(lentDir)
	var sources []parse.Source
	for _, name := range names {
		content, err := overlay.Read(name, textfile.MaxSize)
		if language := lang.Of(name); err == nil && language != nil {
			sources = append(sources, parse.Source{Language: language, Content: content})
		}
	}
	cache := store.OpenCache(places.Shared, places.Overlay)
	defer cache.Close()
	if err := parseInto(ctx, cache, places.ASTGrep, sources); err != nil {
		return err
	}
	for _, name := range names {
		_ = os.Remove(filepath.Join(places.Overlay, name)) // one that stays is only parsed again
	}
	return nil
}
