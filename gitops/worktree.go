package gitops

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// A Worktree is a folder whose files an agent can write. Nothing in it is
// believed or run: the git directory is given, and no command that enters a
// nested repository is used.
type Worktree struct {
	Git
	Dir, GitDir string
}

// OpenWorktree returns the worktree at dir, whose git directory is gitDir.
func OpenWorktree(dir, gitDir string) Worktree {
	git := At(dir).Env("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir).Config(
		"core.fsmonitor=false", "submodule.recurse=false", "diff.ignoreSubmodules=all",
		// The index is copied into the pod, so it must stand alone.
		"core.splitIndex=false", "index.sparse=false")
	git.watched = dir
	return Worktree{Git: git, Dir: dir, GitDir: gitDir}
}

// With returns the worktree with settings such as "core.sparseCheckout=false" in force.
func (w Worktree) With(settings ...string) Worktree {
	w.Git = w.Config(settings...)
	return w
}

// Operation names what git is in the middle of, such as "a rebase", or returns "". has reports
// whether the git directory holds a file. A merge is left out, since a sync's own looks the same.
func Operation(has func(name string) bool) string {
	switch {
	case has("rebase-merge") || has("rebase-apply"):
		return "a rebase"
	case has("BISECT_LOG"):
		return "a bisect"
	case has("REVERT_HEAD"):
		return "a revert"
	case has("CHERRY_PICK_HEAD") || has("sequencer"):
		return "a cherry-pick"
	}
	return ""
}

// AddWorktree links a new, empty folder to branch, and returns its git directory.
// git doesn't guard this against itself, so callers take turns.
func (r *Repo) AddWorktree(ctx context.Context, dir, branch string) (gitDir string, err error) {
	if err := r.Run(ctx, "worktree", "add", "--quiet", "--force", "--no-checkout", "--", dir, branch); err != nil {
		return "", err
	}
	link, err := os.ReadFile(filepath.Join(dir, ".git"))
	gitDir = strings.TrimSuffix(strings.TrimPrefix(string(link), "gitdir: "), "\n")
	if filepath.IsAbs(gitDir) {
		return gitDir, err
	}
	return filepath.Join(r.CommonDir, "worktrees", filepath.Base(gitDir)), err
}

// WorktreeGitDirs returns the git directories of the linked worktrees whose path ends in suffix.
func (r *Repo) WorktreeGitDirs(suffix string) []string {
	var found []string
	entries, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, entry := range entries {
		gitDir := filepath.Join(r.CommonDir, "worktrees", entry.Name())
		back, err := os.ReadFile(filepath.Join(gitDir, "gitdir"))
		if err == nil && strings.HasSuffix(strings.TrimSpace(string(back)), suffix+"/.git") {
			found = append(found, gitDir)
		}
	}
	return found
}

// CheckedOutAt returns the checkout that has branch, or "".
func (r *Repo) CheckedOutAt(ctx context.Context, branch string) (string, error) {
	fields, err := r.Fields(ctx, "worktree", "list", "--porcelain", "-z")
	dir := ""
	for _, field := range fields {
		if path, ok := strings.CutPrefix(field, "worktree "); ok {
			dir = path
		} else if field == "branch refs/heads/"+branch {
			return dir, nil
		}
	}
	return "", err
}

// Rebasing reports whether any checkout is in the middle of a rebase of branch. Its HEAD is detached meanwhile.
func (r *Repo) Rebasing(branch string) bool {
	dirs := []string{r.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	for _, entry := range linked {
		dirs = append(dirs, filepath.Join(r.CommonDir, "worktrees", entry.Name()))
	}
	for _, dir := range dirs {
		for _, state := range []string{"rebase-merge", "rebase-apply"} {
			name, _ := os.ReadFile(filepath.Join(dir, state, "head-name"))
			if string(name) == "refs/heads/"+branch+"\n" {
				return true
			}
		}
	}
	return false
}

// Populate checks HEAD out into an empty worktree.
func (w Worktree) Populate(ctx context.Context) error {
	return w.Config("checkout.workers=0").Run(ctx, "read-tree", "--reset", "-u", "HEAD")
}

// Overlay takes a worktree that has just been populated with from to another tree, and leaves the index alone.
// It guards no edit, so it is only for a worktree that nobody has been given yet.
func (w Worktree) Overlay(ctx context.Context, from, to ObjectID) error {
	git, _, discard, err := w.ScratchIndex(ctx)
	if err != nil {
		return err
	}
	defer discard()
	if err := git.Run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil && !SaidNo(err) {
		return err
	}
	return git.Run(ctx, "read-tree", "-m", "-u", from.String(), to.String())
}
