package session

import (
	"context"
	"errors"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

// moveBranch moves the session's branch, and keeps the old tip whenever the new one doesn't contain it.
func (s *Session) moveBranch(ctx context.Context, from, to gitops.ObjectID, reason string) error {
	if err := s.keepUnlessIn(ctx, from, to); err != nil {
		return err
	}
	return s.Store.Repo.MoveRef(ctx, s.branchRef(), to, from, reason)
}

func (s *Session) keepUnlessIn(ctx context.Context, old, tip gitops.ObjectID) error {
	contained, err := s.Store.Repo.IsAncestor(ctx, old, tip)
	if err == nil && !contained {
		_, err = s.keep(ctx, old)
	}
	return err
}

// keep puts a commit out of reach of git gc, and returns the ref that does it.
func (s *Session) keep(ctx context.Context, commit gitops.ObjectID) (gitops.RefName, error) {
	ref := s.Ref("kept/" + commit.Short())
	return ref, s.Store.Repo.SetRefs(ctx, gitops.Refs{ref: commit})
}

// keepTree commits a tree on top of parent, under a ref of its own.
func (s *Session) keepTree(ctx context.Context, tree, parent gitops.ObjectID, message string) (gitops.ObjectID, error) {
	commit, err := s.Store.Repo.AsOmh().CommitTree(ctx, tree, message, parent)
	if err == nil {
		_, err = s.keep(ctx, commit)
	}
	return commit, err
}

// keepEntries is keepTree for some files laid over parent's.
func (s *Session) keepEntries(
	ctx context.Context, entries []gitops.Entry, parent gitops.ObjectID, message string,
) (gitops.ObjectID, error) {
	tree, err := s.Store.Repo.TreeWith(ctx, parent, entries)
	if err != nil {
		return "", err
	}
	return s.keepTree(ctx, tree, parent, message)
}

// shareTip notes that the pod knows tip. The pod's stashes and side branches borrow objects
// from every tip that it has known, so those must outlive whatever the user does to the branch.
func (s *Session) shareTip(ctx context.Context, tip gitops.ObjectID) error {
	if tip == s.HostTip {
		return nil
	}
	if s.Store.Repo.HasCommit(ctx, s.HostTip) {
		if err := s.keepUnlessIn(ctx, s.HostTip, tip); err != nil {
			return err
		}
	}
	if err := s.Store.Repo.SetRefs(ctx, gitops.Refs{s.Ref("shared"): tip}); err != nil {
		return err
	}
	s.HostTip = tip
	return nil
}

// moveIndex takes the worktree's index along with the branch. What the user has staged for other
// paths stays staged, and a staged version that would be lost is first kept under a ref.
//
// It comes before the branch moves. After a kill between the two, a commit by the user then
// repeats the new tip's changes, where the other order would have it revert them.
func (s *Session) moveIndex(ctx context.Context, worktree gitops.Worktree, from, to gitops.ObjectID) error {
	move, err := worktree.PlanIndexMove(ctx, from, to, s.syncUnresolved())
	if err != nil {
		return err
	}
	if err := s.refuseUserConflict(move.Unmerged); err != nil {
		return &heldError{err}
	}
	if err := s.keepStaged(ctx, move, from, !s.syncUnresolved()); err != nil {
		return err
	}
	return move.Apply(ctx)
}

func (s *Session) keepStaged(ctx context.Context, move gitops.IndexMove, parent gitops.ObjectID, tell bool) error {
	if move.Overwritten == nil {
		return nil
	}
	commit, err := s.keepEntries(ctx, move.Overwritten, parent, "What was staged in the worktree")
	if err == nil && tell {
		files := notice.Count(len(move.Overwritten), "file")
		s.notify(notice.New("staged-kept", "what you had staged for %s is replaced, and saved as %.12s", files, commit).
			Hinting("git show %.12s", commit))
	}
	return err
}

// endSyncMerge forgets the merge that a sync left, once the index and the branch have moved on.
func (s *Session) endSyncMerge() error {
	var err error
	if s.merging() != "" {
		gitDir := agentdir.Dir(s.GitDir)
		err = errors.Join(gitDir.Remove("MERGE_HEAD"), gitDir.Remove("MERGE_MSG"))
	}
	s.Unresolved = false
	return err
}
