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
		return nil, notice.Errorf("%w %s has been removed here", ErrNoSession, name).Hinting("git omh s ls --removed")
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
	if tip != "" && tip != s.HostTip || slices.ContainsFunc(live, func(other *Session) bool { return other.Name == s.Name }) {
		return nil, notice.Errorf("the name %s has been taken since", s.Name).Hinting("remove that session or branch first, or read the old files from %s", s.KeptRef())
	}
	return s, s.restore(ctx)
}

// restore can be run again from any point, since the phase changes last.
func (s *Session) restore(ctx context.Context) error {
	if err := s.Store.Repo.SetRefs(ctx, gitops.Refs{s.branchRef(): s.HostTip}); err != nil {
		return err
	}
	if isDir(s.StatePath(keptWorktree)) {
		if err := os.Rename(s.StatePath(keptWorktree), s.Dir()); err != nil {
			return err
		}
	}
	if err := errors.Join(s.relink(ctx, !s.HasFiles()), os.MkdirAll(string(s.AgentHome()), 0o700)); err != nil {
		return err
	}
	s.Kept, s.KeptWhole = "", false
	return s.Begin()
}

// DropKeptFolders frees the disk that a forced removal kept. KeptRef stays.
func (s *Session) DropKeptFolders(ctx context.Context) error {
	unlock, err := s.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if s.Phase != Removed {
		return nil
	}
	if err := s.dropFolders(); err != nil {
		return err
	}
	s.KeptWhole = false
	return s.Save()
}
