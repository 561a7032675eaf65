package session

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// ErrNothingToCommit is the cause when the worktree has no uncommitted work.
var ErrNothingToCommit = errors.New("nothing to commit")

// Commit commits the worktree's uncommitted work as the user, and returns the commit.
func (s *Session) Commit(ctx context.Context, message string) (gitops.ObjectID, error) {
	files, err := s.quietFiles(ctx)
	if err != nil {
		return "", err
	}
	commit, err := s.commitFiles(ctx, files, message)
	if err != nil {
		return "", err
	}
	if s.Undecided = nil; commit == files.Tip {
		if err := s.Save(); err != nil {
			return "", err
		}
		return "", notice.Errorf("%s has %w", s.Name, ErrNothingToCommit).Hinting("git omh s log %s shows its commits", s.Name)
	}
	return commit, s.advance(ctx, files.Tip, commit, "commit")
}

// quietFiles is Files for a verb that will change the session.
func (s *Session) quietFiles(ctx context.Context) (Files, error) {
	if err := s.RefuseMidTurn(ctx); err != nil {
		return Files{}, err
	}
	// The files would be another branch's, and committing them would undo this one's work.
	if head := podRefs(s.PodGit())["HEAD"]; s.PodTip != "" && head != "" && head != s.PodTip {
		return Files{}, notice.Errorf("git in the pod of %s is at %.12s, which is not on %s", s.Name, head, s.Branch()).
			Hinting("switch back to it, and merge what you want to keep, in git omh s shell %s", s.Name)
	}
	files, err := s.Files(ctx)
	if err != nil {
		return files, err
	}
	return files, s.refuseConflictMarkers(ctx, files)
}

// DefaultMessage describes the session's work when the user doesn't.
func (s *Session) DefaultMessage() string {
	task, _, _ := strings.Cut(strings.TrimSpace(s.Launch.Task), "\n")
	return cmp.Or(task, "Work of session "+s.Name)
}

// commitFiles returns a commit of the files, which is the tip if nothing is uncommitted. It moves no ref.
func (s *Session) commitFiles(ctx context.Context, files Files, message string) (gitops.ObjectID, error) {
	repo, parents := s.Store.Repo, []gitops.ObjectID{files.Tip}
	if merging := s.merging(); merging != "" {
		parents = append(parents, merging)
	} else if !files.Dirty {
		return files.Tip, nil
	}
	commit, err := repo.CommitTree(ctx, files.Tree, cmp.Or(message, s.DefaultMessage()), parents...)
	return commit, explainCommit(err)
}

func explainCommit(err error) error {
	if err == nil {
		return nil
	}
	return notice.Errorf("%w", err).Hinting("omh commits as git would: check user.name, user.email and your signing key. Nothing has changed")
}

// advance moves the branch to a commit that the files already agree with, and tells the pod.
func (s *Session) advance(ctx context.Context, from, to gitops.ObjectID, reason string) error {
	if from == to {
		return nil
	}
	if err := s.moveBranch(ctx, from, to, reason); err != nil {
		return err
	}
	if err := s.resetIndex(ctx); err != nil {
		return err
	}
	return s.publish(ctx, to)
}

// HooksOffNotice says that a commit, a merge or a push runs none of the user's git hooks.
func (s *Session) HooksOffNotice() notice.Notice {
	return notice.New("hooks-off", "git hooks are off for this, since the agent may have written what they run").
		Hinting("they run for a commit made in the pod: git omh s shell %s", s.Name)
}
