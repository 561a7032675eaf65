package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

// Refresh brings the host's view up to date: it repairs what has gone missing,
// and imports the pod's commits and checkpoints. The caller holds the lock.
func (s *Session) Refresh(ctx context.Context) error {
	if s.Phase != Ready {
		return notice.Errorf("%w %s: it was removed", ErrNoSession, s.Name).Hinting("git omh s restore %s", s.Name)
	}
	tip, err := s.repairBranch(ctx)
	if err != nil {
		return err
	}
	hasFiles := s.HasFiles()
	if hasFiles && !s.linked() {
		if err := s.relink(ctx, false); err != nil {
			return err
		}
		s.notify(notice.New("repaired", "git had forgotten the worktree, and knows it again"))
	}
	if err := s.importFromPod(ctx, tip, hasFiles); err != nil || hasFiles {
		return err
	}
	// The pod's mount went with the folder.
	_ = s.Supervisor().Shutdown(ctx)
	if err := s.relink(ctx, true); err != nil {
		return err
	}
	s.notify(notice.New("repaired", "the worktree had been deleted, and is made again from the branch and the last checkpoint; ignored files are gone"))
	return nil
}

// Open is Lock and Refresh.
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

func (s *Session) repairBranch(ctx context.Context) (tip gitops.ObjectID, err error) {
	if tip, err = s.Store.Repo.ReadRef(ctx, s.branchRef()); tip != "" || err != nil {
		return tip, err
	}
	s.notify(notice.New("repaired", "the branch %s had been deleted, and is back", s.Branch()))
	return s.HostTip, s.Store.Repo.MoveRef(ctx, s.branchRef(), s.HostTip, "", "repair")
}

func (s *Session) linked() bool {
	_, err := os.Lstat(filepath.Join(s.Dir(), ".git"))
	return err == nil && slices.Contains(s.Store.Repo.WorktreeGitDirs("/"+s.Store.ID+"/"+s.Name), s.GitDir)
}

func scaffoldName(name string) string { return name + ".new" }

// relink makes the worktree known to git again, with its files if they are
// gone. It works in a scaffold, so a kill never leaves a half-filled worktree.
func (s *Session) relink(ctx context.Context, withFiles bool) error {
	repo, scaffold := s.Store.Repo, filepath.Join(filepath.Dir(s.Dir()), scaffoldName(s.Name))
	config, err := s.Store.Config(ctx)
	if err != nil {
		return err
	}
	unlock, err := s.Store.lockWorktrees(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := errors.Join(agentdir.Dir(scaffold).RemoveAll(), s.unlinkWorktree()); err != nil {
		return err
	}
	if s.GitDir, err = repo.AddWorktree(ctx, scaffold, s.Branch()); err != nil {
		return err
	}
	worktree := repo.Worktree(scaffold, s.GitDir, config)
	if withFiles {
		err = s.refill(ctx, worktree)
	} else if err = worktree.ResetIndex(ctx); err == nil {
		err = errors.Join(os.Rename(filepath.Join(scaffold, ".git"), filepath.Join(s.Dir(), ".git")), os.Remove(scaffold))
	}
	if err != nil {
		return err
	}
	if err := repo.Run(ctx, "worktree", "repair", s.Dir()); err != nil {
		return err
	}
	return s.Save()
}

// refill checks the branch out, and lays over it what was last known to be uncommitted.
func (s *Session) refill(ctx context.Context, scaffold gitops.Worktree) error {
	if err := scaffold.Populate(ctx); err != nil {
		return err
	}
	last := s.Turns[s.currentTurn()].Commit
	if s.Kept != "" {
		last = s.Kept
	}
	if last != s.BaseCommit {
		merge, err := s.Store.Repo.MergeFrom(ctx, last+"^", gitops.ObjectID(s.branchRef()), last)
		if err == nil && merge.Conflicts != nil {
			s.notify(notice.New("checkpoint-skipped", "the last checkpoint is left out, since it conflicts with later commits").Hinting("git show %.12s", last))
		} else if err == nil {
			err = scaffold.SetFiles(ctx, gitops.Status{}, merge.Tree)
		}
		if err != nil {
			return err
		}
	}
	s.Kept, s.Carried, s.Launch.SetUp = "", nil, false
	return os.Rename(scaffold.Dir, s.Dir())
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// HasFiles reports whether the worktree is there.
func (s *Session) HasFiles() bool { return isDir(s.Dir()) }
