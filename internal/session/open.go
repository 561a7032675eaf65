package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
)

// Open locks the session, and brings the host's view of it up to date.
func (s *Session) Open(ctx context.Context) (unlock func(), err error) {
	if unlock, err = s.Lock(ctx); err != nil {
		return nil, err
	}
	if err := s.Refresh(ctx); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// ErrInUse is the cause when another omh keeps a session for longer than a listing will wait.
var ErrInUse = errors.New("another omh is at work on it")

// OpenToRead is Open for a command that only sums the session up. It waits for the lock no longer than
// patience, and leaves the checkpoints in the pod, since one can be as large as the whole worktree.
func (s *Session) OpenToRead(ctx context.Context, patience time.Duration) (unlock func(), err error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	unlock, err = s.Lock(waiting)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, ErrInUse
	} else if err != nil {
		return nil, err
	}
	if err := s.refreshCommits(ctx); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// Refresh repairs what has gone missing, and imports the pod's commits and checkpoints. The caller holds the lock.
func (s *Session) Refresh(ctx context.Context) error {
	if err := s.refreshCommits(ctx); err != nil {
		return err
	}
	return s.refreshCheckpoints(ctx)
}

func (s *Session) refreshCheckpoints(ctx context.Context) error {
	err := s.importCheckpoints(ctx)
	if err == nil || ctx.Err() != nil {
		return err
	}
	// A checkpoint is a second copy of files, so a command can go on without it.
	if s.unimported == nil {
		s.notify(notice.New("checkpoints-failed", "the latest checkpoints stay in the pod for now: %v", err).
			Hinting("%s", cmp.Or(notice.HintOf(err), "the next command tries again")))
	}
	return nil
}

// refreshCommits goes from the ground up, since each repair needs the one before it:
// the branch, git's link to the worktree, an interrupted command, the pod's commits, and the files.
func (s *Session) refreshCommits(ctx context.Context) error {
	if s.Phase != Ready {
		return notice.Errorf("%w %s: it was removed", ErrNoSession, s.Name).Hinting("git omh s restore %s", s.Name)
	}
	s.tellKeptNotices()
	if err := s.pull(ctx); err != nil {
		return err
	}
	tip, err := s.repairBranch(ctx)
	if err != nil {
		return err
	}
	hasFiles := s.HasFiles()
	if hasFiles && !s.linked() {
		if err := s.relink(ctx, false); err != nil {
			return fmt.Errorf("link the worktree of %s to git again: %w", s.Name, err)
		}
		s.notify(notice.New("repaired", "git had forgotten the worktree, and knows it again"))
	}
	if err := s.finishInterrupted(ctx); err != nil {
		return err
	}
	if err := s.importFromPod(ctx, tip, hasFiles); err != nil {
		return err
	}
	if hasFiles {
		return s.followSyncConflict(ctx)
	}
	if err := s.refreshCheckpoints(ctx); err != nil {
		return err
	}
	// The pod's mount went with the folder.
	_ = s.Supervisor().Shutdown(ctx)
	if err := s.relink(ctx, true); err != nil {
		return fmt.Errorf("make the worktree of %s again: %w", s.Name, err)
	}
	s.notify(notice.New(
		"repaired",
		"the worktree had been deleted, and is made again from the branch and the last checkpoint; ignored files are gone",
	))
	return nil
}
