package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

// Folders below StatePath that a pod fills.
const (
	// AddedTools holds the tools that the agent asked for. They can be installed again, so a removal deletes them.
	AddedTools = "tools"
	// ServiceData holds the data of the services that are images.
	ServiceData = "services"
)

const (
	keptWorktree = "worktree"
	// droppedWorktree is on its way out, so that a half-deleted folder is never restored.
	droppedWorktree = "worktree.dropped"
)

// keptFolders are those that a removed session keeps until DropKeptFolders.
func keptFolders() []string { return []string{keptWorktree, "home", "git", "git-off", ServiceData} }

// Remove takes the session away, once its pod is down. It deletes only what git holds: the files are
// committed under KeptRef, and the conversations, the pod's git directory and a worktree with anything
// else in it are kept for Restore.
//
// With force it works on a session in any condition, even one that can't be opened. Whatever it then
// fails to commit is in the folders that it keeps.
func (s *Session) Remove(ctx context.Context, force bool) error {
	s.pullAll(ctx)
	refusal := s.RefuseUnsaved(ctx)
	if refusal != nil && !force {
		return refusal
	}
	s.leaveEngine(ctx)
	files, err := s.Files(ctx)
	if err == nil {
		err = s.commitKept(ctx, files)
	}
	if err != nil && (!force || ctx.Err() != nil) {
		return err
	}
	s.HadUnsaved = refusal != nil || err != nil
	s.KeptWhole = s.HadUnsaved || !s.gitHoldsEveryByte(ctx, files)
	if s.HadUnsaved {
		s.keepUsersGitWork(ctx)
	}
	s.RemovedTip, _ = s.Store.Repo.ReadRef(ctx, s.branchRef()) // with none, there is no branch to delete
	s.Phase, s.Used = Removing, time.Now()
	if err := s.Save(); err != nil {
		return err
	}
	return s.finishRemoval(ctx)
}

// KeptRef holds a removed session's files, on top of its commits.
func (s *Session) KeptRef() gitops.RefName { return s.Ref("removed") }

func (s *Session) commitKept(ctx context.Context, files Files) error {
	message := "The files of " + s.Name + " when it was removed"
	commit, err := s.Store.Repo.AsOmh().CommitTree(ctx, files.Tree, message, files.Tip)
	if err != nil {
		return err
	}
	// A session that was removed and restored before has its earlier files there.
	if earlier, _ := s.Store.Repo.ReadRef(ctx, s.KeptRef()); earlier != "" {
		if _, err := s.keep(ctx, earlier); err != nil {
			return err
		}
	}
	if err := s.Store.Repo.SetRefs(ctx, gitops.Refs{s.KeptRef(): commit}); err != nil {
		return err
	}
	s.Kept = commit
	return nil
}

// keepUsersGitWork saves what only the worktree's own git directory knows, which goes with
// the session: a detached HEAD, and what is staged. It does what it can, since force must work.
func (s *Session) keepUsersGitWork(ctx context.Context) {
	worktree := gitops.Worktree{Git: s.Store.Repo.Env("GIT_DIR=" + s.GitDir).Config("core.fsmonitor=false")}
	head, _ := worktree.Resolve(ctx, "HEAD")
	if head == "" {
		return
	}
	if move, err := worktree.PlanIndexMove(ctx, head, head, true); err == nil && move.Overwritten != nil {
		_, _ = s.keepEntries(ctx, move.Overwritten, head, "What was staged in the worktree")
	}
	if tip, _ := s.Store.Repo.ReadRef(ctx, s.branchRef()); tip != head {
		_, _ = s.keep(ctx, head)
	}
}

// finishRemoval can be run again from any point.
func (s *Session) finishRemoval(ctx context.Context) error {
	if s.HasFiles() {
		_ = os.Chmod(s.Dir(), 0o700) // moving a folder writes to it, and the agent may have forbidden that
		if err := os.Rename(s.Dir(), s.StatePath(keptWorktree)); err != nil {
			return fmt.Errorf("put the worktree of %s away: %w", s.Name, err)
		}
	}
	if err := s.dropUnchangedWorktree(ctx); err != nil {
		return err
	}
	err := errors.Join(
		agentdir.Dir(s.StatePath(droppedWorktree)).RemoveAll(),
		s.unlinkWorktree(),
		agentdir.Dir(s.RunPath()).RemoveAll(),
		agentdir.Dir(s.StatePath(AddedTools)).RemoveAll(),
		agentdir.Dir(s.StatePath("graph")).RemoveAll())
	if err != nil {
		return fmt.Errorf("remove the folders of %s: %w", s.Name, err)
	}
	// The branch goes only if KeptRef holds its commits, and nobody has moved it since.
	tip, _ := s.Store.Repo.ReadRef(ctx, s.branchRef())
	if s.Kept != "" && tip == s.tipAtRemoval() {
		if err := s.Store.Repo.DeleteRef(ctx, s.branchRef(), tip); err != nil {
			s.notify(notice.New("branch-stays", "the branch %s can't be deleted: %v", s.Branch(), err).
				Hinting("git branch -D %s", s.Branch()))
		}
	}
	s.Phase = Removed
	return s.Save()
}

// dropUnchangedWorktree looks once more at a worktree that git seemed to hold whole. It has been moved
// by now, so an editor that saved a file at the last moment has either done so or failed.
func (s *Session) dropUnchangedWorktree(ctx context.Context) error {
	dir := s.StatePath(keptWorktree)
	if s.KeptWhole || !isDir(dir) {
		return nil
	}
	config, err := s.Store.Config(ctx)
	if err != nil {
		return err
	}
	status, err := s.Store.Repo.Worktree(dir, s.GitDir, config).Status(ctx, nil)
	if err != nil || status.Changed != nil || status.Ignored != nil || status.Nested != nil {
		s.KeptWhole = true
		return nil
	}
	return os.Rename(dir, s.StatePath(droppedWorktree))
}

// tipAtRemoval falls back on HostTip, which an earlier omh used for both.
func (s *Session) tipAtRemoval() gitops.ObjectID { return cmp.Or(s.RemovedTip, s.HostTip) }

// HasKeptFolders reports whether a removed session still takes up disk space outside git.
func (s *Session) HasKeptFolders() bool {
	return s.HasCopies() || slices.ContainsFunc(keptFolders(), func(name string) bool { return isDir(s.StatePath(name)) })
}

// DropKeptFolders frees the disk that a removal kept. KeptRef stays.
func (s *Session) DropKeptFolders(ctx context.Context) error {
	unlock, err := s.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if s.Phase != Removed {
		return nil
	}
	if err := s.dropCopies(ctx); err != nil {
		return err
	}
	for _, name := range keptFolders() {
		if err := agentdir.Dir(s.StatePath(name)).RemoveAll(); err != nil {
			return fmt.Errorf("delete the kept folders of %s: %w", s.Name, err)
		}
	}
	_ = os.Remove(s.lentFile()) // it describes the pod's git directory
	s.LentHooks, s.PodBase = nil, ""
	s.KeptWhole = false
	return s.Save()
}
