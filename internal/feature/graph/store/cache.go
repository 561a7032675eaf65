package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
)

const maxParseSize = 8 << 20

// A Cache holds parses in layers. It reads them all, and writes only the last.
type Cache struct {
	layers []*os.Root
	// folder is named for the rules and the encoding, so two releases can share a layer.
	folder string
	top    string
}

// OpenCache opens the layers that exist. An empty name stands for no layer.
func OpenCache(layers ...string) *Cache {
	c := &Cache{folder: fmt.Sprintf("parses-%d-%s", parse.Version, lang.Digest())}
	for _, layer := range layers {
		if layer != "" {
			c.top = layer
		}
		if root, err := os.OpenRoot(layer); err == nil {
			c.layers = append(c.layers, root)
		}
	}
	return c
}

// Close releases the layers.
func (c *Cache) Close() {
	for _, root := range c.layers {
		root.Close()
	}
}

// Has reports whether a layer holds a parse, without reading it.
func (c *Cache) Has(hash string) bool {
	for _, root := range c.layers {
		if _, err := os.Lstat(filepath.Join(root.Name(), c.folder, hash)); err == nil {
			return true
		}
	}
	return false
}

// Get returns a parse and its size on disk, or nil when no layer has a sound one.
func (c *Cache) Get(hash string) (*parse.Unit, int) {
	for _, root := range c.layers {
		if encoded, err := readBounded(root, c.folder+"/"+hash, maxParseSize); err == nil {
			if unit, err := parse.Decode(encoded); err == nil {
				return unit, len(encoded)
			}
		}
	}
	return nil, 0
}

// Put stores a parse. It doesn't wait for the disk, as atomicfile does: a parse
// that a crash cuts short fails to decode, and is made again.
func (c *Cache) Put(hash string, unit *parse.Unit) error {
	dir := filepath.Join(c.top, c.folder)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	draft := filepath.Join(dir, fmt.Sprintf("%s.%d", hash, time.Now().UnixNano()))
	if err := os.WriteFile(draft, unit.Encode(), 0o644); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(dir, hash))
}

// Prune removes from the top layer each parse that no snapshot in keep has
// needed for the grace period. Sessions on older commits go on using them.
func (c *Cache) Prune(grace time.Duration, keep ...*Snapshot) {
	needed := map[string]bool{}
	for _, snapshot := range keep {
		for _, entry := range snapshot.Files {
			needed[entry.Hash] = true
		}
	}
	// Pruning is housekeeping: what it can't do now is tried again next time.
	folders, _ := os.ReadDir(c.top)
	for _, folder := range folders {
		if !strings.HasPrefix(folder.Name(), "parses-") {
			continue
		}
		dir := filepath.Join(c.top, folder.Name())
		parses, _ := os.ReadDir(dir)
		for _, entry := range parses {
			info, err := entry.Info()
			if err != nil {
				continue
			}
			file, age := filepath.Join(dir, entry.Name()), time.Since(info.ModTime())
			if wanted := needed[entry.Name()] && folder.Name() == c.folder; wanted && age > grace/30 {
				_ = os.Chtimes(file, time.Now(), time.Now())
			} else if !wanted && age > grace {
				_ = os.Remove(file)
			}
		}
	}
}
