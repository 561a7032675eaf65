// Package overview sums up many sessions at once, for s ls and the board.
package overview

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// Facts are what every report says of a session.
type Facts struct {
	Name       string        `json:"name"`
	Branch     string        `json:"branch"`
	BaseBranch string        `json:"base_branch"`
	Path       string        `json:"path"`
	Checkout   string        `json:"checkout"`
	Harness    string        `json:"harness"`
	Engine     string        `json:"engine"`
	State      session.State `json:"state"`
	Created    time.Time     `json:"created"`
	session.Attention
}

// Describe gives the facts of a session whose pod has been probed.
func Describe(s *session.Session, probe session.Probe) Facts {
	facts := Facts{
		Name: s.Name, Branch: s.Branch(), BaseBranch: s.BaseBranch, Path: s.Dir(), Checkout: s.Checkout,
		Engine:  s.EngineName(),
		Harness: s.Launch.Harness, State: probe.State(), Created: s.Created, Attention: s.Attention(probe),
	}
	if facts.Task == "" {
		facts.Task = review.TaskOf(s)
	}
	return facts
}

// A Row is one session in a list.
type Row struct {
	Facts
	Changes session.Changes `json:"changes,omitzero"`
	// Merged says that the base has all of the session's work, and that there was some.
	Merged bool `json:"merged"`
	// Overlaps holds each file that another session also changed, with those sessions.
	Overlaps map[string][]string `json:"overlaps,omitempty"`

	Session *session.Session `json:"-"`
}

// Patience is how long a listing waits for a session that another omh is changing.
const Patience = 5 * time.Second

// Of lists one repository's sessions, or those that have been removed. Those who need the user come first.
func Of(ctx context.Context, store *session.Store, removed bool) ([]*Row, error) {
	sessions, err := store.List(ctx)
	if removed && err == nil {
		sessions, err = store.Removed()
	}
	rows := make([]*Row, len(sessions))
	if err != nil || len(sessions) == 0 {
		return rows, err
	}
	glancer, err := store.Glancer(ctx)
	if err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.SetLimit(8)
	for i, s := range sessions {
		group.Go(func() error {
			rows[i] = rowOf(ctx, s, glancer)
			return nil
		})
	}
	_ = group.Wait() // a session that can't be read is reported in its row
	changes := map[string]session.Changes{}
	for _, row := range rows {
		changes[row.Name] = row.Changes
	}
	overlaps := session.Overlaps(changes)
	for _, row := range rows {
		row.Overlaps = overlaps[row.Name]
	}
	sort(rows)
	return rows, nil
}

func rowOf(ctx context.Context, s *session.Session, glancer *session.Glancer) *Row {
	if s.Phase == session.Removed {
		return unmeasured(s, session.Probe{Pod: pod.Down}, session.Gone)
	}
	changes, err := glancer.Glance(ctx, s, Patience)
	switch {
	case errors.Is(err, session.ErrInUse):
		s.Store.Notify(notice.New("session-in-use", "%s: its changes are not shown, since %v", s.Name, err))
	case err != nil:
		s.Store.Notify(notice.New("session-broken", "%s: %v", s.Name, err).Hinting("%s", notice.HintOf(err)))
		return unmeasured(s, s.Probe(ctx), session.Broken)
	}
	committed := err == nil && changes.Tip != s.BaseCommit
	merged := committed && changes.Ahead == 0 && len(changes.Files) == 0
	return &Row{Facts: Describe(s, s.Probe(ctx)), Changes: changes, Merged: merged, Session: s}
}

func unmeasured(s *session.Session, probe session.Probe, state session.State) *Row {
	row := &Row{Facts: Describe(s, probe), Session: s}
	row.State = state
	return row
}

// sort keeps the order of creation among equals, so that rows move only when a need changes.
func sort(rows []*Row) {
	slices.SortFunc(rows, func(a, b *Row) int {
		return cmp.Or(session.Urgency(a.Need)-session.Urgency(b.Need), a.Created.Compare(b.Created))
	})
}

// Everywhere is Of for every repository. One that can't be read is named, and spoils no other.
func Everywhere(
	ctx context.Context, h home.Home, engines pod.Engines, notify func(notice.Notice), removed bool,
) ([]*Row, error) {
	stores, err := session.Stores(h, engines, notify)
	if err != nil {
		return nil, err
	}
	lists := make([][]*Row, len(stores))
	var group errgroup.Group
	group.SetLimit(4)
	for i, store := range stores {
		group.Go(func() error {
			lists[i] = elsewhere(ctx, store, removed)
			return ctx.Err()
		})
	}
	err = group.Wait()
	rows := append([]*Row{}, slices.Concat(lists...)...)
	sort(rows)
	return rows, err
}

func elsewhere(ctx context.Context, store *session.Store, removed bool) (rows []*Row) {
	sessions, err := store.All()
	sessions = slices.DeleteFunc(sessions, func(s *session.Session) bool {
		return (s.Phase == session.Removed) != removed
	})
	if err == nil && len(sessions) == 0 {
		return nil
	}
	var located *session.Store
	if err == nil {
		located, err = store.Located(ctx, sessions...)
	}
	if err == nil {
		rows, err = Of(ctx, located, removed)
	}
	if err == nil || ctx.Err() != nil {
		return rows
	}
	store.Notify(notice.New("repository-broken", "%v", err).Hinting("%s", notice.HintOf(err)))
	for _, s := range sessions {
		rows = append(rows, unmeasured(s, s.Probe(ctx), session.Broken))
	}
	return rows
}
