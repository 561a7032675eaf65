package session

import (
	"context"
	"fmt"
	"time"

	"github.com/git-omh/git-omh/gitops"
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
	// After is the number of the turn that this one followed. An earlier omh didn't record it.
	After *int `json:"after,omitempty"`
	// Since is a tip that the branch had reached when the turn ended, if that is known.
	Since gitops.ObjectID `json:"since,omitempty"`
	// Restored is the worktree's tree after a step to this turn, if git sees that as other than Commit's.
	Restored gitops.ObjectID `json:"restored,omitempty"`
}

// currentTurn is the index of the state that the files were last put in.
func (s *Session) currentTurn() int { return s.turnBefore(len(s.Turns)) }

func (s *Session) turnBefore(index int) int {
	for index--; index > 0 && s.Turns[index].Undone; {
		index--
	}
	return index
}

// parentTurn is the index of the turn that the one at index followed.
func (s *Session) parentTurn(index int) int {
	switch turn := s.Turns[index]; {
	case turn.After != nil:
		return *turn.After
	case turn.Undone:
		return index - 1
	}
	return s.turnBefore(index)
}

// Followed returns the turn whose files the numbered one started from. That must not be the first.
func (s *Session) Followed(number int) Turn { return s.Turns[s.parentTurn(number)] }

func (s *Session) addTurn(ctx context.Context, turn Turn) error {
	turn.Number = len(s.Turns)
	if turn.Number > 0 {
		turn.After = new(s.currentTurn())
	}
	if turn.Time.IsZero() {
		turn.Time = time.Now()
	}
	s.Turns = append(s.Turns, turn)
	if turn.Commit == s.BaseCommit {
		return nil
	}
	ref := s.Ref(fmt.Sprint("turns/", turn.Number))
	return s.Store.Repo.SetRefs(ctx, gitops.Refs{ref: turn.Commit})
}

func (s *Session) addTurnIfChanged(ctx context.Context, tree, tip gitops.ObjectID, turn Turn) error {
	repo := s.Store.Repo
	current, err := repo.TreeOf(ctx, s.Turns[s.currentTurn()].Commit)
	if err != nil || current == tree {
		return err
	}
	message := fmt.Sprintf("Checkpoint %d of %s", len(s.Turns), s.Name)
	if turn.Commit, err = repo.AsOmh().CommitTree(ctx, tree, message, tip); err != nil {
		return err
	}
	return s.addTurn(ctx, turn)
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
		files, err := s.Store.Repo.ChangesBetween(ctx, s.Turns[s.parentTurn(i)].Commit, turn.Commit)
		if err != nil {
			return nil, err
		}
		history[i].Files = files
	}
	return history, nil
}
