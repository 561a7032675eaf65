// Package agentdir reads and writes in folders that an agent can write to, so
// that no link it plants leads out of them and no FIFO hangs the host.
package agentdir

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
	"time"
)

// A Dir is the path of such a folder. The folder itself is omh's.
type Dir string

// Read returns at most limit bytes of a regular file.
func (d Dir) Read(name string, limit int64) ([]byte, error) {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: name, Err: fs.ErrInvalid}
	}
	return io.ReadAll(io.LimitReader(file, limit))
}

// Has reports whether anything has that name.
func (d Dir) Has(name string) bool {
	return d.with(func(root *os.Root) error {
		_, err := root.Lstat(name)
		return err
	}) == nil
}

// Files lists the regular files below dir, by their paths in the folder.
func (d Dir) Files(dir string) []string {
	var names []string
	_ = d.with(func(root *os.Root) error {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return nil
		}
		return fs.WalkDir(root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				names = append(names, name)
			}
			return nil
		})
	})
	return names
}

// Write replaces a file atomically, making its folders.
func (d Dir) Write(name string, content []byte, perm fs.FileMode) error {
	return d.WriteDated(name, content, perm, time.Time{})
}

// WriteDated is Write with a modification time. The zero time is now.
func (d Dir) WriteDated(name string, content []byte, perm fs.FileMode, modified time.Time) error {
	return d.with(func(root *os.Root) error {
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		temporary := path.Join(path.Dir(name), ".omh-"+rand.Text())
		err := errors.Join(root.WriteFile(temporary, content, perm), root.Chtimes(temporary, modified, modified))
		if err == nil {
			err = root.Rename(temporary, name)
		}
		if err != nil {
			_ = root.Remove(temporary)
		}
		return err
	})
}

// Remove removes a file, if it is there.
func (d Dir) Remove(name string) error {
	if err := d.with(func(root *os.Root) error { return root.Remove(name) }); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// MountPoint makes name a real folder or file, with real folders above it.
// Whatever else the agent put there is moved aside. Left to the container
// runtime, a mount point would belong to an id that the user can't delete as.
func (d Dir) MountPoint(name string, isDir bool) error {
	if parent := path.Dir(name); parent != "." {
		if err := d.MountPoint(parent, true); err != nil {
			return err
		}
	}
	return d.with(func(root *os.Root) error {
		if info, err := root.Lstat(name); err == nil {
			if isDir && info.IsDir() || !isDir && info.Mode().IsRegular() {
				return nil
			}
			if err := root.Rename(name, name+".moved-"+rand.Text()); err != nil {
				return err
			}
		}
		if isDir {
			return root.Mkdir(name, 0o755)
		}
		return root.WriteFile(name, nil, 0o644)
	})
}

// Link makes name a link to target, with real folders above it. Whatever else is there is moved aside.
func (d Dir) Link(name, target string) error {
	if parent := path.Dir(name); parent != "." {
		if err := d.MountPoint(parent, true); err != nil {
			return err
		}
	}
	return d.with(func(root *os.Root) error {
		if current, err := root.Readlink(name); err == nil && current == target {
			return nil
		}
		if err := root.Rename(name, name+".moved-"+rand.Text()); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return root.Symlink(target, name)
	})
}

// RemoveAll deletes the folder, even where it has been made read-only, as Go's module cache is.
func (d Dir) RemoveAll() error {
	if os.RemoveAll(string(d)) == nil {
		return nil
	}
	_ = filepath.WalkDir(string(d), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(string(d))
}

func (d Dir) with(do func(*os.Root) error) error {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return err
	}
	defer root.Close()
	return do(root)
}
