// Package store keeps the index on disk: snapshots, which say what content each
// path has, and parses, which are named for the content they came from.
package store

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

// The snapshots of a layer.
const (
	// Tree is the project as it was last indexed.
	Tree = "tree.json"
	// Base is what a session's changes are measured from.
	Base = "base.json"
)

// The limits on a snapshot.
const (
	MaxFiles        = 100_000
	maxSnapshotSize = 32 << 20
	maxPath         = 1024
	maxAliases      = 2000
)

const snapshotVersion = 1

// A Snapshot lists a project's source files at one moment.
type Snapshot struct {
	Version int              `json:"version"`
	Files   map[string]Entry `json:"files"`
	// Unindexed counts the source files that are left out, by language.
	Unindexed map[string]int `json:"unindexed"`
	Aliases   []Alias        `json:"aliases,omitempty"`
}

// An Entry is one source file.
type Entry struct {
	Hash string `json:"hash"`
	// Stamp stands for the file's size and times. While it holds, so does Hash.
	Stamp string `json:"stamp,omitempty"`
}

// An Alias is a name under which imports reach a folder, such as a Go module's path.
type Alias struct {
	Family lang.Family `json:"family"`
	Name   string      `json:"name"`
	Dir    string      `json:"dir"`
	// Within is the folder whose files may use the name, or "" for all.
	Within string `json:"within,omitempty"`
}

const hashBytes = 16

// Hash names content as it is parsed in a language.
func Hash(language *lang.Language, content []byte) string {
	sum := sha256.New()
	sum.Write([]byte(language.Name + "\x00"))
	sum.Write(content)
	return hex.EncodeToString(sum.Sum(nil)[:hashBytes])
}

// ReadSnapshot reads Tree or Base from a layer, which the agent may have written.
// The error matches fs.ErrNotExist when there is none.
func ReadSnapshot(layer, name string) (*Snapshot, error) {
	root, err := os.OpenRoot(layer)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	content, err := readBounded(root, name, maxSnapshotSize)
	if err != nil {
		return nil, err
	}
	var s Snapshot
	if err := json.Unmarshal([]byte(content), &s); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(layer, name), err)
	}
	if !s.valid() {
		return nil, fmt.Errorf("%s: not a snapshot of version %d", filepath.Join(layer, name), snapshotVersion)
	}
	return &s, nil
}

func (s *Snapshot) valid() bool {
	for path, entry := range s.Files {
		if !indexable(path) || len(entry.Hash) != 2*hashBytes || strings.Trim(entry.Hash, "0123456789abcdef") != "" {
			return false
		}
	}
	return s.Version == snapshotVersion && len(s.Files) <= MaxFiles && len(s.Aliases) <= maxAliases
}

func indexable(path string) bool {
	return fs.ValidPath(path) && len(path) <= maxPath && lang.Of(path) != nil
}

// Digest is the same for two snapshots that give the same graph, whatever their files' times.
func (s *Snapshot) Digest() string {
	sum := sha256.New()
	fmt.Fprintln(sum, lang.Digest(), s.Unindexed, s.Aliases)
	for _, path := range slices.Sorted(maps.Keys(s.Files)) {
		fmt.Fprintf(sum, "%s\x00%s\n", path, s.Files[path].Hash)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

// Write saves the snapshot as Tree or Base of a layer.
func (s *Snapshot) Write(layer, name string) error {
	content, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(layer, name), content, 0o644)
}

// readBounded reads a regular file. Opening without blocking lets it refuse a FIFO.
func readBounded(root *os.Root, name string, limit int64) (string, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > limit {
		return "", fmt.Errorf("%s: not a regular file of at most %d MiB", file.Name(), limit>>20)
	}
	content := make([]byte, info.Size())
	_, err = io.ReadFull(file, content)
	return string(content), err
}
