package session

import (
	"context"

	"github.com/git-omh/git-omh/gitops"
)

// Merged reports whether tip holds commits of the session's own, and the base has them all.
func (s *Session) Merged(ctx context.Context, tip gitops.ObjectID) (bool, error) {
	if tip == s.BaseCommit {
		return false, nil
	}
	repo := s.Store.Repo
	baseTip, err := s.BaseTip(ctx)
	if err != nil {
		return false, err
	}
	if merged, err := s.landedOn(ctx, baseTip, tip); merged || err != nil || s.BaseBranch == "" {
		return merged, err
	}
	// A pull request may have been merged, and fetched, before the local branch has followed.
	if upstream, _ := repo.Resolve(ctx, s.BaseBranch+"@{upstream}"); upstream != "" && upstream != baseTip {
		return s.landedOn(ctx, upstream, tip)
	}
	return false, nil
}

func (s *Session) landedOn(ctx context.Context, target, tip gitops.ObjectID) (bool, error) {
	fork, err := s.lostFork(ctx, tip, target)
	if err != nil {
		return false, err
	}
	return s.holdsWork(ctx, fork, target, tip)
}

// holdsWork reports whether target has all of tip's changes: those since fork if
// it is set, and otherwise those since git's merge base.
func (s *Session) holdsWork(ctx context.Context, fork, target, tip gitops.ObjectID) (bool, error) {
	repo := s.Store.Repo
	if fork == "" {
		return repo.Contains(ctx, target, tip)
	}
	merge, err := repo.MergeFrom(ctx, fork, target, tip)
	if err != nil {
		return false, err
	}
	return repo.AddsNothing(ctx, merge, target)
}

// Finished reports whether the session's work has been merged, and nothing has been done since.
func (s *Session) Finished(ctx context.Context) bool {
	if s.podAhead(podRefs(s.PodGit())) {
		return false
	}
	tip, err := s.Tip(ctx)
	if err != nil {
		return false
	}
	if merged, _ := s.Merged(ctx, tip); !merged || !s.HasFiles() {
		return merged
	}
	files, err := s.glance(ctx)
	return err == nil && !files.Dirty
}
