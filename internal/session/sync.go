package session

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// Synced is what a sync brought in.
type Synced struct {
	Commits int `json:"commits"`
	// Conflicts are the files that now hold conflict markers.
	Conflicts []string `json:"conflicts"`
}

// Sync brings the base's new commits in. Uncommitted work stays uncommitted, and
// a conflict is left as an ordinary merge in progress, for the agent to finish.
func (s *Session) Sync(ctx context.Context) (Synced, error) {
	synced := Synced{Conflicts: []string{}}
	files, err := s.quietFiles(ctx)
	if err != nil {
		return synced, err
	}
	if s.merging() != "" {
		return synced, notice.Errorf("%s has not finished its last sync", s.Name).Hinting("have the agent resolve and commit it, or run git omh s commit %s", s.Name)
	}
	if err := s.refuseUndecided(); err != nil {
		return synced, err
	}
	baseTip, err := s.liveBase(ctx)
	if err != nil {
		return synced, err
	}
	if synced.Commits, err = s.Store.Repo.CountCommits(ctx, files.Tip, baseTip); err != nil {
		return synced, err
	}
	fork, err := s.lostFork(ctx, files.Tip, baseTip)
	if err != nil || fork == "" && synced.Commits == 0 {
		return synced, err
	}
	conflicts, err := s.bringIn(ctx, files, fork, baseTip)
	synced.Conflicts = append(synced.Conflicts, conflicts...)
	return synced, err
}

// FastForward moves a session that has no changes yet to commit, and reports whether it did.
func (s *Session) FastForward(ctx context.Context, commit gitops.ObjectID) (bool, error) {
	if commit == s.BaseCommit || s.HostTip != s.BaseCommit || s.merging() != "" || s.RefuseMidTurn(ctx) != nil {
		return false, nil
	}
	files, err := s.Files(ctx)
	if err != nil || files.Dirty || files.Tip != s.BaseCommit {
		return false, err
	}
	fork, err := s.lostFork(ctx, files.Tip, commit)
	if err != nil {
		return false, err
	}
	_, err = s.bringIn(ctx, files, fork, commit)
	if errors.Is(err, errInTheWay) {
		s.notify(notice.New("not-fast-forwarded", "stays where it is: %v", err).Hinting("%s", notice.HintOf(err)))
		return false, nil
	}
	return err == nil, err
}

// A syncPlan is a sync, worked out in memory.
type syncPlan struct {
	// tip is where the branch goes.
	tip gitops.ObjectID
	// committed merges the branch with the base, and working the files as they stand.
	committed, working gitops.Merge
	// merging says that a conflict is left as a merge in progress.
	merging bool
}

func (s *Session) bringIn(ctx context.Context, files Files, fork, baseTip gitops.ObjectID) (conflicts []string, err error) {
	repo := s.Store.Repo
	plan, err := s.planSync(ctx, files, fork, baseTip)
	if err != nil {
		return nil, err
	}
	if err := s.refuseOverwrite(ctx, files, plan.working.Tree); err != nil {
		return nil, err
	}
	conflicts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(plan.committed.Conflicts, plan.working.Conflicts))))
	if err := errors.Join(s.noteConflicts(ctx, plan.working.Tree, conflicts), s.Save()); err != nil {
		return nil, err
	}
	if err := files.worktree.SetFiles(ctx, files.Status, plan.working.Tree); err != nil {
		return nil, err
	}
	if err := s.moveBranch(ctx, files.Tip, plan.tip, "sync"); err != nil {
		return nil, err
	}
	if err = files.worktree.ResetIndex(ctx); err == nil && plan.merging {
		err = s.leaveMerge(ctx, files.worktree, plan.committed, baseTip)
	}
	if err != nil {
		return nil, err
	}
	checkpoint, err := repo.AsOmh().CommitTree(ctx, plan.working.Tree, "The files after a sync", plan.tip)
	if err != nil {
		return nil, err
	}
	s.BaseCommit, s.Squash = baseTip, Squash{}
	if err := errors.Join(s.dropTrackedCarried(ctx), repo.SetRefs(ctx, gitops.Refs{s.Ref("base"): baseTip}), s.addTurn(ctx, Turn{Kind: TurnSync, Commit: checkpoint})); err != nil {
		return nil, err
	}
	return conflicts, s.publish(ctx, plan.tip)
}

func (s *Session) planSync(ctx context.Context, files Files, fork, baseTip gitops.ObjectID) (plan syncPlan, err error) {
	if plan.committed, err = s.mergeTrees(ctx, fork, files.Tip, baseTip); err != nil {
		return plan, err
	}
	if plan.working = plan.committed; files.Dirty {
		saved, err := s.keepFiles(ctx, files, "The files before a sync")
		if err != nil {
			return plan, err
		}
		if plan.working, err = s.mergeTrees(ctx, fork, saved, baseTip); err != nil {
			return plan, err
		}
	}
	if fork != "" {
		plan.tip, err = s.replay(ctx, fork, files.Tip, baseTip, plan.committed)
		return plan, err
	}
	switch forward, err := s.Store.Repo.IsAncestor(ctx, files.Tip, baseTip); {
	case forward || err != nil:
		plan.tip = baseTip
		return plan, err
	case plan.committed.Conflicts != nil:
		plan.tip, plan.merging = files.Tip, true
		return plan, nil
	}
	plan.tip, err = s.Store.Repo.CommitTree(ctx, plan.committed.Tree, s.syncMessage(), files.Tip, baseTip)
	return plan, explainCommit(err)
}

// replay puts the session's commits since fork on top of the base, as one. With a conflict the work is left uncommitted.
func (s *Session) replay(ctx context.Context, fork, tip, baseTip gitops.ObjectID, merge gitops.Merge) (gitops.ObjectID, error) {
	if nothing, err := s.Store.Repo.AddsNothing(ctx, merge, baseTip); nothing || err != nil {
		return baseTip, err
	}
	if s.notify(s.squashedNotice()); merge.Conflicts != nil {
		return baseTip, nil
	}
	message, err := s.squashMessage(ctx, fork, tip)
	if err != nil {
		return "", err
	}
	commit, err := s.Store.Repo.CommitTree(ctx, merge.Tree, message, baseTip)
	return commit, explainCommit(err)
}

func (s *Session) syncMessage() string {
	return "Merge " + cmp.Or(s.BaseBranch, "HEAD") + " into " + s.Branch()
}
