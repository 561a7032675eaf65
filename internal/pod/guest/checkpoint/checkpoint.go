// Package checkpoint snapshots the worktree from inside the pod, at the end of each turn.
package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// limit is below the minute after which a harness kills the hook, and with it a reply that has the user's messages.
const limit = 50 * time.Second

// Main takes WORKTREE GIT_DIR, and stores the files as a tree under a new ref.
func Main(args []string) int {
	if len(args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: checkpoint WORKTREE GIT_DIR")
		return 2
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	if err := Take(ctx, gitops.OpenWorktree(args[0], args[1])); err != nil {
		fmt.Fprintln(os.Stderr, "checkpoint:", err)
		return 1
	}
	return 0
}

// Take stores a worktree's files as a tree, under a ref that is named for the time.
func Take(ctx context.Context, worktree gitops.Worktree) error {
	tree, err := Snapshot(ctx, worktree)
	if err != nil {
		return err
	}
	// The name is new and a pod's refs are plain files, so the harness needn't wait for one more git.
	ref := fmt.Sprint(paths.CheckpointRefs, time.Now().UnixNano())
	return agentdir.Dir(worktree.GitDir).Write(ref, []byte(tree+"\n"), 0o644)
}

// Snapshot stores a worktree's files as a tree.
func Snapshot(ctx context.Context, worktree gitops.Worktree) (gitops.ObjectID, error) {
	worktree.Git = worktree.Env("GIT_OPTIONAL_LOCKS=0") // the agent's index is left alone
	// Only a repository with filters has marked files, and listing them costs a pass over the index.
	var marked []string
	if _, err := os.Stat(filepath.Join(worktree.GitDir, paths.FilteredMark)); err == nil {
		if marked, err = worktree.Unwatched(ctx); err != nil {
			return "", err
		}
	}
	return worktree.SnapshotAll(ctx, marked)
}
