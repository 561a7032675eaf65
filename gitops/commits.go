package gitops

import (
	"context"
	"strconv"
	"strings"
)

// CommitTree makes a commit, and moves no ref. It is signed if the Git's configuration
// says so, which commit-tree by itself ignores.
func (g Git) CommitTree(ctx context.Context, tree ObjectID, message string, parents ...ObjectID) (ObjectID, error) {
	args := []string{"commit-tree"}
	if sign, _ := g.Text(ctx, "config", "--type=bool", "commit.gpgsign"); sign == "true" {
		args = append(args, "-S")
	}
	for _, parent := range parents {
		args = append(args, "-p", parent.String())
	}
	return g.Input(strings.TrimSpace(message)+"\n").Object(ctx, append(args, tree.String())...)
}

// TreeOf returns a commit's tree.
func (g Git) TreeOf(ctx context.Context, commit ObjectID) (ObjectID, error) {
	return g.Object(ctx, "rev-parse", "--verify", commit.String()+"^{tree}")
}

// A FileChange is one file's share of a diff.
type FileChange struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Binary  bool   `json:"binary,omitempty"`
}

// ChangesBetween counts the lines that differ between two trees or commits.
func (g Git) ChangesBetween(ctx context.Context, from, to ObjectID) ([]FileChange, error) {
	return g.countLines(ctx, "diff-tree", "-r", from.String(), to.String())
}

// ChangesSince counts the lines in which the tracked files differ from a commit. It stores no object.
func (w Worktree) ChangesSince(ctx context.Context, from ObjectID) ([]FileChange, error) {
	return w.countLines(ctx, "diff", "--no-ext-diff", "--ignore-submodules=all", from.String(), "--")
}

func (g Git) countLines(ctx context.Context, verb string, args ...string) ([]FileChange, error) {
	options := []string{verb, "--numstat", "-z", "--no-renames", "--no-textconv"}
	entries, err := g.Fields(ctx, append(options, args...)...)
	if err != nil {
		return nil, err
	}
	changes := []FileChange{}
	for _, entry := range entries {
		fields := strings.SplitN(entry, "\t", 3)
		added, _ := strconv.Atoi(fields[0])
		deleted, _ := strconv.Atoi(fields[1])
		changes = append(changes, FileChange{fields[2], added, deleted, fields[0] == "-"})
	}
	return changes, nil
}

// CountCommits counts the commits that to has and from lacks.
func (g Git) CountCommits(ctx context.Context, from, to ObjectID) (int, error) {
	count, err := g.Text(ctx, "rev-list", "--count", Range(from, to))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}
