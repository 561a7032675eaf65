package gitops

import "context"

// manyFiles is the count past which new blobs go into one pack, and not into a file each.
const manyFiles = 200

// Snapshot stores the files that status was taken of as a tree, leaving the index and the branch alone.
// It avoids `git add`, which runs git inside each submodule, under a configuration that the agent could write.
func (w Worktree) Snapshot(ctx context.Context, status Status) (ObjectID, error) {
	git, _, discard, err := w.ScratchIndex(ctx)
	if err != nil {
		return "", err
	}
	defer discard()
	if err := w.stage(ctx, git, status.unstaged); err != nil {
		return "", err
	}
	// With git off, a pod's index names blobs that only the host has.
	return git.Object(ctx, "write-tree", "--missing-ok")
}

// SnapshotAll is Snapshot with the files that the index marks as unchanged looked at too.
// In a pod those are the filtered files, whose edits belong in a checkpoint and not in a commit.
func (w Worktree) SnapshotAll(ctx context.Context, marked []string) (ObjectID, error) {
	git, _, discard, err := w.ScratchIndex(ctx)
	if err != nil {
		return "", err
	}
	defer discard()
	if marked != nil {
		if err := git.Paths(marked).Run(ctx, "update-index", "--no-assume-unchanged", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	status, err := Worktree{Git: git, Dir: w.Dir}.Status(ctx, nil)
	if err != nil {
		return "", err
	}
	if err := w.stage(ctx, git, status.unstaged); err != nil {
		return "", err
	}
	return git.Object(ctx, "write-tree", "--missing-ok")
}

// stage makes the index that git works on hold these paths as they are on disk.
func (w Worktree) stage(ctx context.Context, git Git, paths []string) error {
	var present, gone []string
	for _, path := range paths {
		if holdsFile(w.Dir, path) {
			present = append(present, path)
		} else {
			gone = append(gone, path)
		}
	}
	if gone != nil {
		if err := git.Paths(gone).Run(ctx, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return err
		}
	}
	if present == nil {
		return nil
	}
	git = git.Config("core.safecrlf=false")
	if len(present) > manyFiles {
		git = git.Config("core.bigFileThreshold=1")
	}
	return git.Paths(present).Run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}
