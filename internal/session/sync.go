package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// Synced is what a sync brought in.
type Synced struct {
	Commits int `json:"commits"`
	// Conflicts are the files that now hold conflict markers.
	Conflicts []string `json:"conflicts"`

	// pushedFork is where the commits of a SyncPushed part from the session's.
	pushedFork gitops.ObjectID
}

// Sync brings the base's new commits in. Uncommitted work stays uncommitted, and
// a conflict is left as an ordinary git conflict, for the agent to resolve.
func (s *Session) Sync(ctx context.Context) (Synced, error) {
	synced := Synced{Conflicts: []string{}}
	files, err := s.filesForSync(ctx)
	if err != nil {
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
	if err := s.bringIn(ctx, files, fork, baseTip); err != nil {
		return synced, s.explainBlocked(err)
	}
	synced.Conflicts = append(synced.Conflicts, s.Conflicted...)
	return synced, nil
}

func (s *Session) filesForSync(ctx context.Context) (Files, error) {
	files, err := s.quietFiles(ctx)
	if err != nil {
		return files, err
	}
	if s.merging() != "" {
		return files, notice.Errorf("%s has not finished its last sync", s.Name).
			Hinting("have the agent resolve and commit it, or run git omh s commit %s", s.Name)
	}
	return files, s.refuseUndecided()
}

// FastForward moves a session that has no changes yet to commit, and reports whether it did.
func (s *Session) FastForward(ctx context.Context, commit gitops.ObjectID) (bool, error) {
	startedThere := s.ForkedAt == s.BaseCommit // the user asked for that commit
	if startedThere || commit == s.BaseCommit || s.HostTip != s.BaseCommit || s.syncUnresolved() {
		return false, nil
	}
	if cmp.Or(s.RefuseMidTurn(ctx), s.refuseUserOperation(), s.refuseUnimported()) != nil {
		return false, nil
	}
	files, err := s.glance(ctx)
	if err != nil || files.Dirty || files.Tip != s.BaseCommit {
		return false, err
	}
	fork, err := s.lostFork(ctx, files.Tip, commit)
	if err != nil {
		return false, err
	}
	err = s.bringIn(ctx, files, fork, commit)
	if _, blocked := errors.AsType[*gitops.BlockedError](err); blocked {
		err = s.explainBlocked(err)
		s.notify(notice.New("not-fast-forwarded", "stays where it is: %v", err).Hinting("%s", notice.HintOf(err)))
		return false, nil
	}
	return err == nil, err
}

// A syncResult is what a sync adds to the record.
type syncResult struct {
	// Base is what came in. Pushed says that this is the session's own branch on a remote, and so not its new base.
	Base   gitops.ObjectID `json:"base"`
	Pushed bool            `json:"pushed,omitempty"`
	// Checkpoint is a commit of the files afterwards.
	Checkpoint gitops.ObjectID `json:"checkpoint"`
	Conflicted []string        `json:"conflicted,omitempty"`
	Undecided  []string        `json:"undecided,omitempty"`
}

// bringIn works the sync out in memory, and then changes the files, the index, the branch and the pod, in that order.
func (s *Session) bringIn(ctx context.Context, files Files, fork, baseTip gitops.ObjectID) error {
	// A checkpoint that came in later would pass for a turn after the sync, and an undo to it would revert the base.
	if err := s.importCheckpoints(ctx); err != nil && !errors.Is(err, gitops.ErrUnsound) {
		return fmt.Errorf("import the checkpoints of %s: %w", s.Name, err)
	}
	plan, err := s.planSync(ctx, files, fork, baseTip)
	if err != nil {
		return err
	}
	intent, err := s.intentOf(ctx, plan, files, baseTip)
	if err != nil {
		return err
	}
	if err := s.emptyDroppedSubmodules(ctx, plan.working.Tree); err != nil {
		return err
	}
	s.PodMerging = false
	err = s.carryOut(ctx, intent, func(ctx context.Context) error {
		if err := s.replaceFiles(ctx, files.worktree, files.Tree, plan.working.Tree); err != nil {
			return err
		}
		if err := s.moveIndex(ctx, files.worktree, files.Tip, plan.index); err != nil {
			return err
		}
		if err := files.worktree.MarkConflicts(ctx, plan.conflicts()); err != nil {
			return err
		}
		var err error
		if plan.merging {
			err = s.noteMerge(baseTip)
		} else {
			err = s.moveBranch(ctx, files.Tip, plan.tip, "sync")
		}
		if err != nil {
			return err
		}
		if err := s.publish(ctx, plan.tip); err != nil {
			return err
		}
		if err := s.recordSync(ctx, *intent.Sync); err != nil {
			return err
		}
		s.Intent = nil
		return s.Save()
	})
	if err != nil {
		return err
	}
	return s.UpdateSubmodules(ctx)
}

func (s *Session) intentOf(ctx context.Context, plan syncPlan, files Files, baseTip gitops.ObjectID) (Intent, error) {
	omh := s.Store.Repo.AsOmh()
	checkpoint, err := omh.CommitTree(ctx, plan.working.Tree, "The files after a sync", plan.tip)
	if err != nil {
		return Intent{}, err
	}
	// Its parents keep all that the sync needs from git gc, should it be interrupted.
	index, err := omh.CommitTree(ctx, plan.index, "The index after a sync", checkpoint, baseTip)
	if err != nil {
		return Intent{}, err
	}
	result := &syncResult{Base: baseTip, Checkpoint: checkpoint, Conflicted: plan.conflicts().Conflicts}
	result.Pushed = s.syncingPushed
	marked, err := s.marked(ctx, plan.working.Tree, syncMarker, result.Conflicted)
	for _, file := range result.Conflicted {
		if !slices.Contains(marked, file) {
			result.Undecided = append(result.Undecided, file)
		}
	}
	return Intent{Verb: "sync", From: files.Tip, To: plan.tip, Index: index, Sync: result}, err
}

// recordSync brings the record in memory up to date, once the sync stands.
func (s *Session) recordSync(ctx context.Context, result syncResult) error {
	if result.Pushed {
		s.Upstream.Seen = result.Base
	} else if err := s.moveBase(ctx, result.Base); err != nil {
		return err
	}
	s.Conflicted, s.Undecided, s.Unresolved = result.Conflicted, result.Undecided, result.Conflicted != nil
	if err := s.dropTrackedCarried(ctx); err != nil {
		return err
	}
	return s.addTurn(ctx, Turn{Kind: TurnSync, Commit: result.Checkpoint})
}

func (s *Session) moveBase(ctx context.Context, to gitops.ObjectID) error {
	if err := s.keepUnlessIn(ctx, s.BaseCommit, to); err != nil {
		return err
	}
	s.BaseCommit, s.Squash, s.Landed = to, Squash{}, Landed{}
	return s.Store.Repo.SetRefs(ctx, gitops.Refs{s.Ref("base"): to})
}

func (s *Session) syncMessage() string {
	if s.syncingPushed || s.Upstream.Seen != "" && s.merging() == s.Upstream.Seen {
		return "Merge the remote's " + s.Upstream.Branch + " into " + s.Branch()
	}
	return "Merge " + s.baseName() + " into " + s.Branch()
}
