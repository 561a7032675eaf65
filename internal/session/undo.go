package session

import (
	"cmp"
	"context"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Step is what an undo or a redo does to the files.
type Step struct {
	To    Turn                `json:"to"`
	Files []gitops.FileChange `json:"files"`
	// Saved is a commit of the files as they were.
	Saved  gitops.ObjectID `json:"saved,omitempty"`
	DryRun bool            `json:"dry_run"`
}

// Undo puts the files back as they were before the last turn. The branch stays where it is.
//
// Turns form a tree, since a new turn can follow an undo:
//
//	0---1---2    2 was undone, and 3 came after that
//	     \
//	      3      undo goes from 3 to 1, and redo from 1 to its latest child, 3
//
// Edits made since the last turn first become a turn of their own, and that is the one undone.
func (s *Session) Undo(ctx context.Context, dryRun bool) (Step, error) {
	files, err := s.filesToStep(ctx, dryRun)
	if err != nil {
		return Step{}, err
	}
	target := s.currentTurn()
	current := s.Turns[target]
	tree, err := s.Store.Repo.TreeOf(ctx, current.Commit)
	if err != nil {
		return Step{}, err
	}
	edited := files.Tree != tree && files.Tree != current.Restored
	if !edited {
		if current.Kind == TurnStart || current.Kind == TurnSync {
			return Step{}, notice.Errorf("%s has no turn to undo since its %s", s.Name, current.Kind).
				Hinting("git omh s turns %s", s.Name)
		}
		target = s.turnBefore(target)
	}
	step, err := s.planStep(ctx, files, target, dryRun)
	if err != nil || dryRun {
		return step, err
	}
	step.Saved = current.Commit
	if edited {
		if err := s.addTurnIfChanged(ctx, files.Tree, files.Tip, Turn{Kind: TurnEdits, Since: files.Tip}); err != nil {
			return step, err
		}
		step.Saved = s.Turns[s.currentTurn()].Commit
	} else if files.Tree != tree {
		if step.Saved, err = s.keepTree(ctx, files.Tree, files.Tip, "The files before an undo"); err != nil {
			return step, err
		}
	}
	return step, s.stepTo(ctx, "undo", files, target, func() { s.Turns[s.currentTurn()].Undone = true })
}

// Redo returns to the turn that was undone last, until a new turn ends.
func (s *Session) Redo(ctx context.Context, dryRun bool) (Step, error) {
	current, target := s.currentTurn(), len(s.Turns)-1
	for target > current && s.parentTurn(target) != current {
		target--
	}
	if target == current {
		return Step{}, notice.Errorf("%s has no undone turn to redo", s.Name).Hinting("git omh s turns %s", s.Name)
	}
	files, err := s.filesToStep(ctx, dryRun)
	if err != nil {
		return Step{}, err
	}
	step, err := s.planStep(ctx, files, target, dryRun)
	if err != nil || dryRun {
		return step, err
	}
	if step.Saved, err = s.keepTree(ctx, files.Tree, files.Tip, "The files before a redo"); err != nil {
		return step, err
	}
	step.To.Undone = false
	return step, s.stepTo(ctx, "redo", files, target, func() { s.Turns[target].Undone = false })
}

func (s *Session) filesToStep(ctx context.Context, dryRun bool) (Files, error) {
	if dryRun {
		return s.Files(ctx)
	}
	return s.stillFiles(ctx)
}

func (s *Session) planStep(ctx context.Context, files Files, target int, dryRun bool) (Step, error) {
	step := Step{To: s.Turns[target], DryRun: dryRun}
	if err := s.refuseRevertingBase(ctx, files.Tip, step.To); err != nil {
		return step, err
	}
	var err error
	step.Files, err = s.Store.Repo.ChangesBetween(ctx, files.Tree, step.To.Commit)
	return step, err
}

// stepTo replaces the files with those of a turn, and then marks the step in the record.
func (s *Session) stepTo(ctx context.Context, verb string, files Files, target int, mark func()) error {
	// Every file of a turn was on disk once, so all come back, and none has to be downloaded.
	worktree := files.worktree.With("core.sparseCheckout=false", "lfs.skipDownloadErrors=true")
	intent := Intent{Verb: verb, From: files.Tip, To: files.Tip}
	err := s.carryOut(ctx, intent, func(ctx context.Context) error {
		if err := s.replaceFiles(ctx, worktree, files.Tree, s.Turns[target].Commit); err != nil {
			return err
		}
		mark()
		s.Intent = nil
		return s.Save()
	})
	if err != nil {
		return s.explainBlocked(err)
	}
	return s.noteRestored(ctx, target)
}

// noteRestored covers a turn that git doesn't see as it was once it is back, such as one with a file
// that has been ignored since. The next undo would take the difference for an edit, and never get past it.
func (s *Session) noteRestored(ctx context.Context, target int) error {
	files, err := s.Files(ctx)
	if err != nil {
		return err
	}
	tree, err := s.Store.Repo.TreeOf(ctx, s.Turns[target].Commit)
	if err != nil || tree == files.Tree {
		return err
	}
	s.Turns[target].Restored = files.Tree
	return s.Save()
}

// refuseRevertingBase stops a step to a turn from before the base was merged in by hand, on the host or in
// the pod. The branch would have those commits and the files not their changes, so a merge would revert them.
func (s *Session) refuseRevertingBase(ctx context.Context, tip gitops.ObjectID, turn Turn) error {
	repo := s.Store.Repo
	baseTip, err := s.BaseTip(ctx)
	if err != nil {
		return err
	}
	others, err := s.othersIn(ctx, tip, baseTip)
	if err != nil || others == "" {
		return err
	}
	for _, known := range []gitops.ObjectID{s.BaseCommit, turn.Since} {
		if had, _ := repo.IsAncestor(ctx, others, known); had {
			return nil
		}
	}
	// The turn may be the very one in which they came.
	from, err := repo.MergeBase(ctx, s.BaseCommit, others)
	if err != nil {
		return err
	}
	merge, err := repo.MergeFrom(ctx, cmp.Or(from, s.BaseCommit), turn.Commit, others)
	if err != nil {
		return err
	}
	if has, err := repo.AddsNothing(ctx, merge, turn.Commit); has || err != nil {
		return err
	}
	return notice.Errorf("turn %d of %s is from before %s was merged in, so going there would revert those commits",
		turn.Number, s.Name, s.baseName()).
		Hinting("take single files from it: git restore --source %.12s FILE, in %s", turn.Commit, s.Dir())
}

// othersIn returns the latest commit of the base's that tip contains, not counting the session's own landed work.
func (s *Session) othersIn(ctx context.Context, tip, baseTip gitops.ObjectID) (gitops.ObjectID, error) {
	shared, err := s.Store.Repo.MergeBase(ctx, tip, baseTip)
	if shared == s.Landed.Tip {
		return s.Landed.Others, err
	}
	return shared, err
}
