package eject

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/launch/stage"
	"github.com/git-omh/git-omh/internal/notice"
)

// An output is one file of the folder: text, or a copy from the catalogue.
type output struct {
	// name is its path inside the folder.
	name, text string
	mode       fs.FileMode
	copy       *stage.Copy
}

// Write puts the files into the folder, and returns how many there are. It replaces
// none: if one is in the way with other content, nothing at all is written.
func (e *Ejection) Write() (int, error) {
	outputs, err := e.outputs()
	if err != nil {
		return 0, err
	}
	count := len(outputs)
	parent := e.Dir
	_, err = os.Lstat(e.Dir)
	fresh := errors.Is(err, fs.ErrNotExist)
	if fresh {
		parent = filepath.Dir(e.Dir)
	} else if outputs, err = e.absent(outputs); err != nil {
		return 0, err
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return 0, notice.Errorf("%w", err).Hinting("choose a folder that you can write to")
	}
	// Files are made apart and then moved, so that a full disk or a kill leaves none half written.
	scratch, err := os.MkdirTemp(parent, ".omh-eject-")
	if err != nil {
		return 0, notice.Errorf("%w", err).Hinting("choose a folder that you can write to")
	}
	defer os.RemoveAll(scratch)
	made := filepath.Join(scratch, "files")
	if err := errors.Join(os.Mkdir(made, 0o755), writeAll(made, outputs)); err != nil {
		return 0, fmt.Errorf("write the files for %s: %w", e.Dir, err)
	}
	if fresh {
		return count, os.Rename(made, e.Dir)
	}
	return count, e.moveIn(made)
}

func (e *Ejection) outputs() ([]output, error) {
	tree, err := stage.Scan(e.plan)
	if err != nil {
		return nil, err
	}
	outputs := make([]output, 0, len(e.plan.Files)+len(tree.Copies))
	inside := func(path string) string { return strings.TrimLeft(strings.TrimPrefix(path, e.Dir), "/") }
	for _, file := range e.plan.Files {
		if file.Content != "" {
			outputs = append(outputs, output{name: inside(file.Path), text: file.Content, mode: 0o644})
			if file.Executable {
				outputs[len(outputs)-1].mode = 0o755
			}
		}
	}
	for i, c := range tree.Copies {
		if !c.Info.IsDir() {
			outputs = append(outputs, output{name: inside(c.Path), copy: &tree.Copies[i]})
		}
	}
	return outputs, nil
}

// writeAll gives each processor one run of the files, so that they seldom wait for the same folder.
func writeAll(dir string, outputs []output) error {
	var group errgroup.Group
	for part := range slices.Chunk(outputs, len(outputs)/runtime.GOMAXPROCS(0)+1) {
		group.Go(func() error {
			for _, o := range part {
				if err := o.write(filepath.Join(dir, o.name)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (o output) write(path string) error {
	if o.copy != nil {
		return o.copy.To(path)
	}
	return stage.Create(path, strings.NewReader(o.text), o.mode)
}

// absent returns the outputs that the folder lacks, and refuses a folder that has something else in their place.
func (e *Ejection) absent(outputs []output) ([]output, error) {
	var absent []output
	inTheWay, lstat := e.staleRules(), func(name string) (fs.FileInfo, error) {
		return os.Lstat(filepath.Join(e.Dir, name))
	}
	if e.inRepository {
		// A link in the user's own folder is followed, but one that came with a clone must not lead out.
		root, err := os.OpenRoot(e.Dir)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		lstat = root.Lstat
	}
	for _, o := range outputs {
		if info, err := lstat(o.name); errors.Is(err, fs.ErrNotExist) {
			absent = append(absent, o)
		} else if err != nil || !info.Mode().IsRegular() || !o.matches(filepath.Join(e.Dir, o.name)) {
			inTheWay = append(inTheWay, o.name)
		}
	}
	if inTheWay != nil {
		return nil, notice.Errorf("nothing was written, since it would clash with %s", notice.Some(inTheWay, 5)).
			At(e.Dir, 0).
			Hinting("eject into a new folder, and copy from there what you want")
	}
	return absent, nil
}

func (o output) matches(path string) bool {
	wanted, err := []byte(o.text), error(nil)
	if o.copy != nil {
		wanted, err = os.ReadFile(o.copy.Source)
	}
	have, readErr := os.ReadFile(path)
	return err == nil && readErr == nil && string(have) == string(wanted)
}

// staleRules finds what an earlier ejection numbered differently, which the model would get a second time.
func (e *Ejection) staleRules() (stale []string) {
	planned, dirs := map[string]bool{}, map[string]bool{}
	for _, entry := range e.Entries {
		if entry.Kind == compose.Rules && !entry.Native {
			planned[entry.Path], dirs[filepath.Dir(entry.Path)] = true, true
		}
	}
	for dir := range dirs {
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			if path := filepath.Join(dir, file.Name()); !planned[path] && file.Type().IsRegular() &&
				strings.HasPrefix(filepath.Ext(path), ".md") {
				text, _ := os.ReadFile(path)
				if _, body := textfile.SplitFrontMatter(string(text)); strings.HasPrefix(body, compose.MarkerPrefix) {
					stale = append(stale, strings.TrimPrefix(path, e.Dir+"/"))
				}
			}
		}
	}
	return stale
}

// moveIn moves each file or folder that is absent with one rename.
func (e *Ejection) moveIn(made string) error {
	return filepath.WalkDir(made, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(e.Dir, strings.TrimPrefix(path, made))
		if _, err := os.Lstat(target); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err = os.Rename(path, target); err == nil && entry.IsDir() {
			return fs.SkipDir
		}
		return err
	})
}
