package gitops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/git-omh/git-omh/internal/notice/trace"
)

// Apply moves the old files aside, and the new ones into their places.
func (r *Replacement) Apply(ctx context.Context) error {
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// Deletions go first, since a new file may take the place of an old folder.
	for _, file := range r.Files {
		path := string(file.Path)
		if file.New == "" {
			if err := r.remove(ctx, root, path); err != nil {
				return fmt.Errorf("remove %s: %w", path, err)
			}
		}
	}
	for _, file := range r.Files {
		path := string(file.Path)
		if file.Submodule {
			err = root.MkdirAll(path, 0o777)
		} else if file.New != "" {
			err = r.put(ctx, root, r.path("new", path), path)
		}
		if err != nil {
			return fmt.Errorf("write %s: %w", path, err)
		}
	}
	return nil
}

// Reverse puts back the old files, after all of Apply or any part of it. It leaves a
// file that has been edited since, and those that stays picks. It can be run again.
func (r *Replacement) Reverse(ctx context.Context, stays func(path string) bool) error {
	if r.Files == nil {
		return nil
	}
	root, err := os.OpenRoot(r.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range r.Files {
		path := string(file.Path)
		moved := file.New != "" && file.New != file.Old && !holdsFile(r.path("new"), path)
		if now, _ := fingerprint(r.Dir, path); moved && now == file.New && !stays(path) {
			if err := r.remove(ctx, root, path); err != nil {
				return fmt.Errorf("remove %s: %w", path, err)
			}
		}
	}
	for _, file := range r.Files {
		path := string(file.Path)
		first := r.path("old", "0")
		if file.Old != "" && holdsFile(first, path) && !holdsFile(r.Dir, path) && !stays(path) {
			if err := r.put(ctx, root, filepath.Join(first, path), path); err != nil {
				return fmt.Errorf("put back %s: %w", path, err)
			}
		}
	}
	return nil
}

// remove moves a file aside, and removes the folders that this leaves empty.
func (r *Replacement) remove(ctx context.Context, root *os.Root, path string) error {
	dir := path // a submodule's folder goes only if it is empty
	if holdsFile(r.Dir, path) {
		if err := r.moveAside(ctx, root, path); err != nil {
			return err
		}
		dir = filepath.Dir(path)
	}
	for dir != "." && HoldsFolder(r.Dir, dir) && root.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
	return nil
}

// put moves source to path in the worktree. Whatever is in the way is moved aside first.
func (r *Replacement) put(ctx context.Context, root *os.Root, source, path string) error {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if holdsFile(r.Dir, dir) {
			if err := r.moveAside(ctx, root, dir); err != nil {
				return err
			}
		}
	}
	if err := root.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	defer trace.Start(ctx, "file", "write", path)()
	// An editor may save the file again in the moment after it has been moved aside.
	for {
		err := inFolderOf(root, path, func(folder int, name string) error { return renameIfFree(source, folder, name) })
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		if err := r.moveAside(ctx, root, path); err != nil {
			return err
		}
	}
}

// renameIfFree moves source to name in folder, and fails with fs.ErrExist if that is taken.
func renameIfFree(source string, folder int, name string) error {
	err := renameExclusive(source, folder, name)
	if !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.ENOTSUP) {
		return err
	}
	// A network file system can't do it in one step.
	if unix.Fstatat(folder, name, new(unix.Stat_t), unix.AT_SYMLINK_NOFOLLOW) == nil {
		return fs.ErrExist
	}
	return unix.Renameat(unix.AT_FDCWD, source, folder, name)
}

func (r *Replacement) moveAside(ctx context.Context, root *os.Root, path string) error {
	defer trace.Start(ctx, "file", "move aside", path)()
	for n := 0; ; n++ {
		shelf := r.path("old", strconv.Itoa(n))
		target := filepath.Join(shelf, path)
		if _, err := os.Lstat(target); err == nil || linkAbove(shelf, path) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return err
		}
		return inFolderOf(root, path, func(folder int, name string) error {
			return unix.Renameat(folder, name, unix.AT_FDCWD, target)
		})
	}
}

// linkAbove reports whether the way to path leads through a file or a link that was moved aside earlier.
func linkAbove(dir, path string) bool {
	for above := filepath.Dir(path); above != "."; above = filepath.Dir(above) {
		if holdsFile(dir, above) {
			return true
		}
	}
	return false
}

// inFolderOf holds path's folder open, so that no link that the agent plants can lead a rename out of the worktree.
func inFolderOf(root *os.Root, path string, do func(folder int, name string) error) error {
	folder, err := root.OpenFile(filepath.Dir(path), os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return err
	}
	defer folder.Close()
	return do(int(folder.Fd()), filepath.Base(path))
}

// StoreEdits stores the files that were moved aside and that neither tree holds: they were
// written while the replacement ran. Each layer has at most one version of a path.
func (r *Replacement) StoreEdits(ctx context.Context, git Git) (layers [][]Entry, err error) {
	if r.Files == nil {
		return nil, nil
	}
	known := map[string]replacedFile{}
	for _, file := range r.Files {
		known[string(file.Path)] = file
	}
	shelves, _ := os.ReadDir(r.path("old"))
	for _, shelf := range shelves {
		dir := r.path("old", shelf.Name())
		var edits []Entry
		err := filepath.WalkDir(dir, func(full string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			path := strings.TrimPrefix(full, dir+"/")
			now, err := fingerprint(dir, path)
			if err != nil || now == "" || now == known[path].Old || now == known[path].New {
				return err
			}
			stored, err := git.storeFile(ctx, full, path)
			edits = append(edits, stored)
			return err
		})
		if err != nil {
			return nil, err
		}
		if edits != nil {
			layers = append(layers, edits)
		}
	}
	return layers, nil
}

// storeFile stores a file's exact bytes, through no filter.
func (g Git) storeFile(ctx context.Context, file, path string) (entry Entry, err error) {
	entry = Entry{Path: path, Mode: "100644"}
	if target, notLink := os.Readlink(file); notLink == nil {
		entry.Mode = linkMode
		entry.ID, err = g.Input(target).Object(ctx, "hash-object", "-w", "--stdin")
		return entry, err
	}
	entry.ID, err = g.Object(ctx, "hash-object", "-w", "--no-filters", "--", file)
	return entry, err
}
