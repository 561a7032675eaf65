package textfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// maxLinks is the kernel's own limit on a chain of symlinks.
const maxLinks = 40

// A File says where a file that people also edit is kept, and how far its symlinks are believed.
type File struct {
	Path string
	// Label is what errors call the file. It defaults to Path.
	Label string
	// Lock is the lock file that all writers of Path share.
	Lock string
	// Personal files are followed wherever they lead. Any other must stay inside Root.
	Personal bool
	Root     string
	// Initial is the text that an absent file starts from.
	Initial string
	// Perm is the mode of a new file. It defaults to 0644.
	Perm fs.FileMode
}

// Name is what messages call the file.
func (f File) Name() string { return cmp.Or(f.Label, f.Path) }

// Rewrite runs edit on the file's bytes under its lock, and replaces the file in one step.
// An edit that fails, or changes nothing, writes nothing.
func (f File) Rewrite(ctx context.Context, edit func(before []byte) ([]byte, error)) (changed bool, err error) {
	return f.locked(ctx, func(target string) (bool, error) {
		before, err := ReadRaw(target, f.Name())
		if errors.Is(err, fs.ErrNotExist) {
			before, err = []byte(f.Initial), nil
		}
		if err != nil {
			return false, err
		}
		after, err := edit(bytes.Clone(before))
		if err != nil || bytes.Equal(before, after) {
			return false, err
		}
		return true, f.write(target, after)
	})
}

// Create writes the file unless something is already in its place.
func (f File) Create(ctx context.Context, text string) (created bool, err error) {
	return f.locked(ctx, func(target string) (bool, error) {
		if _, err := os.Lstat(f.Path); !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
		return true, f.write(target, []byte(text))
	})
}

func (f File) locked(ctx context.Context, change func(target string) (bool, error)) (bool, error) {
	unlock, err := atomicfile.Lock(ctx, f.Lock)
	if err != nil {
		return false, err
	}
	defer unlock()
	target, err := f.target(f.Name())
	if err != nil {
		return false, err
	}
	changed, err := change(target)
	return changed && err == nil, err
}

func (f File) write(target string, content []byte) error {
	if err := CheckSize(int64(len(content)), f.Name()); err != nil {
		return err
	}
	return atomicfile.Write(target, content, cmp.Or(f.Perm, 0o644))
}

// target returns the real path to write, so that a symlink survives the rename.
func (f File) target(label string) (string, error) {
	target, err := resolve(f.Path, maxLinks)
	if err != nil {
		return "", notice.Errorf("%w", err).At(label, 0).Hinting("make it a file that you can write, or remove it")
	}
	if f.Personal {
		return target, nil
	}
	root, err := filepath.EvalSymlinks(f.Root)
	if err != nil {
		return "", err
	}
	inside, err := filepath.Rel(root, target)
	if err != nil || !filepath.IsLocal(inside) || inGitDir(inside) {
		return "", notice.Errorf("a symlink leads it out of the repository's files").At(label, 0).
			Hinting("put a real file or folder in the link's place")
	}
	return target, nil
}

// inGitDir matters because git's configuration can pass for TOML, and runs programs.
func inGitDir(path string) bool {
	for ; path != "."; path = filepath.Dir(path) {
		if strings.EqualFold(filepath.Base(path), ".git") {
			return true
		}
	}
	return false
}

// resolve is filepath.EvalSymlinks for a path whose end may not exist yet.
func resolve(path string, links int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return resolved, err
	}
	dir, err := resolve(filepath.Dir(path), links)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, filepath.Base(path))
	link, err := os.Readlink(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return path, nil
	case err != nil:
		return "", err
	case links == 0:
		return "", syscall.ELOOP
	case !filepath.IsAbs(link):
		link = filepath.Join(dir, link)
	}
	return resolve(link, links-1)
}
