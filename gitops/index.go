package gitops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ResetIndex makes the index match HEAD, and ends any merge. Files stay as they are.
func (w Worktree) ResetIndex(ctx context.Context) error {
	return w.AsOmh().Run(ctx, "reset", "--quiet", "--no-refresh")
}

// ScratchIndex returns a Git that works on a copy of the index, at the path
// returned. A hard link serves, since git replaces an index and never writes into one.
func (w Worktree) ScratchIndex(ctx context.Context) (git Git, path string, discard func(), err error) {
	dir, err := os.MkdirTemp(w.GitDir, "omh-index-")
	if err != nil {
		return Git{}, "", nil, err
	}
	path, discard = filepath.Join(dir, "index"), func() { _ = os.RemoveAll(dir) }
	if err := os.Link(filepath.Join(w.GitDir, "index"), path); err != nil && !errors.Is(err, os.ErrNotExist) {
		// Without hard links the index is rebuilt, which is only slower.
		if err := w.Env("GIT_INDEX_FILE="+path).Run(ctx, "read-tree", "HEAD"); err != nil {
			discard()
			return Git{}, "", nil, err
		}
	}
	return w.Env("GIT_INDEX_FILE=" + path), path, discard, nil
}

// newIndex returns a Git that works on a new index which holds treeish, and knows nothing of the files.
func (g Git) newIndex(ctx context.Context, treeish ObjectID) (git Git, discard func(), err error) {
	dir, err := os.MkdirTemp("", "omh-index-")
	if err != nil {
		return Git{}, nil, err
	}
	discard = func() { _ = os.RemoveAll(dir) }
	git = g.Env("GIT_INDEX_FILE="+filepath.Join(dir, "index")).Config("core.splitIndex=false", "core.fsmonitor=false")
	if err := git.Run(ctx, "read-tree", treeish.String()); err != nil {
		discard()
		return Git{}, nil, err
	}
	return git, discard, nil
}

// An Entry is a file in a tree or an index. With no ID it stands for the file's absence.
type Entry struct {
	Path string
	Mode string
	ID   ObjectID
}

// IsSubmodule reports whether the entry is a gitlink.
func (e Entry) IsSubmodule() bool { return e.Mode == gitlinkMode }

// IsFile reports whether the entry is a regular file, which is all that a filter applies to.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// A Difference is one path as two trees, or a tree and an index, have it.
type Difference struct {
	Old, New Entry
	Unmerged bool
}

// Differences compares two trees or commits.
func (g Git) Differences(ctx context.Context, from, to ObjectID) ([]Difference, error) {
	return g.differences(ctx, "diff-tree", "-r", from.String(), to.String())
}

// StagedSince compares a tree or a commit with the index.
func (g Git) StagedSince(ctx context.Context, from ObjectID) ([]Difference, error) {
	return g.differences(ctx, "diff-index", "--cached", from.String())
}

func (g Git) differences(ctx context.Context, verb string, args ...string) ([]Difference, error) {
	options := []string{verb, "--raw", "-z", "--no-renames", "--ignore-submodules=none"}
	fields, err := g.Fields(ctx, slices.Concat(options, args, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	var found []Difference
	for pair := range slices.Chunk(fields, 2) {
		// :old-mode new-mode old-id new-id status
		facts, path := strings.Fields(strings.TrimPrefix(pair[0], ":")), pair[1]
		side := func(mode, id string) Entry {
			if mode == "000000" {
				return Entry{Path: path}
			}
			return Entry{Path: path, Mode: mode, ID: ObjectID(id)}
		}
		found = append(found, Difference{side(facts[0], facts[2]), side(facts[1], facts[3]), facts[4] == "U"})
	}
	return found, nil
}

// PathsOf lists the paths that differ.
func PathsOf(differences []Difference) []string {
	var paths []string
	for _, d := range differences {
		paths = append(paths, d.New.Path)
	}
	return paths
}

// TreeWith returns the tree of treeish with these entries put in, or taken out.
func (g Git) TreeWith(ctx context.Context, treeish ObjectID, entries []Entry) (ObjectID, error) {
	git, discard, err := g.Config("core.sparseCheckout=false").newIndex(ctx, treeish)
	if err != nil {
		return "", err
	}
	defer discard()
	var lines []string
	for _, entry := range entries {
		if entry.ID == "" {
			lines = append(lines, removalLine(entry.Path, treeish))
		} else {
			lines = append(lines, fmt.Sprintf("%s %s\t%s", entry.Mode, entry.ID, entry.Path))
		}
	}
	if err := git.Paths(lines).Run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return git.Object(ctx, "write-tree")
}

// removalLine takes a path out of the index through --index-info, which wants a null id as long as a real one.
func removalLine(path string, anyID ObjectID) string {
	return "0 " + strings.Repeat("0", len(anyID)) + "\t" + path
}

// An IndexMove takes an index from one tree to another, and keeps what is staged for other paths.
type IndexMove struct {
	// Overwritten is what is staged now, and would be in neither tree afterwards.
	Overwritten []Entry
	// Unmerged lists the paths that are in conflict.
	Unmerged []string

	worktree Worktree
	to       ObjectID
	// paths is nil if the whole index moves.
	paths []string
}

// PlanIndexMove changes nothing. With whole, the move also drops what is staged for other paths.
func (w Worktree) PlanIndexMove(ctx context.Context, from, to ObjectID, whole bool) (IndexMove, error) {
	move := IndexMove{worktree: w, to: to}
	staged, err := w.StagedSince(ctx, from)
	if err != nil || staged == nil {
		return move, err
	}
	moved, err := w.Differences(ctx, from, to)
	if err != nil {
		return move, err
	}
	targets := map[string]ObjectID{}
	for _, d := range moved {
		targets[d.New.Path] = d.New.ID
	}
	for _, d := range staged {
		target, moves := targets[d.New.Path]
		switch {
		case d.Unmerged:
			move.Unmerged = append(move.Unmerged, d.New.Path)
		case (moves || whole) && d.New.ID != "" && d.New.ID != target:
			move.Overwritten = append(move.Overwritten, d.New)
		}
	}
	if !whole {
		move.paths = append([]string{}, PathsOf(moved)...)
	}
	return move, nil
}

// Apply changes the index. It leaves the files, HEAD and any merge under way as they are.
func (m IndexMove) Apply(ctx context.Context) error {
	paths := m.paths
	if paths == nil {
		paths = []string{"."}
	} else if len(paths) == 0 {
		return nil
	}
	// reset, unlike read-tree, marks new files outside a sparse checkout as absent on purpose.
	return m.worktree.Env("GIT_LITERAL_PATHSPECS=1").Paths(paths).Run(ctx,
		"reset", "--quiet", "--no-refresh", "--pathspec-from-file=-", "--pathspec-file-nul", m.to.String())
}

// MarkConflicts puts a merge's conflicted paths into the index unmerged, as `git merge` leaves them.
func (w Worktree) MarkConflicts(ctx context.Context, merge Merge) error {
	if merge.Stages == nil {
		return nil
	}
	var lines []string
	for _, path := range merge.Conflicts {
		lines = append(lines, removalLine(path, merge.Tree))
	}
	return w.Paths(append(lines, merge.Stages...)).Run(ctx, "update-index", "-z", "--index-info")
}
