package session

import (
	"cmp"
	"context"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

// RefuseMidTurn returns an error while the agent, or git in the pod, is in the middle of
// something, and also when that can't be told.
func (s *Session) RefuseMidTurn(ctx context.Context) error {
	probe := s.Probe(ctx)
	if probe.Refusal != nil {
		return probe.Refusal
	}
	if err := s.refuseStaleMirror(probe); err != nil {
		return err
	}
	if probe.midTurn() {
		return notice.Errorf("the agent of %s is in the middle of a turn", s.Name).
			Hinting("wait for it, or stop it with git omh s down %s", s.Name)
	}
	if operation := s.podOperation(); operation != "" {
		return notice.Errorf("git in the pod of %s is in the middle of %s", s.Name, operation).
			Hinting("finish or abort it in git omh s shell %s", s.Name)
	}
	return nil
}

// podOperation names what git in the pod is in the middle of, apart from a sync's merge.
func (s *Session) podOperation() string {
	if merging := s.podMergeHead(); merging != "" && !s.hasSynced(merging) {
		return "a merge"
	}
	return gitops.Operation(s.PodGit().Has)
}

func (s *Session) podMergeHead() gitops.ObjectID { return mergeHead(s.PodGit()) }

func mergeHead(gitDir agentdir.Dir) gitops.ObjectID {
	content, _ := gitDir.Read("MERGE_HEAD", 4096)
	return gitops.ObjectID(strings.TrimSpace(string(content)))
}

// merging returns the commit that a sync left half merged, or "". Any other merge in the worktree is the user's.
func (s *Session) merging() gitops.ObjectID {
	head := mergeHead(agentdir.Dir(s.GitDir))
	underWay := s.Intent != nil && s.Intent.Sync != nil && s.Intent.Sync.Base == head
	if underWay || s.hasSynced(head) && s.Conflicted != nil {
		return head
	}
	return ""
}

// hasSynced reports whether commit is the last that a sync brought in, from the base or from the remote's branch.
func (s *Session) hasSynced(commit gitops.ObjectID) bool {
	return commit != "" && (commit == s.BaseCommit || commit == s.Upstream.Seen)
}

// syncUnresolved reports whether the index is as a sync's conflict left it, and so is omh's to reset.
func (s *Session) syncUnresolved() bool { return s.Unresolved || s.merging() != "" }

// userOperation names what the user's own git is in the middle of, in the session's worktree.
func (s *Session) userOperation() string {
	gitDir := agentdir.Dir(s.GitDir)
	if gitDir.Has("MERGE_HEAD") && s.merging() == "" {
		return "a merge"
	}
	return gitops.Operation(gitDir.Has)
}

func (s *Session) refuseUserOperation() error {
	operation := s.userOperation()
	if operation == "" {
		return nil
	}
	return notice.Errorf("you are in the middle of %s in the worktree of %s", operation, s.Name).
		Hinting("finish or abort it in %s", s.Dir())
}

// refuseUserConflict covers a conflict that no operation goes with, such as that of `git stash pop`.
func (s *Session) refuseUserConflict(unmerged []string) error {
	if unmerged == nil || s.syncUnresolved() {
		return nil
	}
	return notice.Errorf("you have a conflict in the worktree of %s: %s", s.Name, notice.Some(unmerged, 10)).
		Hinting("resolve it in %s, and git add the files", s.Dir())
}

// stillFiles is Files for a command that will replace some. It refuses while anyone is at work on them.
func (s *Session) stillFiles(ctx context.Context) (Files, error) {
	if err := cmp.Or(s.RefuseMidTurn(ctx), s.refuseUserOperation()); err != nil {
		return Files{}, err
	}
	files, err := s.Files(ctx)
	if err != nil {
		return files, err
	}
	return files, s.refuseUserConflict(files.Unmerged)
}

// quietFiles is stillFiles for a command that will also move the branch.
func (s *Session) quietFiles(ctx context.Context) (Files, error) {
	files, err := s.stillFiles(ctx)
	if err != nil {
		return files, err
	}
	if err := s.refuseUnimported(); err != nil {
		return files, err
	}
	return files, s.refuseConflictMarkers(ctx, files)
}

// podAhead reports whether git in the pod has moved since it was last in step with the host.
func (s *Session) podAhead(refs gitops.Refs) bool {
	head, branch := refs["HEAD"], refs[s.branchRef()]
	headMoved := head != "" && head != s.PodTip
	branchMoved := branch != "" && branch != s.PodTip && branch != s.PodBranch
	return s.PodTip != "" && (headMoved || branchMoved)
}

// refuseUnimported returns an error if the pod is somewhere that the host's branch doesn't account for.
func (s *Session) refuseUnimported() error {
	refs := podRefs(s.PodGit())
	switch {
	case !s.podAhead(refs):
		return nil
	case s.unimported != nil:
		return notice.Errorf("%s has commits that are still only in its pod", s.Name).Hinting("%s", s.unimported.Hint)
	}
	// The files would be another branch's, and committing them would undo this one's work.
	return notice.Errorf("git in the pod of %s is at %.12s, which is not on %s", s.Name, refs["HEAD"], s.Branch()).
		Hinting("switch back to it, and merge what you want to keep, in git omh s shell %s", s.Name)
}
