package session

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

// A mergeResult is where a merge lands, and what it adds to the record.
type mergeResult struct {
	// Ref is the base branch, or HEAD if that is detached.
	Ref gitops.RefName `json:"ref"`
	// Checkout is empty if no checkout has the branch.
	Checkout string `json:"checkout,omitempty"`
	GitDir   string `json:"git_dir,omitempty"`

	Squash Squash `json:"squash,omitzero"`
	Landed Landed `json:"landed,omitzero"`
}

// landingPlace returns the branch to land on, with the checkout that has it.
func (s *Session) landingPlace(ctx context.Context) (landing Landing, result mergeResult, err error) {
	repo := s.Store.Repo
	if s.BaseBranch == "" {
		head, err := repo.Head(ctx)
		result = mergeResult{Ref: "HEAD", Checkout: repo.Root, GitDir: repo.GitDir}
		if head.Branch != "" {
			result.Ref = gitops.BranchRef(head.Branch)
		}
		return Landing{Branch: head.Branch, Before: head.Commit}, result, err
	}
	landing.Branch, result.Ref = s.BaseBranch, gitops.BranchRef(s.BaseBranch)
	if landing.Before, err = s.liveBase(ctx); err != nil {
		return landing, result, err
	}
	if result.Checkout, err = repo.CheckedOutAt(ctx, s.BaseBranch); err != nil || result.Checkout == "" {
		return landing, result, err
	}
	if !isDir(result.Checkout) {
		return landing, result, notice.Errorf("%s is checked out in %s, which is gone", s.BaseBranch, result.Checkout).
			Hinting("git worktree prune")
	}
	result.GitDir, err = gitops.At(result.Checkout).Text(ctx, "rev-parse", "--absolute-git-dir")
	return landing, result, err
}

func (s *Session) describeLanding(
	ctx context.Context, result *mergeResult, landing Landing, tip gitops.ObjectID,
) error {
	whole, err := s.Store.Repo.IsAncestor(ctx, tip, landing.Commit)
	if err != nil {
		return err
	}
	if !whole {
		result.Squash = Squash{tip, landing.Commit}
		return nil
	}
	others, err := s.othersIn(ctx, tip, landing.Before)
	result.Landed = Landed{tip, others}
	return err
}

func (s *Session) recordMerge(result mergeResult) {
	s.Squash = cmp.Or(result.Squash, s.Squash)
	s.Landed = cmp.Or(result.Landed, s.Landed)
}

// land moves the base branch, and first the files and the index of the checkout that has it.
func (s *Session) land(ctx context.Context, landing Landing, result mergeResult) error {
	intent := Intent{Verb: "merge", From: landing.Before, To: landing.Commit, Merge: &result}
	if result.Checkout != "" {
		intent.Staging, intent.Index = s.stagingIn(result), landing.Commit
	}
	err := s.carryOut(ctx, intent, func(ctx context.Context) error {
		git := s.Store.Repo.Git
		if result.Checkout != "" {
			checkout, err := s.updateCheckout(ctx, landing, result)
			if err != nil {
				return err
			}
			git = checkout.Git
		}
		if err := git.MoveRef(ctx, result.Ref, landing.Commit, landing.Before, "merge "+s.Name); err != nil {
			return err
		}
		if result.Checkout != "" {
			// As after `git merge`, so that `git reset --hard ORIG_HEAD` takes it back. The landing stands without it.
			_ = git.SetRefs(ctx, gitops.Refs{"ORIG_HEAD": landing.Before})
		}
		s.recordMerge(result)
		s.Intent = nil
		return s.Save()
	})
	if _, blocked := errors.AsType[*gitops.BlockedError](err); blocked {
		return notice.Errorf("in your checkout, %w", err).
			Hinting("your checkout is as it was; commit or stash what is in the way, and merge again")
	}
	return err
}

// stagingIn is a folder on the checkout's own file system, out of sight if the git directory is there too.
func (s *Session) stagingIn(result mergeResult) string {
	if filepath.Dir(result.GitDir) == result.Checkout {
		return filepath.Join(result.GitDir, "omh-staging-"+s.ID)
	}
	return filepath.Join(result.Checkout, ".omh-staging-"+s.ID)
}

// updateCheckout does what `git merge --ff-only` does to the files and the index. git itself would write
// the agent's version of a filter's script, and then run it for the next file. Here every filter has
// run before the first file lands. The checkout that is returned runs none.
func (s *Session) updateCheckout(ctx context.Context, landing Landing, result mergeResult) (gitops.Worktree, error) {
	config, err := s.Store.Config(ctx)
	if err != nil {
		return gitops.Worktree{}, err
	}
	checkout := s.Store.Repo.Worktree(result.Checkout, result.GitDir, config)
	move, err := checkout.PlanIndexMove(ctx, landing.Before, landing.Commit, false)
	if err != nil {
		return checkout, err
	}
	gitDir := agentdir.Dir(result.GitDir)
	if operation := gitops.Operation(gitDir.Has); operation != "" || gitDir.Has("MERGE_HEAD") || move.Unmerged != nil {
		return checkout, notice.Errorf("you are in the middle of %s in %s", cmp.Or(operation, "a merge"), result.Checkout).
			Hinting("finish or abort it first")
	}
	if move.Overwritten != nil {
		blocked := &gitops.BlockedError{}
		for _, entry := range move.Overwritten {
			blocked.Edited = append(blocked.Edited, entry.Path)
		}
		return checkout, blocked
	}
	if err := s.replaceFiles(ctx, checkout, landing.Before, landing.Commit); err != nil {
		return checkout, err
	}
	if checkout, err = checkout.WithoutFilters(ctx); err != nil {
		return checkout, err
	}
	if move, err = checkout.PlanIndexMove(ctx, landing.Before, landing.Commit, false); err != nil {
		return checkout, err
	}
	if err := move.Apply(ctx); err != nil {
		return checkout, err
	}
	// git's plumbing would otherwise see each new file as changed, until the next `git status`.
	_ = checkout.Run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh")
	return checkout, nil
}
