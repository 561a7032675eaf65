package session

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
)

func (s *Session) linked() bool {
	known := s.Store.Repo.WorktreeGitDirs("/" + s.Store.ID + "/" + s.Name)
	return exists(filepath.Join(s.Dir(), ".git")) && slices.Contains(known, s.GitDir)
}

func scaffoldName(name string) string { return name + ".new" }

// relink makes the worktree known to git again, with its files if they are
// gone. It works in a scaffold, so a kill never leaves a half-filled worktree.
func (s *Session) relink(ctx context.Context, withFiles bool) error {
	repo := s.Store.Repo
	scaffold := filepath.Join(filepath.Dir(s.Dir()), scaffoldName(s.Name))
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
		err = os.Rename(filepath.Join(scaffold, ".git"), filepath.Join(s.Dir(), ".git"))
		err = errors.Join(err, os.Remove(scaffold))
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
	last := cmp.Or(s.Kept, s.Turns[s.currentTurn()].Commit)
	if last != s.BaseCommit {
		if err := s.layOver(ctx, scaffold, last); err != nil {
			return err
		}
	}
	s.Kept, s.Carried, s.Submodules, s.Launch.SetUp = "", nil, nil, false
	return os.Rename(scaffold.Dir, s.Dir())
}

// layOver applies the changes that a checkpoint has against its parent.
func (s *Session) layOver(ctx context.Context, scaffold gitops.Worktree, checkpoint gitops.ObjectID) error {
	repo := s.Store.Repo
	tip, err := s.Tip(ctx)
	if err != nil {
		return err
	}
	parent, err := repo.Resolve(ctx, checkpoint.String()+"^")
	if err != nil {
		return err
	}
	merge, err := repo.MergeFrom(ctx, parent, tip, checkpoint)
	if err != nil {
		return err
	}
	if merge.Conflicts != nil {
		s.notify(
			notice.New("checkpoint-skipped", "the last checkpoint is left out, since it conflicts with later commits").
				Hinting("git show %.12s", checkpoint),
		)
		return nil
	}
	return scaffold.Overlay(ctx, tip, merge.Tree)
}

// repairBranch puts back a branch that has been deleted, and returns the tip.
//
// After a fresh clone at the same path, all of the session's refs are gone, and so are the commits that only
// the old clone had. If the new one has the base commit, the session starts again from there: the files are
// still in the worktree, and the agent's commits in the pod, from where they are imported once more.
func (s *Session) repairBranch(ctx context.Context) (gitops.ObjectID, error) {
	repo := s.Store.Repo
	if tip, err := repo.ReadRef(ctx, s.branchRef()); tip != "" || err != nil {
		return tip, err
	}
	if !repo.HasCommit(ctx, s.BaseCommit) {
		return "", notice.Errorf("%s started from %.12s, which this repository no longer has", s.Name, s.BaseCommit).
			Hinting("its files are in %s; git omh s rm --force %s puts it away", s.Dir(), s.Name)
	}
	if pinned, _ := repo.ReadRef(ctx, s.Ref("base")); pinned == "" {
		if err := s.startAgain(ctx); err != nil {
			return "", err
		}
	}
	s.notify(notice.New("repaired", "the branch %s had been deleted, and is back", s.Branch()))
	return s.HostTip, repo.MoveRef(ctx, s.branchRef(), s.HostTip, "", "repair")
}

// startAgain forgets the commits that the repository no longer has.
func (s *Session) startAgain(ctx context.Context) error {
	repo := s.Store.Repo
	if !repo.HasCommit(ctx, s.HostTip) {
		s.HostTip = s.BaseCommit
	}
	if s.PodTip != "" {
		s.PodTip, s.PodBranch = s.HostTip, ""
	}
	s.Turns = []Turn{{Kind: TurnStart, Time: s.Created, Commit: s.BaseCommit}}
	s.LastCheckpoint, s.CheckpointsSince = "", s.BaseCommit
	s.Squash, s.Landed, s.Intent = Squash{}, Landed{}, nil
	if err := errors.Join(agentdir.Dir(s.StatePath()).Remove(filepath.Base(s.lentFile())), s.Save()); err != nil {
		return err
	}
	return repo.SetRefs(ctx, gitops.Refs{s.Ref("base"): s.BaseCommit, s.Ref("shared"): s.HostTip})
}
