package session

import (
	"cmp"
	"context"
	"errors"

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
	s.Undecided = nil
	if commit == files.Tip {
		if err := s.dropSyncConflict(ctx, files.worktree, files.Tip); err != nil {
			return "", err
		}
		return "", notice.Errorf("%s has %w", s.Name, ErrNothingToCommit).
			Hinting("git omh s log %s shows its commits", s.Name)
	}
	return commit, s.advance(ctx, files, commit, "commit")
}

// commitFiles returns a commit of the files, which is the tip if nothing is uncommitted. It moves no ref.
func (s *Session) commitFiles(ctx context.Context, files Files, message string) (gitops.ObjectID, error) {
	repo := s.Store.Repo
	parents := []gitops.ObjectID{files.Tip}
	if merging := s.merging(); merging != "" {
		parents = append(parents, merging)
		message = cmp.Or(message, s.syncMessage())
	} else if !files.Dirty {
		return files.Tip, nil
	}
	commit, err := repo.CommitTree(ctx, files.Tree, cmp.Or(message, s.DefaultMessage(files.Changed)), parents...)
	return commit, explainCommit(err)
}

func explainCommit(err error) error {
	if err == nil {
		return nil
	}
	return notice.Errorf("%w", err).
		Hinting("omh commits as git would: check user.name, user.email and your signing key. Nothing has changed")
}

// advance moves the branch to a commit that the files already agree with, and tells the pod.
func (s *Session) advance(ctx context.Context, files Files, to gitops.ObjectID, reason string) error {
	if files.Tip == to {
		return nil
	}
	if s.merging() == "" {
		return s.moveBothSides(ctx, files, to, reason)
	}
	// This commit brings in other people's, so it stands only once the pod has it.
	return s.carryOut(ctx, Intent{Verb: "commit", From: files.Tip, To: to}, func(ctx context.Context) error {
		if err := s.moveBothSides(ctx, files, to, reason); err != nil {
			return err
		}
		s.Intent = nil
		return s.Save()
	})
}

func (s *Session) moveBothSides(ctx context.Context, files Files, to gitops.ObjectID, reason string) error {
	if err := s.moveIndex(ctx, files.worktree, files.Tip, to); err != nil {
		return err
	}
	if err := s.moveBranch(ctx, files.Tip, to, reason); err != nil {
		return err
	}
	if err := s.endSyncMerge(); err != nil {
		return err
	}
	return s.publish(ctx, to)
}
