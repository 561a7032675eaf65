package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// Files is the worktree at one moment.
type Files struct {
	gitops.Status
	// Tip is the branch's commit. Tree holds the files, committed or not, and is empty if no snapshot was taken.
	Tip, Tree gitops.ObjectID
	// Dirty says that the files are not Tip's.
	Dirty bool

	worktree gitops.Worktree
}

// Files takes a snapshot of the worktree, without the carried-in files.
func (s *Session) Files(ctx context.Context) (Files, error) {
	files, committed, err := s.survey(ctx)
	if err != nil {
		return files, err
	}
	return files, files.snapshot(ctx, committed)
}

// The most that a glance at a session stores in the user's repository.
const (
	glanceFiles = 200
	glanceBytes = 32 << 20
)

// glance is Files for a command that only sums the changes up. It takes
// no snapshot if that would be large, as with an unignored node_modules.
func (s *Session) glance(ctx context.Context) (Files, error) {
	files, committed, err := s.survey(ctx)
	if err != nil || len(files.Changed) > glanceFiles {
		return files, err
	}
	var size int64
	for _, file := range files.Changed {
		if info, err := os.Lstat(filepath.Join(s.Dir(), file)); err == nil {
			size += info.Size()
		}
	}
	if size > glanceBytes {
		return files, nil
	}
	return files, files.snapshot(ctx, committed)
}

func (f *Files) snapshot(ctx context.Context, committed gitops.ObjectID) (err error) {
	if f.Changed == nil {
		return nil
	}
	f.Tree, err = f.worktree.Snapshot(ctx, f.Status)
	f.Dirty = f.Tree != committed
	return err
}

// survey asks git what has changed, and stores nothing. It also returns the tip's tree.
func (s *Session) survey(ctx context.Context) (files Files, committed gitops.ObjectID, err error) {
	files.worktree, err = s.Worktree(ctx)
	if err != nil {
		return Files{}, "", err
	}
	var head, buried []string
	var group errgroup.Group
	group.Go(func() (err error) {
		head, err = files.worktree.Lines(ctx, "rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD")
		if err == nil {
			buried, err = s.buriedRepositories(ctx, files.worktree)
		}
		return err
	})
	group.Go(func() (err error) {
		files.Status, err = files.worktree.Status(ctx, s.isCarried)
		return err
	})
	if err := group.Wait(); err != nil {
		return Files{}, "", fmt.Errorf("read the worktree of %s: %w", s.Name, err)
	}
	if head[2] != s.branchRef().String() {
		return Files{}, "", cmp.Or(s.refuseUserOperation(), s.errOffBranch())
	}
	files.Tip, committed = gitops.ObjectID(head[0]), gitops.ObjectID(head[1])
	files.Nested = append(files.Nested, buried...)
	files.Dirty = files.Changed != nil
	if !files.Dirty {
		files.Tree = committed
	}
	return files, committed, nil
}

func (s *Session) errOffBranch() error {
	return notice.Errorf("the worktree of %s is no longer on its branch", s.Name).
		Hinting("%s", notice.Command("git", "-C", s.Dir(), "switch", s.Branch()))
}

// buriedRepositories lists the tracked folders that hold a .git, and the submodule
// folders that hold files which omh didn't put there. git's status sees neither.
func (s *Session) buriedRepositories(ctx context.Context, worktree gitops.Worktree) ([]string, error) {
	folders, err := worktree.Folders(ctx, "HEAD")
	var buried []string
	for _, folder := range folders {
		_, checkedOut := s.Submodules[folder.Path]
		if folder.IsSubmodule() && !checkedOut {
			if !isEmpty(filepath.Join(s.Dir(), folder.Path)) {
				buried = append(buried, folder.Path)
			}
		} else if exists(filepath.Join(s.Dir(), folder.Path, ".git")) {
			buried = append(buried, folder.Path)
		}
	}
	return buried, err
}

// HasFiles reports whether the worktree is there.
func (s *Session) HasFiles() bool { return isDir(s.Dir()) }

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isEmpty(dir string) bool {
	if !isDir(dir) {
		return true
	}
	entries, _ := os.ReadDir(dir)
	return len(entries) == 0
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
