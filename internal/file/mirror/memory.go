package mirror

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

const memoryVersion = 1

// memory is what one side remembers of a tree. It is stored as gob, since a file's name may be any bytes.
type memory struct {
	Version int
	Agreed  listing
	// Seen spares a file that has kept its stamp from being read again.
	Seen map[string]sighting

	file    string
	changed bool
}

// memoryFile lies in a folder that mirrors the tree's path, so that forget can drop all below a path.
func memoryFile(state, tree string) string { return filepath.Join(below(state, tree), ".agreed") }

// below gives a host's path its place in root, which no ".." can leave.
func below(root, hostPath string) string { return filepath.Join(root, filepath.Join("/", hostPath)) }

// recall locks a tree's memory and reads it. One that can't be read is empty, which loses nothing:
// both sides' files then count as new.
func recall(ctx context.Context, state, tree string) (m *memory, unlock func(), err error) {
	lock := filepath.Join(state, ".locks", fmt.Sprintf("%.12x", sha256.Sum256([]byte(tree))))
	if unlock, err = atomicfile.Lock(ctx, lock); err != nil {
		return nil, nil, err
	}
	m = &memory{file: memoryFile(state, tree)}
	content, _ := os.ReadFile(m.file)
	if gob.NewDecoder(bytes.NewReader(content)).Decode(m) != nil || m.Version != memoryVersion {
		m.Agreed, m.Seen = nil, nil
	}
	if m.Agreed == nil {
		m.Agreed = listing{}
	}
	if m.Seen == nil {
		m.Seen = map[string]sighting{}
	}
	return m, unlock, nil
}

func (m *memory) agree(name string, e entry) {
	m.Agreed.set(name, e)
	if e.Kind == absent {
		delete(m.Seen, name)
	}
	m.changed = true
}

func (m *memory) adopt(agreed listing) {
	m.Agreed, m.changed = listing{}, true
	for name, e := range agreed {
		m.Agreed.set(name, e)
	}
}

func (m *memory) save() error {
	if !m.changed {
		return nil
	}
	m.Version = memoryVersion
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(m); err != nil {
		return err
	}
	if err := atomicfile.Write(m.file, content.Bytes(), 0o600); err != nil {
		return fmt.Errorf("record what both sides have: %w", err)
	}
	m.changed = false
	return nil
}

// forget drops the memory of every tree at or below dir.
func forget(state, dir string) error {
	if strings.Trim(filepath.Clean(dir), "/.") == "" {
		return errors.New("there is no folder to forget")
	}
	if err := os.RemoveAll(below(state, dir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
