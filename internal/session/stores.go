package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// Stores returns a store for each repository that omh knows. They have no
// Repo, so they serve for records and pods only, until Located gives them one.
func Stores(h home.Home, engines pod.Engines, notify func(notice.Notice)) ([]*Store, error) {
	entries, err := os.ReadDir(h.State("repos"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the repositories: %w", err)
	}
	var stores []*Store
	for _, entry := range entries {
		if entry.IsDir() {
			stores = append(stores, &Store{Home: h, Engines: engines, ID: entry.Name(), Notify: notify})
		}
	}
	return stores, nil
}

// Located returns the store with a checkout that one of the sessions came from.
func (st *Store) Located(ctx context.Context, sessions ...*Session) (*Store, error) {
	var tried []string
	for _, s := range slices.Backward(sessions) {
		if slices.Contains(tried, s.Checkout) {
			continue
		}
		tried = append(tried, s.Checkout)
		repo, err := gitops.Open(ctx, s.Checkout)
		if err == nil && repo.ID() == st.ID {
			return &Store{Home: st.Home, Repo: repo, Engines: st.Engines, ID: st.ID, Notify: st.Notify}, nil
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, notice.Errorf("the checkout %s is gone", st.Home.Label(notice.Some(tried, 1))).
		Hinting("move it back; the sessions' files are in %s", st.Home.Label(st.Home.Worktrees(st.ID)))
}

// Landmarks lists the folders of which one changes whenever a session is made, in any repository.
func Landmarks(h home.Home) []string {
	return append(filesIn(h.State("repos"), "*/sessions"), h.State("repos"))
}

// RecordFile changes whenever the session's record is saved.
func (s *Session) RecordFile() string { return s.StatePath(recordFile) }
