package session

import (
	"cmp"
	"context"
	"slices"
)

// Untouched reports whether the session's commits and files are still those that it was made with.
func (s *Session) Untouched(ctx context.Context) bool {
	s.pullAll(ctx)
	if s.behind != nil || s.uncopied != nil || len(s.Turns) > 1 || s.podAhead(podRefs(s.PodGit())) {
		return false
	}
	files, err := s.glance(ctx)
	if err != nil || files.Tip != cmp.Or(s.ForkedAt, s.BaseCommit) {
		return false
	}
	start, err := s.Store.Repo.TreeOf(ctx, s.Turns[0].Commit)
	return err == nil && files.Tree == start && s.editedCarried() == nil
}

// Withdraw takes away an untouched session whose pod is down. Ignored files may be anyone's work,
// so a session that has some is only removed, and can be restored. The caller holds the lock.
func (s *Session) Withdraw(ctx context.Context) error {
	files, _, err := s.survey(ctx)
	if err != nil {
		return err
	}
	if len(files.Nested) > 0 || len(slices.DeleteFunc(files.Ignored, s.isCarried)) > 0 {
		return s.Remove(ctx, true)
	}
	s.Phase = Creating // if omh is killed now, the next command goes on
	if err := s.Save(); err != nil {
		return err
	}
	return s.Discard(ctx)
}
