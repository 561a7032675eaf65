package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"syscall"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// A heldError says that the user's own git work in the worktree is in the way of moving the branch.
type heldError struct{ error }

func (e *heldError) Unwrap() error { return e.error }

// importFromPod brings the pod's new commits onto the branch. If that can't be done now they stay
// in the pod, where nothing overwrites them, and the next command tries again.
func (s *Session) importFromPod(ctx context.Context, hostTip gitops.ObjectID, hasFiles bool) error {
	s.unimported = nil
	refs := podRefs(s.PodGit())
	if gitops.Operation(s.PodGit().Has) != "" {
		refs["HEAD"] = refs[s.branchRef()] // HEAD is not where the work is
	}
	if !s.podAhead(refs) {
		return nil
	}
	defer trace.Step(ctx, "import the pod's commits")()
	err := s.importCommits(ctx, hostTip, refs, hasFiles)
	if err == nil || ctx.Err() != nil {
		return err
	}
	left := s.explainFailedImport(err, hostTip)
	s.unimported = &left
	s.notify(left)
	return nil
}

func (s *Session) explainFailedImport(err error, hostTip gitops.ObjectID) notice.Notice {
	if errors.Is(err, gitops.ErrUnsound) {
		return notice.New("import-refused", "the pod's commits stay in the pod, since %v", err).
			Hinting("the files are still in the worktree; drop the bad commit with git omh s exec %s -- git reset %.12s",
				s.Name, hostTip)
	}
	if _, held := errors.AsType[*heldError](err); held {
		return notice.New("import-held", "the agent's new commits wait in the pod, since %v", err).
			Hinting("%s", notice.HintOf(err))
	}
	hint := "nothing is wrong with them; mend the cause, and the next command imports them"
	if errors.Is(err, syscall.ENOSPC) {
		hint = "the disk seems full; free some space, and the next command imports them"
	}
	return notice.New("import-failed", "the agent's new commits are safe in the pod, but can't be imported: %v", err).
		Hinting("%s", hint)
}

func (s *Session) fetch(ctx context.Context, hostTip gitops.ObjectID, wants ...gitops.ObjectID) error {
	wants = slices.DeleteFunc(slices.Clone(wants), func(id gitops.ObjectID) bool { return id == "" })
	return s.Store.Repo.ImportObjects(ctx, s.StatePath(), s.podGitName(), wants, s.knownCommits(hostTip))
}

// knownCommits are the host's own commits that the pod may build on.
func (s *Session) knownCommits(hostTip gitops.ObjectID) []gitops.ObjectID {
	return append([]gitops.ObjectID{hostTip, s.HostTip, s.BaseCommit}, s.lentRefs().tips()...)
}

func (s *Session) sieve(hostTip gitops.ObjectID) gitops.Sieve {
	return gitops.Sieve{Repo: s.Store.Repo, Known: s.knownCommits(hostTip), Secret: s.isCarried, Filtered: s.filtered}
}

// importCommits fetches the pod's tip, takes out what must not be committed, and moves the branch to it.
//
// HostTip and PodTip are where the two sides last agreed. If only the pod has moved, the branch
// follows it, even through an amend or a rebase. If both have, the user's side stands:
//
//	       U    omh/NAME, the user's commit in the worktree
//	      /
//	A---H       HostTip
//	      \
//	       P    the agent's commit, kept under refs/omh/sessions/NAME/kept/
func (s *Session) importCommits(ctx context.Context, hostTip gitops.ObjectID, refs gitops.Refs, hasFiles bool) error {
	repo := s.Store.Repo
	branch := refs[s.branchRef()]
	head := cmp.Or(refs["HEAD"], branch)
	if err := s.fetch(ctx, hostTip, branch, head); err != nil {
		return err
	}
	// An agent that makes a branch of its own and goes on there is followed. One that looks at an old commit is not.
	podTip := head
	if onward, _ := repo.IsAncestor(ctx, branch, head); branch != "" && !onward {
		podTip = branch
	}
	if !repo.HasCommit(ctx, podTip) {
		return nil
	}
	if podTip == s.PodTip {
		s.PodBranch = branch
		return s.Save()
	}
	want, err := s.sieveCommits(ctx, hostTip, podTip)
	if err != nil {
		return err
	}
	forward, err := repo.IsAncestor(ctx, hostTip, want)
	if err != nil {
		return err
	}
	if forward || hostTip == s.HostTip {
		err = s.follow(ctx, hostTip, want, hasFiles)
	} else {
		err = s.keepDiverged(ctx, want)
	}
	if err != nil {
		return err
	}
	s.PodTip, s.PodBranch = podTip, branch
	return s.Save()
}

func (s *Session) sieveCommits(ctx context.Context, hostTip, podTip gitops.ObjectID) (gitops.ObjectID, error) {
	want, leftOut, err := s.sieve(hostTip).Commits(ctx, podTip)
	if leftOut != nil {
		s.notify(notice.New("left-out", "left out of the agent's commits, as nested repositories, "+
			"carried-in files, or files that your filters must store: %s", notice.Some(leftOut, 10)).
			Hinting("they are still in the worktree; s commit and s merge store the filtered ones; " +
				"for a nested repository's files, remove its .git"))
	}
	return want, err
}

// follow moves the index and the branch to the agent's commit, unless the user is in the middle of something there.
func (s *Session) follow(ctx context.Context, hostTip, want gitops.ObjectID, hasFiles bool) error {
	if hasFiles {
		worktree, err := s.Worktree(ctx)
		if err != nil {
			return err
		}
		if err := s.refuseUserOperation(); err != nil {
			return &heldError{err}
		}
		if head, _ := worktree.Head(ctx); head.Branch != s.Branch() {
			return &heldError{s.errOffBranch()}
		}
		if err := s.moveIndex(ctx, worktree, hostTip, want); err != nil {
			return err
		}
	}
	if err := s.moveBranch(ctx, hostTip, want, "import from the pod"); err != nil {
		return err
	}
	s.Undecided = nil
	s.CheckpointsSince = cmp.Or(s.CheckpointsSince, s.HostTip)
	return errors.Join(s.endSyncMerge(), s.shareTip(ctx, want))
}

func (s *Session) keepDiverged(ctx context.Context, commit gitops.ObjectID) error {
	kept, err := s.keep(ctx, commit)
	if err != nil {
		return err
	}
	s.notify(
		notice.New("diverged", "you and the agent both moved %s; yours stands, and the agent's commits are kept as %s",
			s.Branch(), kept).Hinting("their changes are still in the worktree, uncommitted"),
	)
	return nil
}
