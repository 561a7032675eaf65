package catalogue

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/launch/stage"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// MaxBytes is the most that one skill, or all that one source supplies, may weigh.
const MaxBytes = 128 << 20

// An Item is the content of one entry that is kept in files.
type Item struct {
	Kind compose.Kind
	Name string
	// Files holds a skill's or a plugin's files by their paths in its folder, and any other kind's one file under "".
	Files map[string]Content
	// Origin is nil for an entry that was written for a catalogue.
	Origin *compose.Origin
}

// Content is one file of an Item.
type Content struct {
	Bytes      []byte
	Executable bool
}

// Document returns an item of one file.
func Document(kind compose.Kind, name, text string) Item {
	return Item{Kind: kind, Name: name, Files: map[string]Content{"": {Bytes: []byte(text)}}}
}

// Hash names the item's content. Litter doesn't count, so that opening a folder is no edit.
func (i Item) Hash() string {
	digest := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(i.Files)) {
		if filepath.Base(name) != ".DS_Store" {
			file := i.Files[name]
			fmt.Fprintf(digest, "%s\x00%t\x00%x\n", name, file.Executable, sha256.Sum256(file.Bytes))
		}
	}
	return fmt.Sprintf("sha256:%x", digest.Sum(nil))
}

// Path is the file or folder that holds an entry.
func Path(h home.Home, kind compose.Kind, name string) string {
	if kind.IsFolder() {
		return filepath.Join(h.Dir, string(kind), name)
	}
	return filepath.Join(h.Dir, kind.File(name))
}

// Held returns the hash of the entry that the catalogue has under a name, or "" if the name is free.
// Something there that can't be read has a hash that matches no content.
func Held(h home.Home, kind compose.Kind, name string) string {
	path := Path(h, kind, name)
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	item, err := Load(kind, name, path, path)
	if err != nil {
		return "unreadable"
	}
	return item.Hash()
}

// Load reads an item from its file or folder, following links.
func Load(kind compose.Kind, name, path, label string) (Item, error) {
	if !kind.IsFolder() {
		raw, err := textfile.ReadRaw(path, label)
		return Document(kind, name, string(raw)), err
	}
	tree, err := stage.Scan(&adapters.Plan{Folders: []adapters.Folder{{Source: path}}})
	if err != nil {
		return Item{}, err
	}
	item, size := Item{Kind: kind, Name: name, Files: map[string]Content{}}, int64(0)
	for _, file := range tree.Copies {
		if file.Info.IsDir() {
			continue
		}
		size += file.Info.Size()
		if size > MaxBytes {
			return Item{}, notice.Errorf("larger than the limit of 128 MiB").At(label, 0).
				Hinting("move what the agent doesn't need out of it")
		}
		raw, err := os.ReadFile(file.Source)
		if err != nil {
			return Item{}, fmt.Errorf("read the %s %s: %w", kind.Noun(), name, err)
		}
		item.Files[file.Path] = Content{raw, file.Info.Mode()&0o100 != 0}
	}
	return item, nil
}

// Install puts the item into the catalogue whole, in place of whatever has its name. The caller holds Lock.
func (i Item) Install(h home.Home) error {
	if err := compose.CheckOwnName(i.Kind, i.Name); err != nil {
		return err
	}
	if err := i.RecordOrigin(h); err != nil {
		return err
	}
	target := Path(h, i.Kind, i.Name)
	if linked, err := filepath.EvalSymlinks(target); err == nil {
		target = linked
	}
	if !i.Kind.IsFolder() {
		return atomicfile.Write(target, i.Files[""].Bytes, 0o644)
	}
	if err := i.replaceFolder(target); err != nil {
		return fmt.Errorf("install the %s %s: %w", i.Kind.Noun(), i.Name, err)
	}
	return nil
}

// replaceFolder writes the new folder beside the old one and then swaps them, so that a failure leaves the old one.
func (i Item) replaceFolder(target string) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	// The leading dot hides the folder from a launch, should omh be killed.
	scratch, err := os.MkdirTemp(filepath.Dir(target), ".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fresh, old := filepath.Join(scratch, "new"), filepath.Join(scratch, "old")
	if err := i.writeFolder(fresh); err != nil {
		return err
	}
	if err := os.Rename(target, old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(fresh, target); err != nil {
		return errors.Join(err, os.Rename(old, target))
	}
	return nil
}

func (i Item) writeFolder(dir string) error {
	for name, file := range i.Files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%q leads out of its folder", name)
		}
		mode := fs.FileMode(0o644)
		if file.Executable {
			mode = 0o755
		}
		if err := stage.Create(filepath.Join(dir, name), bytes.NewReader(file.Bytes), mode); err != nil {
			return err
		}
	}
	return nil
}
