package graph

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/git-omh/git-omh/internal/feature/graph/answer"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// An orientation is what Orient says of the checkout. It is kept in the shared layer,
// since a harness waits for it, and linking a large graph takes seconds.
type orientation struct {
	Version int `json:"version"`
	// Of is the digest of the snapshot that it describes.
	Of   string `json:"of"`
	Text string `json:"text"`
}

const (
	orientationFile    = "orientation.json"
	orientationVersion = 1
)

// Orient describes the worktree for the start of a session. It never parses and
// takes no lock, and returns "" unless most of the files are in the cache.
func Orient(places Places) string {
	stored := Stored{places}
	previous, _ := store.ReadSnapshot(places.top(), store.Tree)
	known := previous
	if known == nil {
		known, _ = store.ReadSnapshot(places.top(), store.Base) // the host has just taken it
	}
	if text, kept := stored.keptOrientation(known); kept {
		return text
	}
	project, err := os.OpenRoot(places.Project)
	if err != nil {
		return ""
	}
	defer project.Close()
	snapshot, err := update{Places: places}.scan(project, previous)
	if err != nil {
		return ""
	}
	return stored.describe(snapshot)
}

// KeepOrientation works out Orient for the sessions that have the same files as the shared layer.
func (s Stored) KeepOrientation() error {
	snapshot, err := store.ReadSnapshot(s.Shared, store.Tree)
	if _, kept := s.keptOrientation(snapshot); kept || err != nil {
		return err
	}
	fresh := orientation{Version: orientationVersion, Of: snapshot.Digest(), Text: s.describe(snapshot)}
	return atomicfile.WriteJSON(filepath.Join(s.Shared, orientationFile), fresh, 0o644)
}

func (s Stored) keptOrientation(snapshot *store.Snapshot) (text string, found bool) {
	if snapshot == nil {
		return "", false
	}
	content, _ := textfile.ReadRaw(filepath.Join(s.Shared, orientationFile), orientationFile) // it is only a cache
	var kept orientation
	if json.Unmarshal(content, &kept) != nil || kept.Version != orientationVersion || kept.Of != snapshot.Digest() {
		return "", false
	}
	return kept.Text, true
}

func (s Stored) describe(snapshot *store.Snapshot) string {
	g := s.link(snapshot)
	if 2*len(g.Files) <= len(snapshot.Files) {
		return ""
	}
	return answer.Orient(g)
}
