// Package checkpoint snapshots the worktree from inside the pod, at the end of each turn.
package checkpoint

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// Main takes WORKTREE GIT_DIR, and stores the files as a tree under a new ref.
func Main(args []string) int {
	if len(args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: checkpoint WORKTREE GIT_DIR")
		return 2
	}
	if err := take(context.Background(), gitops.OpenWorktree(args[0], args[1])); err != nil {
		fmt.Fprintln(os.Stderr, "checkpoint:", err)
		return 1
	}
	return 0
}

func take(ctx context.Context, worktree gitops.Worktree) error {
	worktree.Git = worktree.Env("GIT_OPTIONAL_LOCKS=0") // the agent's index is left alone
	status, err := worktree.Status(ctx, nil)
	if err != nil {
		return err
	}
	tree, err := worktree.Snapshot(ctx, status)
	if err != nil {
		return err
	}
	ref := gitops.RefName(fmt.Sprint(paths.CheckpointRefs, time.Now().UnixNano()))
	return worktree.SetRefs(ctx, gitops.Refs{ref: tree})
}
