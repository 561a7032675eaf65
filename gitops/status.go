package gitops

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Status is how a worktree differs from its HEAD.
type Status struct {
	// Changed lists the files that are edited, new or deleted. Ignored ones are not among them.
	Changed []string
	// Untracked is the part of Changed that the index knows nothing of, and Unmerged the part that is in conflict.
	Untracked, Unmerged []string
	// Nested lists untracked repositories, which git can't hold the content of.
	Nested []string
	// Ignored lists the files and folders that an ignore rule matches, without what is in the folders.
	Ignored []string
	// unstaged is the part of Changed that the index doesn't have yet.
	unstaged []string
}

// Status compares the files with HEAD. It passes over the paths that skip picks.
func (w Worktree) Status(ctx context.Context, skip func(path string) bool) (Status, error) {
	entries, err := w.Fields(ctx, "status", "--porcelain", "-z",
		"--untracked-files=all", "--ignored=matching", "--ignore-submodules=all", "--no-renames")
	if err != nil {
		return Status{}, err
	}
	var status Status
	for _, entry := range entries {
		code := entry[:len("XY")]
		path, isFolder := strings.CutSuffix(entry[len("XY "):], "/")
		switch {
		case code == "!!":
			status.Ignored = append(status.Ignored, path)
		case isFolder:
			status.Nested = append(status.Nested, path)
		case skip == nil || !skip(path):
			status.addChanged(code, path)
		}
	}
	slices.Sort(status.Changed)
	status.Changed = slices.Compact(status.Changed)
	return status, nil
}

func (s *Status) addChanged(code, path string) {
	s.Changed = append(s.Changed, path)
	if code[1] != ' ' {
		s.unstaged = append(s.unstaged, path)
	}
	if code == "??" {
		s.Untracked = append(s.Untracked, path)
	}
	if strings.Contains(code, "U") || code == "AA" || code == "DD" {
		s.Unmerged = append(s.Unmerged, path)
	}
}

// Unwatched lists the files on disk whose changes the index tells git not to look for.
func (w Worktree) Unwatched(ctx context.Context) ([]string, error) {
	entries, err := w.Fields(ctx, "ls-files", "-v", "-z")
	var unwatched []string
	for _, entry := range entries {
		// A lower-case tag is assume-unchanged, and S is skip-worktree.
		tag, path := entry[0], entry[len("H "):]
		if (tag == 'S' || 'a' <= tag && tag <= 'z') && holdsFile(w.Dir, path) {
			unwatched = append(unwatched, path)
		}
	}
	return unwatched, err
}

// Folders lists the folders and the submodules of a tree or a commit, at any depth.
func (g Git) Folders(ctx context.Context, revision string) ([]Entry, error) {
	lines, err := g.Fields(ctx, "ls-tree", "-r", "-d", "-z", "--full-tree", revision)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(lines))
	for i, line := range lines {
		head, path, _ := strings.Cut(line, "\t")
		facts := strings.Fields(head) // mode, type, id
		entries[i] = Entry{Path: path, Mode: facts[0], ID: ObjectID(facts[2])}
	}
	return entries, nil
}

// EditsSince lists the files that differ from a commit, new ones included, without using the worktree's index.
func (w Worktree) EditsSince(ctx context.Context, commit ObjectID) ([]string, error) {
	git, discard, err := w.newIndex(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer discard()
	edited, err := git.Fields(ctx, "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	added, err := git.Fields(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	return append(edited, added...), err
}

// Unpack writes a commit's files into an empty worktree, without using its index.
func (w Worktree) Unpack(ctx context.Context, commit ObjectID) error {
	git, discard, err := w.newIndex(ctx, commit)
	if err != nil {
		return err
	}
	defer discard()
	return git.Run(ctx, "checkout-index", "--all")
}

// holdsFile reports whether path in dir is a file or a link, with no link on the way to it.
func holdsFile(dir, path string) bool {
	if !HoldsFolder(dir, filepath.Dir(path)) {
		return false
	}
	info, err := os.Lstat(filepath.Join(dir, path))
	return err == nil && (info.Mode().IsRegular() || info.Mode()&os.ModeSymlink != 0)
}

// HoldsFolder reports whether path in dir is a folder, with no link on the way to it.
func HoldsFolder(dir, path string) bool {
	for ; path != "."; path = filepath.Dir(path) {
		if info, err := os.Lstat(filepath.Join(dir, path)); err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}
