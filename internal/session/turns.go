package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// A TurnKind says what brought the files to a state.
type TurnKind string

// The kinds. Undo never goes back past a start or a sync, since that would take the base's changes out.
const (
	TurnStart TurnKind = "start"
	TurnSync  TurnKind = "sync"
	TurnAgent TurnKind = "turn"
	// TurnEdits are changes outside any finished turn, which undo saves before it replaces them.
	TurnEdits TurnKind = "edits"
)

// A Turn is one state of the session's files.
type Turn struct {
	Number int             `json:"number"`
	Kind   TurnKind        `json:"kind"`
	Time   time.Time       `json:"time"`
	Commit gitops.ObjectID `json:"commit"`
	Undone bool            `json:"undone,omitempty"`
}

// currentTurn is the index of the state that the files were last put in.
func (s *Session) currentTurn() int { return s.turnBefore(len(s.Turns)) }

func (s *Session) turnBefore(index int) int {
	for index--; index > 0 && s.Turns[index].Undone; {
		index--
	}
	return index
}

func (s *Session) addTurn(ctx context.Context, turn Turn) error {
	if turn.Number = len(s.Turns); turn.Time.IsZero() {
		turn.Time = time.Now()
	}
	s.Turns = append(s.Turns, turn)
	if turn.Commit == s.BaseCommit {
		return nil
	}
	return s.Store.Repo.SetRefs(ctx, gitops.Refs{s.Ref(fmt.Sprint("turns/", turn.Number)): turn.Commit})
}

func (s *Session) addTurnIfChanged(ctx context.Context, tree, tip gitops.ObjectID, turn Turn) error {
	repo := s.Store.Repo
	current, err := repo.TreeOf(ctx, s.Turns[s.currentTurn()].Commit)
	if err != nil || current == tree {
		return err
	}
	if turn.Commit, err = repo.AsOmh().CommitTree(ctx, tree, fmt.Sprintf("Checkpoint %d of %s", len(s.Turns), s.Name), tip); err != nil {
		return err
	}
	return s.addTurn(ctx, turn)
}

// A Step is what an undo or a redo does to the files.
type Step struct {
	To    Turn                `json:"to"`
	Files []gitops.FileChange `json:"files"`
	// Saved is a commit of the files as they were.
	Saved  gitops.ObjectID `json:"saved,omitempty"`
	DryRun bool            `json:"dry_run"`
}

// Undo puts the files back as they were before the last turn. The branch stays where it is.
func (s *Session) Undo(ctx context.Context, dryRun bool) (Step, error) {
	files, err := s.Files(ctx)
	if err != nil {
		return Step{}, err
	}
	current := s.currentTurn()
	tree, err := s.Store.Repo.TreeOf(ctx, s.Turns[current].Commit)
	if err != nil {
		return Step{}, err
	}
	target := current
	if tree == files.Tree {
		if kind := s.Turns[current].Kind; kind == TurnStart || kind == TurnSync {
			return Step{}, notice.Errorf("%s has no turn to undo since its %s", s.Name, kind).Hinting("git omh s turns %s", s.Name)
		}
		target = s.turnBefore(current)
	}
	return s.stepTo(ctx, files, target, dryRun, func() (gitops.ObjectID, error) {
		if err := s.addTurnIfChanged(ctx, files.Tree, files.Tip, Turn{Kind: TurnEdits}); err != nil {
			return "", err
		}
		undone := &s.Turns[s.currentTurn()]
		undone.Undone = true
		return undone.Commit, nil
	})
}

// Redo is the inverse of Undo, until a new turn ends.
func (s *Session) Redo(ctx context.Context, dryRun bool) (Step, error) {
	target := s.currentTurn() + 1
	if target == len(s.Turns) {
		return Step{}, notice.Errorf("%s has no undone turn to redo", s.Name).Hinting("git omh s turns %s", s.Name)
	}
	files, err := s.Files(ctx)
	if err != nil {
		return Step{}, err
	}
	return s.stepTo(ctx, files, target, dryRun, func() (gitops.ObjectID, error) {
		s.Turns[target].Undone = false
		return s.keepFiles(ctx, files, "The files before a redo")
	})
}

// stepTo stores the record, with what save has kept, before it touches a file.
func (s *Session) stepTo(ctx context.Context, files Files, target int, dryRun bool, save func() (gitops.ObjectID, error)) (Step, error) {
	step := Step{To: s.Turns[target], DryRun: dryRun}
	var err error
	if step.Files, err = s.Store.Repo.ChangesBetween(ctx, files.Tree, step.To.Commit); err != nil || dryRun {
		return step, err
	}
	if err := errors.Join(s.RefuseMidTurn(ctx), s.refuseOverwrite(ctx, files, step.To.Commit)); err != nil {
		return step, err
	}
	if step.Saved, err = save(); err != nil {
		return step, err
	}
	if err := s.Save(); err != nil {
		return step, err
	}
	step.To = s.Turns[target]
	return step, files.worktree.SetFiles(ctx, files.Status, step.To.Commit)
}

// keepFiles commits the files as they stand under a ref of their own.
func (s *Session) keepFiles(ctx context.Context, files Files, message string) (gitops.ObjectID, error) {
	commit, err := s.Store.Repo.AsOmh().CommitTree(ctx, files.Tree, message, files.Tip)
	if err == nil {
		_, err = s.keep(ctx, commit)
	}
	return commit, err
}

// A TurnSummary is a turn with what it changed.
type TurnSummary struct {
	Turn
	Current bool                `json:"current"`
	Files   []gitops.FileChange `json:"files"`
}

// History returns every turn, oldest first.
func (s *Session) History(ctx context.Context) ([]TurnSummary, error) {
	history := make([]TurnSummary, len(s.Turns))
	for i, turn := range s.Turns {
		history[i] = TurnSummary{Turn: turn, Current: i == s.currentTurn(), Files: []gitops.FileChange{}}
		if i == 0 {
			continue
		}
		before := i - 1
		if !turn.Undone {
			before = s.turnBefore(i)
		}
		var err error
		if history[i].Files, err = s.Store.Repo.ChangesBetween(ctx, s.Turns[before].Commit, turn.Commit); err != nil {
			return nil, err
		}
	}
	return history, nil
}
