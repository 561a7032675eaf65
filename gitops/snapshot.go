package gitops

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Status is how a worktree differs from its HEAD.
type Status struct {
	// Changed lists the files that are edited, new or deleted. Ignored ones are not among them.
	Changed []string
	// Nested lists untracked repositories, which git can't hold the content of.
	Nested []string

	// unstaged is the part of Changed that the index doesn't have yet.
	unstaged []string
}

// Status compares the files with HEAD. It passes over the paths that skip picks.
func (w Worktree) Status(ctx context.Context, skip func(path string) bool) (Status, error) {
	entries, err := w.Fields(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=all", "--no-renames")
	var status Status
	for _, entry := range entries {
		switch path := entry[len("XY "):]; {
		case strings.HasSuffix(path, "/"):
			status.Nested = append(status.Nested, strings.TrimSuffix(path, "/"))
		case skip == nil || !skip(path):
			if status.Changed = append(status.Changed, path); entry[1] != ' ' {
				status.unstaged = append(status.unstaged, path)
			}
		}
	}
	slices.Sort(status.Changed)
	status.Changed = slices.Compact(status.Changed)
	return status, err
}

// Snapshot stores the files that status was taken of as a tree, leaving the index and the branch alone.
func (w Worktree) Snapshot(ctx context.Context, status Status) (tree ObjectID, err error) {
	git, discard, err := w.indexOfFiles(ctx, status)
	if err != nil {
		return "", err
	}
	defer discard()
	// With git off, a pod's index names blobs that only the host has.
	return git.Object(ctx, "write-tree", "--missing-ok")
}

// indexOfFiles avoids `git add`, which runs git inside each submodule, under a configuration that the agent could write.
func (w Worktree) indexOfFiles(ctx context.Context, status Status) (git Git, discard func(), err error) {
	git, _, discard, err = w.ScratchIndex(ctx)
	if err != nil || status.unstaged == nil {
		return git, discard, err
	}
	var present, gone strings.Builder
	for _, path := range status.unstaged {
		if w.holdsFile(path) {
			present.WriteString(path + "\x00")
		} else {
			gone.WriteString(path + "\x00")
		}
	}
	if gone.Len() > 0 {
		err = git.Input(gone.String()).Run(ctx, "update-index", "--force-remove", "-z", "--stdin")
	}
	if present.Len() > 0 && err == nil {
		err = git.Config("core.safecrlf=false").Input(present.String()).Run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	}
	if err != nil {
		discard()
	}
	return git, discard, err
}

// holdsFile reports whether path is a file or a link, with no link on the way to it.
func (w Worktree) holdsFile(path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := os.Lstat(filepath.Join(w.Dir, dir)); err != nil || !info.IsDir() {
			return false
		}
	}
	info, err := os.Lstat(filepath.Join(w.Dir, path))
	return err == nil && (info.Mode().IsRegular() || info.Mode()&os.ModeSymlink != 0)
}

// SetFiles makes the files that status was taken of match tree, leaving the
// index and the branch alone. A file that has changed since is an error, not a loss.
func (w Worktree) SetFiles(ctx context.Context, status Status, tree ObjectID) error {
	git, discard, err := w.indexOfFiles(ctx, status)
	if err != nil {
		return err
	}
	defer discard()
	if err := git.Run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil && !SaidNo(err) {
		return err
	}
	return git.Run(ctx, "read-tree", "-m", "-u", tree.String())
}

// InTheWay lists what lies on disk, outside the snapshot from, where tree to has a file. SetFiles would replace it if it is ignored.
func (w Worktree) InTheWay(ctx context.Context, from, to ObjectID) ([]string, error) {
	fields, err := w.Fields(ctx, "diff-tree", "-r", "-z", "--name-status", "--no-renames", "--diff-filter=AD",
		from.String(), to.String())
	var added, found []string
	deleted := map[string]bool{}
	for i := 0; i+1 < len(fields); i += 2 {
		if deleted[fields[i+1]] = fields[i] == "D"; fields[i] == "A" {
			added = append(added, fields[i+1])
		}
	}
	for _, path := range added {
		for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
			if w.holdsFile(dir) {
				path = dir
			}
		}
		_ = filepath.WalkDir(filepath.Join(w.Dir, path), func(full string, _ fs.DirEntry, err error) error {
			if name := strings.TrimPrefix(full, w.Dir+"/"); err == nil && w.holdsFile(name) && !deleted[name] {
				found = append(found, name)
			}
			return nil
		})
	}
	return slices.Compact(found), err
}

// BuriedRepositories lists the tracked folders that hold a .git, and the
// submodule folders that hold anything. Status sees neither.
func (w Worktree) BuriedRepositories(ctx context.Context) ([]string, error) {
	entries, err := w.Fields(ctx, "ls-tree", "-r", "-d", "-z", "HEAD")
	var buried []string
	for _, entry := range entries {
		_, dir, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, gitlinkMode) {
			if inside, _ := os.ReadDir(filepath.Join(w.Dir, dir)); len(inside) > 0 {
				buried = append(buried, dir)
			}
		} else if _, err := os.Lstat(filepath.Join(w.Dir, dir, ".git")); err == nil {
			buried = append(buried, dir)
		}
	}
	return buried, err
}
