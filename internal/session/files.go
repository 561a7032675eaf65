package session

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// Files is the worktree at one moment.
type Files struct {
	gitops.Status
	// Tip is the branch's commit, and Tree holds the files, committed or not.
	Tip, Tree gitops.ObjectID
	// Dirty says that Tree is not Tip's.
	Dirty bool

	worktree gitops.Worktree
}

// Files takes a snapshot of the worktree, without the carried-in files.
func (s *Session) Files(ctx context.Context) (Files, error) {
	files, err := s.survey(ctx)
	if err != nil || files.Changed == nil {
		return files, err
	}
	committed := files.Tree
	files.Tree, err = files.worktree.Snapshot(ctx, files.Status)
	files.Dirty = files.Tree != committed
	return files, err
}

// survey is Files without the snapshot: Tree is still the tip's.
func (s *Session) survey(ctx context.Context) (Files, error) {
	worktree, err := s.Worktree(ctx)
	if err != nil {
		return Files{}, err
	}
	files := Files{worktree: worktree}
	var head, buried []string
	var group errgroup.Group
	group.Go(func() (err error) {
		if head, err = worktree.Lines(ctx, "rev-parse", "HEAD", "HEAD^{tree}", "--symbolic-full-name", "HEAD"); err == nil {
			buried, err = worktree.BuriedRepositories(ctx)
		}
		return err
	})
	group.Go(func() (err error) {
		files.Status, err = worktree.Status(ctx, s.isCarried)
		return err
	})
	if err := group.Wait(); err != nil {
		return Files{}, err
	}
	if head[2] != s.branchRef().String() {
		return Files{}, notice.Errorf("the worktree of %s is no longer on its branch", s.Name).Hinting("%s", notice.Command("git", "-C", s.Dir(), "switch", s.Branch()))
	}
	files.Tip, files.Tree, files.Nested = gitops.ObjectID(head[0]), gitops.ObjectID(head[1]), append(files.Nested, buried...)
	return files, nil
}

var errInTheWay = errors.New("would be replaced, and no commit holds them")

// refuseOverwrite protects the ignored and carried-in files that lie where tree has one.
func (s *Session) refuseOverwrite(ctx context.Context, files Files, tree gitops.ObjectID) error {
	blocked, err := files.worktree.InTheWay(ctx, files.Tree, tree)
	if err != nil || blocked == nil {
		return err
	}
	return notice.Errorf("ignored files of %s %w: %s", s.Name, errInTheWay, notice.Some(blocked, 10)).Hinting("move or remove them in %s", s.Dir())
}

// RefuseMidTurn returns an error while the agent, or git in the pod, is in the middle of something.
func (s *Session) RefuseMidTurn(ctx context.Context) error {
	if status, err := s.Supervisor().Status(ctx); err == nil && status.Running && (status.Busy || !status.Interactive) {
		return notice.Errorf("the agent of %s is in the middle of a turn", s.Name).Hinting("wait for it, or stop it with git omh s down %s", s.Name)
	}
	if operation := midOperation(s.PodGit()); operation != "" {
		return notice.Errorf("git in the pod of %s is in the middle of %s", s.Name, operation).Hinting("finish or abort it in git omh s shell %s", s.Name)
	}
	return nil
}
