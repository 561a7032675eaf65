// Package stage writes a plan's files to disk, as a tree that mirrors their paths.
package stage

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Tree is a plan with its folders spelt out file by file.
type Tree struct {
	plan *adapters.Plan
	// Copies are the contents of the plan's folders, each folder before what is in it.
	Copies []Copy
}

// A Copy is a file or folder of the catalogue, and the path that it is staged at.
type Copy struct {
	Path, Source string
	Info         fs.FileInfo
}

// Scan lists what is in the plan's folders. Links are followed, since what they point at won't be in the pod.
func Scan(plan *adapters.Plan) (*Tree, error) {
	tree := &Tree{plan: plan}
	for _, folder := range plan.Folders {
		if err := tree.scan(folder.Path, folder.Source, nil, len(tree.Copies)); err != nil {
			return nil, err
		}
	}
	// A file of the plan takes the place of the one that a folder has at its path.
	planned := map[string]bool{}
	for _, file := range plan.Files {
		planned[file.Path] = true
	}
	tree.Copies = slices.DeleteFunc(tree.Copies, func(c Copy) bool { return planned[c.Path] })
	return tree, nil
}

func (t *Tree) scan(path, source string, above []fs.FileInfo, start int) error {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return notice.Errorf("%w", errors.Unwrap(err)).At(source, 0).Hinting("repair it, or remove it from the skill")
	case len(t.Copies)-start > textfile.MaxEntries || len(above) > textfile.MaxDepth:
		return notice.Errorf("the skill is past the limit of 10,000 files or 64 levels").At(source, 0).
			Hinting("move what the agent doesn't need out of it")
	case slices.ContainsFunc(above, func(dir fs.FileInfo) bool { return os.SameFile(dir, info) }):
		return notice.Errorf("a link to a folder that holds it").At(source, 0).Hinting("remove the link")
	case !info.IsDir() && !info.Mode().IsRegular():
		return notice.Errorf("not a regular file").At(source, 0).Hinting("remove it from the skill")
	}
	t.Copies = append(t.Copies, Copy{path, source, info})
	if !info.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(source)
	for _, entry := range entries {
		if entry.Name() != ".git" && err == nil {
			err = t.scan(filepath.Join(path, entry.Name()), filepath.Join(source, entry.Name()), append(above, info),
				start)
		}
	}
	return err
}

// Digest changes whenever the staged bytes would.
func (t *Tree) Digest() string {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q", t.plan.ReadOnly)
	for _, file := range t.plan.Files {
		fmt.Fprintf(digest, "%q %t %d\n%s", file.Path, file.Executable, len(file.Content), file.Content)
	}
	for _, c := range t.Copies {
		fmt.Fprintf(digest, "%q %q\n", c.Path, c.Source)
		if !c.Info.IsDir() {
			fmt.Fprintln(digest, c.Info.Mode(), c.Info.Size(), c.Info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%.12x", digest.Sum(nil))
}

// Ensure returns the folder under store that holds the tree. It appears whole or
// not at all and never changes, so sessions share it and nothing is staged twice.
func (t *Tree) Ensure(store string) (string, error) {
	dir := filepath.Join(store, t.Digest())
	if now := time.Now(); os.Chtimes(dir, now, now) == nil {
		return dir, nil
	}
	if err := os.MkdirAll(store, 0o755); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(store, "partial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	if err := t.write(partial); err != nil {
		return "", fmt.Errorf("stage the profile: %w", err)
	}
	if err := os.Rename(partial, dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return dir, nil
}

func (t *Tree) write(dir string) error {
	for _, file := range t.plan.Files {
		mode := fs.FileMode(0o644)
		if file.Executable {
			mode = 0o755
		}
		if err := Create(filepath.Join(dir, file.Path), strings.NewReader(file.Content), mode); err != nil {
			return err
		}
	}
	for _, c := range t.Copies {
		if err := c.To(filepath.Join(dir, c.Path)); err != nil {
			return err
		}
	}
	for _, path := range t.plan.ReadOnly {
		if _, err := os.Stat(filepath.Join(dir, path)); err != nil {
			if err := os.MkdirAll(filepath.Join(dir, path), 0o755); err != nil {
				return err
			}
		}
	}
	return nil
}

// To makes the copy at target.
func (c Copy) To(target string) error {
	if c.Info.IsDir() {
		return os.MkdirAll(target, 0o755)
	}
	source, err := os.Open(c.Source)
	if err != nil {
		return err
	}
	defer source.Close()
	return Create(target, source, c.Info.Mode().Perm())
}

// Create writes a file that must not exist yet, making its folders.
func Create(path string, content io.Reader, mode fs.FileMode) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := os.OpenFile(path, flags, mode)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
			file, err = os.OpenFile(path, flags, mode)
		}
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
