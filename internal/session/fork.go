package session

import (
	"cmp"
	"context"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// Tip is the commit that the session's branch is at.
func (s *Session) Tip(ctx context.Context) (gitops.ObjectID, error) {
	tip, err := s.Store.Repo.ReadRef(ctx, s.branchRef())
	if err == nil && tip == "" {
		err = notice.Errorf("the branch %s is gone", s.Branch()).Hinting("git omh s ls puts it back")
	}
	return tip, err
}

// BaseTip is where the base branch is now. If there is none, it is the checkout's HEAD.
func (s *Session) BaseTip(ctx context.Context) (gitops.ObjectID, error) {
	if s.BaseBranch != "" {
		if tip, err := s.Store.Repo.ReadRef(ctx, gitops.BranchRef(s.BaseBranch)); tip != "" || err != nil {
			return tip, err
		}
	}
	return s.Store.Repo.Object(ctx, "rev-parse", "--verify", "HEAD")
}

// Fork is the commit that the session's own changes are measured from.
func (s *Session) Fork(ctx context.Context, tip, baseTip gitops.ObjectID) (gitops.ObjectID, error) {
	if tip == s.BaseCommit {
		return tip, nil
	}
	if s.Squash.Tip != "" {
		if stands, _ := s.Store.Repo.IsAncestor(ctx, s.Squash.Commit, baseTip); stands {
			return s.Squash.Tip, nil
		}
	}
	fork, err := s.Store.Repo.MergeBase(ctx, tip, baseTip, s.BaseCommit)
	return cmp.Or(fork, s.BaseCommit), err
}

// lostFork returns the fork if the base's history lacks it, as after a squash merge or a
// rebase of the base. git's own merge base would then bring back what the user has dropped:
//
//	A---X---S  session, forked at X
//	 \
//	  B        base, from which the user has dropped X
//
// git would merge from A, and so bring X back. omh merges from X, and brings only S.
func (s *Session) lostFork(ctx context.Context, tip, baseTip gitops.ObjectID) (gitops.ObjectID, error) {
	fork, err := s.Fork(ctx, tip, baseTip)
	if err != nil {
		return "", err
	}
	if shared, err := s.Store.Repo.IsAncestor(ctx, fork, baseTip); shared || err != nil {
		return "", err
	}
	return fork, nil
}

// liveBase is BaseTip for a verb that must not take another branch's commits for the base's.
func (s *Session) liveBase(ctx context.Context) (gitops.ObjectID, error) {
	if s.BaseBranch == "" {
		return s.BaseTip(ctx)
	}
	if s.Store.Repo.Rebasing(s.BaseBranch) {
		return "", notice.Errorf("you are in the middle of a rebase of %s", s.BaseBranch).
			Hinting("finish or abort it first")
	}
	tip, err := s.Store.Repo.ReadRef(ctx, gitops.BranchRef(s.BaseBranch))
	if err == nil && tip == "" {
		err = notice.Errorf("%s started from the branch %s, which is gone", s.Name, s.BaseBranch).
			Hinting("make that branch again; or run git omh s commit %s, then git merge %s", s.Name, s.Branch())
	}
	return tip, err
}
