package catalogue

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

// A Folder is files that go into one folder of the catalogue, beside those that are there.
type Folder struct {
	// Path is the folder. Files are by their paths in it, and "" is Path itself.
	Path  string
	Files map[string]Content
}

// ReadFolder returns the content of a folder or a file, following links.
func ReadFolder(path, label string) (map[string]Content, error) {
	item, err := Load(compose.Skills, filepath.Base(path), path, label)
	return item.Files, err
}

// Compare names the files that the catalogue lacks, and those that it has with other content.
func (f Folder) Compare() (absent, different []string) {
	for _, name := range slices.Sorted(maps.Keys(f.Files)) {
		held, err := os.ReadFile(filepath.Join(f.Path, name))
		if errors.Is(err, fs.ErrNotExist) {
			absent = append(absent, name)
		} else if !bytes.Equal(held, f.Files[name].Bytes) {
			different = append(different, name)
		}
	}
	return absent, different
}

// Add writes the named files. The caller holds Lock.
func (f Folder) Add(names []string) error {
	for _, name := range names {
		mode := fs.FileMode(0o644)
		if f.Files[name].Executable {
			mode = 0o755
		}
		if err := atomicfile.Write(filepath.Join(f.Path, name), f.Files[name].Bytes, mode); err != nil {
			return fmt.Errorf("copy into %s: %w", f.Path, err)
		}
	}
	return nil
}
