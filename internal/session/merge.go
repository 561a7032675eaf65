package session

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Landing is a session's work on its base branch.
type Landing struct {
	// Branch is empty when the work landed on a detached HEAD.
	Branch string `json:"branch"`
	// Before and Commit are the branch before and after. They are equal if it had everything already.
	Before gitops.ObjectID     `json:"before"`
	Commit gitops.ObjectID     `json:"commit"`
	Files  []gitops.FileChange `json:"files"`
}

// Merge lands the session on its base branch, uncommitted work included. The
// result is made in memory first, so a conflict leaves everything as it was.
func (s *Session) Merge(ctx context.Context, squash bool, message string) (Landing, error) {
	repo := s.Store.Repo
	files, err := s.quietFiles(ctx)
	if err != nil {
		return Landing{}, err
	}
	if err := s.refuseUndecided(); err != nil {
		return Landing{}, err
	}
	landing, checkout, err := s.landingPlace(ctx)
	if err != nil {
		return landing, err
	}
	tip, err := s.commitFiles(ctx, files, message)
	if err != nil {
		return landing, err
	}
	if landing.Commit, err = s.mergeCommit(ctx, landing, tip, squash, message); err != nil {
		return landing, err
	}
	if err := s.advance(ctx, files.Tip, tip, "commit before a merge"); err != nil {
		return landing, err
	}
	if checkout == "" {
		err = repo.MoveRef(ctx, gitops.BranchRef(landing.Branch), landing.Commit, landing.Before, "merge "+s.Name)
	} else {
		err = gitops.At(checkout).Env("GIT_REFLOG_ACTION=omh merge "+s.Name).Config("maintenance.auto=false").
			Run(ctx, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures", landing.Commit.String())
	}
	if err != nil {
		return landing, notice.Errorf("%w", err).Hinting("your checkout is as it was; commit or stash what is in the way, and merge again")
	}
	if whole, _ := repo.IsAncestor(ctx, tip, landing.Commit); !whole && landing.Commit != landing.Before {
		s.Squash = Squash{tip, landing.Commit}
		if err := s.Save(); err != nil {
			return landing, err
		}
	}
	landing.Files, err = repo.ChangesBetween(ctx, landing.Before, landing.Commit)
	return landing, err
}

// landingPlace returns the branch to land on, and the checkout that has it, if any does.
func (s *Session) landingPlace(ctx context.Context) (landing Landing, checkout string, err error) {
	repo := s.Store.Repo
	if s.BaseBranch == "" {
		head, err := repo.Head(ctx)
		return Landing{Branch: head.Branch, Before: head.Commit}, repo.Root, err
	}
	landing.Branch = s.BaseBranch
	if landing.Before, err = s.liveBase(ctx); err != nil {
		return landing, "", err
	}
	checkout, err = repo.CheckedOutAt(ctx, s.BaseBranch)
	return landing, checkout, err
}

// liveBase is BaseTip for a verb that must not take another branch's commits for the base's.
func (s *Session) liveBase(ctx context.Context) (gitops.ObjectID, error) {
	if s.BaseBranch == "" {
		return s.BaseTip(ctx)
	}
	if s.Store.Repo.Rebasing(s.BaseBranch) {
		return "", notice.Errorf("you are in the middle of a rebase of %s", s.BaseBranch).Hinting("finish or abort it first")
	}
	tip, err := s.Store.Repo.ReadRef(ctx, gitops.BranchRef(s.BaseBranch))
	if err == nil && tip == "" {
		err = notice.Errorf("%s started from the branch %s, which is gone", s.Name, s.BaseBranch).
			Hinting("make that branch again; or run git omh s commit %s, then git merge %s", s.Name, s.Branch())
	}
	return tip, err
}

func (s *Session) mergeCommit(ctx context.Context, onto Landing, tip gitops.ObjectID, squash bool, message string) (gitops.ObjectID, error) {
	repo, base := s.Store.Repo, cmp.Or(onto.Branch, "HEAD")
	fork, err := s.lostFork(ctx, tip, onto.Before)
	if err != nil {
		return "", err
	}
	if landed, err := s.holdsWork(ctx, fork, onto.Before, tip); landed || err != nil || tip == s.BaseCommit {
		return onto.Before, err
	}
	if fork != "" && !squash {
		squash = true
		s.notify(s.squashedNotice())
	}
	if forward, err := repo.IsAncestor(ctx, onto.Before, tip); err != nil || forward && !squash {
		return tip, err
	}
	merge, err := s.mergeTrees(ctx, fork, onto.Before, tip)
	if err != nil {
		return "", err
	}
	if merge.Conflicts != nil {
		return "", notice.Errorf("%s conflicts with %s in %s; nothing has changed", s.Name, base, notice.Some(merge.Conflicts, 10)).
			Hinting("git omh s sync %s leaves the conflicts for the agent", s.Name)
	}
	parents, fallback := []gitops.ObjectID{onto.Before, tip}, "Merge "+s.Branch()
	if squash {
		parents = parents[:1]
		if fallback, err = s.squashMessage(ctx, cmp.Or(fork, onto.Before), tip); err != nil {
			return "", err
		}
	}
	commit, err := repo.CommitTree(ctx, merge.Tree, cmp.Or(message, fallback), parents...)
	return commit, explainCommit(err)
}

// mergeTrees merges ours and theirs, from fork if it is set, and otherwise from git's merge base.
func (s *Session) mergeTrees(ctx context.Context, fork, ours, theirs gitops.ObjectID) (gitops.Merge, error) {
	if fork == "" {
		return s.Store.Repo.MergeTree(ctx, ours, theirs)
	}
	return s.Store.Repo.MergeFrom(ctx, fork, ours, theirs)
}

func (s *Session) squashedNotice() notice.Notice {
	return notice.New("squashed", "%s no longer has the commit that this work builds on, so the work is carried over as one change", cmp.Or(s.BaseBranch, "HEAD"))
}

func (s *Session) squashMessage(ctx context.Context, base, tip gitops.ObjectID) (string, error) {
	subjects, err := s.Store.Repo.Lines(ctx, "rev-list", "--reverse", "--no-merges", "--no-commit-header", "--format=%s", gitops.Range(base, tip))
	if len(subjects) == 1 {
		return notice.Escape(subjects[0]), err
	}
	return notice.Escape(fmt.Sprintf("%s\n\n- %s", s.DefaultMessage(), strings.Join(subjects, "\n- "))), err
}
