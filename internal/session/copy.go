package session

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/bundle"
)

// Copy makes a session that goes on from where s stands: it has the same base, commits, files
// and conversations, and a branch and a home of its own. The caller has opened s.
func (s *Session) Copy(ctx context.Context, name string) (*Session, error) {
	s.pullAll(ctx)
	files, err := s.quietFiles(ctx)
	if err != nil {
		return nil, err
	}
	s.NoteSubmoduleEdits(ctx)
	head := gitops.Head{Branch: s.BaseBranch, Commit: s.BaseCommit}
	origin := Origin{Name: name, Head: head, Start: files.Tip, Issue: s.Issue, copyOf: &original{s, files}}
	origin.Engine = s.EngineName()
	twin, unlock, err := s.Store.Create(ctx, origin)
	if err != nil {
		return nil, err
	}
	defer unlock()
	return twin, twin.Begin()
}

// An original is a session that is being copied, with its files at that moment.
type original struct {
	*Session
	files Files
}

// fillFrom gives a worktree that has just been populated, and the session's home, all that the original has.
func (s *Session) fillFrom(ctx context.Context, worktree gitops.Worktree, from *original) error {
	s.Checkout, s.Squash, s.Landed = from.Checkout, from.Squash, from.Landed
	s.Carried, s.Folders = maps.Clone(from.Carried), maps.Clone(from.Folders)
	s.Launch = from.Launch
	s.Launch.Git = "" // it has had no pod yet

	if err := worktree.Overlay(ctx, from.files.Tip, from.files.Tree); err != nil {
		return err
	}
	outsideGit := slices.Concat(from.files.Ignored, from.files.Nested, slices.Collect(maps.Keys(from.Carried)))
	slices.Sort(outsideGit)
	for _, name := range outsideGit {
		if agentdir.Dir(s.Dir()).Has(name) || !agentdir.Dir(from.Dir()).Has(name) {
			continue
		}
		if err := bundle.Copy(ctx, from.Dir(), s.Dir(), name); err != nil {
			return fmt.Errorf("copy %s of %s: %w", name, from.Name, err)
		}
	}
	for _, dir := range []string{string(s.AgentHome()), s.RunPath()} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	if err := bundle.Copy(ctx, string(from.AgentHome()), string(s.AgentHome()), "."); err != nil {
		return fmt.Errorf("copy the home of %s: %w", from.Name, err)
	}

	message := "The files of " + from.Name + " when it was forked"
	start, err := s.Store.Repo.AsOmh().CommitTree(ctx, from.files.Tree, message, from.files.Tip)
	if err != nil {
		return err
	}
	return s.addTurn(ctx, Turn{Commit: start, Kind: TurnStart})
}
