package session

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// Removed returns the sessions that can be restored, the earliest removed first.
func (st *Store) Removed() ([]*Session, error) {
	all, err := st.All()
	return slices.DeleteFunc(all, func(s *Session) bool { return s.Phase != Removed }), err
}

func (st *Store) findRemoved(name string) (*Session, error) {
	removed, err := st.Removed()
	for _, s := range slices.Backward(removed) {
		if name == "" || s.Name == name {
			return s, nil
		}
	}
	return nil, err
}

// Restore brings back the named session, or for "" the one that was removed last.
func (st *Store) Restore(ctx context.Context, name string) (*Session, error) {
	live, err := st.List(ctx)
	if err != nil {
		return nil, err
	}
	s, err := st.findRemoved(name)
	if err != nil {
		return nil, err
	} else if s == nil {
		return nil, notice.Errorf("%w %s has been removed here", ErrNoSession, name).
			Hinting("git omh s ls --removed")
	}
	unlock, err := s.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	tip, err := st.Repo.ReadRef(ctx, s.branchRef())
	if err != nil {
		return nil, err
	}
	sameName := slices.ContainsFunc(live, func(other *Session) bool { return other.Name == s.Name })
	if sameName || tip != "" && tip != s.tipAtRemoval() {
		return nil, notice.Errorf("the name %s has been taken since", s.Name).
			Hinting("remove that session or branch first, or read the old files from %s", s.KeptRef())
	}
	return s, s.restore(ctx)
}

// restore can be run again from any point, since the phase changes last.
func (s *Session) restore(ctx context.Context) error {
	if !s.Store.Repo.HasCommit(ctx, s.tipAtRemoval()) {
		return notice.Errorf("this repository no longer has the commits of %s", s.Name).
			Hinting("its files are in %s", s.StatePath(keptWorktree))
	}
	if err := s.Store.Repo.SetRefs(ctx, gitops.Refs{s.branchRef(): s.tipAtRemoval()}); err != nil {
		return err
	}
	if isDir(s.StatePath(keptWorktree)) {
		if err := os.Rename(s.StatePath(keptWorktree), s.Dir()); err != nil {
			return err
		}
	}
	if err := s.relink(ctx, !s.HasFiles()); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(string(s.AgentHome()), 0o700), os.MkdirAll(s.RunPath(), 0o700)); err != nil {
		return err
	}
	s.Kept, s.KeptWhole, s.HadUnsaved, s.RemovedTip = "", false, false, ""
	return s.Begin()
}
