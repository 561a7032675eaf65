package session

import (
	"context"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
)

// A syncPlan is a sync, worked out in memory.
type syncPlan struct {
	// tip is where the branch goes, and index the tree that the index gets.
	tip, index gitops.ObjectID
	// committed merges the branch with the base, and working the files as they stand.
	committed, working gitops.Merge
	// merging says that the branch stays, with a merge in progress.
	merging bool
}

// planSync makes two merges with the base's tip B: one of the branch S, for the history,
// and one of a commit W of the uncommitted files, for the worktree.
//
//	F---S---W        F---S---M   the branch moves to M, the merge of S
//	 \          ->    \     /    the files become the merge of W,
//	  B                B---'     and so are still uncommitted
//
// If S conflicts, the branch stays, with a merge in progress as after `git merge`. If only W does,
// the branch moves and the paths are unmerged, as after `git pull --autostash`. If fork is set the base
// has lost F, and the session's commits are replayed on B as one.
func (s *Session) planSync(ctx context.Context, files Files, fork, baseTip gitops.ObjectID) (syncPlan, error) {
	var plan syncPlan
	var err error
	if plan.committed, err = s.mergeTrees(ctx, fork, files.Tip, baseTip); err != nil {
		return plan, err
	}
	plan.working = plan.committed
	if files.Dirty {
		saved, err := s.keepTree(ctx, files.Tree, files.Tip, "The files before a sync")
		if err != nil {
			return plan, err
		}
		if plan.working, err = s.mergeTrees(ctx, fork, saved, baseTip); err != nil {
			return plan, err
		}
	}
	plan.merging = fork == "" && plan.committed.Conflicts != nil
	if plan.merging {
		plan.tip, plan.index = files.Tip, plan.committed.Tree
		return plan, nil
	}
	if fork != "" {
		plan.tip, err = s.replay(ctx, fork, files.Tip, baseTip, plan.committed)
	} else {
		plan.tip, err = s.join(ctx, files.Tip, baseTip, plan.committed)
	}
	if err != nil {
		return plan, err
	}
	plan.index, err = s.Store.Repo.TreeOf(ctx, plan.tip)
	return plan, err
}

// conflicts joins those of both merges. Where both have a path, the files on disk are the working one's.
func (p syncPlan) conflicts() gitops.Merge {
	all := gitops.Merge{Tree: p.working.Tree, Stages: slices.Clone(p.working.Stages)}
	for _, stage := range p.committed.Stages {
		if _, path, _ := strings.Cut(stage, "\t"); !slices.Contains(p.working.Conflicts, path) {
			all.Stages = append(all.Stages, stage)
		}
	}
	paths := slices.Concat(p.committed.Conflicts, p.working.Conflicts)
	all.Conflicts = slices.Compact(slices.Sorted(slices.Values(paths)))
	return all
}

// join returns baseTip if that is a fast-forward, and otherwise a merge commit.
func (s *Session) join(ctx context.Context, tip, baseTip gitops.ObjectID, merge gitops.Merge) (gitops.ObjectID, error) {
	if forward, err := s.Store.Repo.IsAncestor(ctx, tip, baseTip); forward || err != nil {
		return baseTip, err
	}
	commit, err := s.Store.Repo.CommitTree(ctx, merge.Tree, s.syncMessage(), tip, baseTip)
	return commit, explainCommit(err)
}

// replay puts the session's commits since fork on top of the base, as one.
// With a conflict the work is left uncommitted.
func (s *Session) replay(
	ctx context.Context, fork, tip, baseTip gitops.ObjectID, merge gitops.Merge,
) (gitops.ObjectID, error) {
	if nothing, err := s.Store.Repo.AddsNothing(ctx, merge, baseTip); nothing || err != nil {
		return baseTip, err
	}
	s.notify(s.squashedNotice())
	if merge.Conflicts != nil {
		return baseTip, nil
	}
	message, err := s.squashMessage(ctx, fork, tip)
	if err != nil {
		return "", err
	}
	commit, err := s.Store.Repo.CommitTree(ctx, merge.Tree, message, baseTip)
	return commit, explainCommit(err)
}
