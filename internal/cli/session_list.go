package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

type sessionFacts struct {
	Name       string        `json:"name"`
	Branch     string        `json:"branch"`
	BaseBranch string        `json:"base_branch"`
	Path       string        `json:"path"`
	Harness    string        `json:"harness"`
	State      session.State `json:"state"`
	Created    time.Time     `json:"created"`
}

func describe(s *session.Session, state session.State) sessionFacts {
	return sessionFacts{s.Name, s.Branch(), s.BaseBranch, s.Dir(), s.Launch.Harness, state, s.Created}
}

type sessionSummary struct {
	sessionFacts
	Changes session.Changes `json:"changes,omitzero"`
	// Overlaps holds each file that another session also changed, with those sessions.
	Overlaps map[string][]string `json:"overlaps,omitempty"`
}

type lsCmd struct {
	Removed bool `help:"List the sessions that s restore can bring back."`
}

type lsReport struct {
	Sessions []*sessionSummary `json:"sessions"`
}

func (c *lsCmd) Run(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	sessions, err := place.Sessions.List(env.Ctx)
	if c.Removed && err == nil {
		sessions, err = place.Sessions.Removed()
	}
	if err != nil {
		return err
	}
	slices.SortFunc(sessions, func(a, b *session.Session) int { return a.Created.Compare(b.Created) })
	r := lsReport{make([]*sessionSummary, len(sessions))}
	var group errgroup.Group
	group.SetLimit(8)
	for i, s := range sessions {
		group.Go(func() error {
			r.Sessions[i] = listed(env, s)
			return nil
		})
	}
	_ = group.Wait() // a session that can't be read is reported in its row
	changes := map[string]session.Changes{}
	for _, s := range r.Sessions {
		changes[s.Name] = s.Changes
	}
	overlaps := session.Overlaps(changes)
	for _, s := range r.Sessions {
		s.Overlaps = overlaps[s.Name]
	}
	return env.Report(r)
}

// listPatience is how long a listing waits for a session that another omh is changing.
const listPatience = 5 * time.Second

func listed(env *Env, s *session.Session) *sessionSummary {
	if s.Phase == session.Removed {
		return &sessionSummary{sessionFacts: describe(s, session.Gone)}
	}
	changes, err := glance(env, s)
	switch {
	case errors.Is(err, session.ErrInUse):
		env.Notify(notice.New("session-in-use", "%s: its changes are not shown, since %v", s.Name, err))
	case err != nil:
		env.Notify(notice.New("session-broken", "%s: %v", s.Name, err).Hinting("%s", notice.HintOf(err)))
		return &sessionSummary{sessionFacts: describe(s, session.Broken)}
	}
	return &sessionSummary{sessionFacts: describe(s, s.State(env.Ctx)), Changes: changes}
}

func glance(env *Env, s *session.Session) (session.Changes, error) {
	unlock, err := s.OpenToRead(env.Ctx, listPatience)
	if err != nil {
		return session.Changes{}, err
	}
	defer unlock()
	return s.Glance(env.Ctx)
}

func (r lsReport) print(p *printer) {
	if len(r.Sessions) == 0 {
		p.line("no sessions")
		return
	}
	var rows [][]string
	for _, s := range r.Sessions {
		added, deleted := session.Lines(s.Changes.Files)
		var shared []string
		for _, file := range slices.Sorted(maps.Keys(s.Overlaps)) {
			shared = append(shared, fmt.Sprintf("%s (%s)", file, strings.Join(s.Overlaps[file], ", ")))
		}
		lines := fmt.Sprintf("+%d -%d", added, deleted)
		if s.Changes.Unread > 0 {
			lines += ", " + notice.Count(s.Changes.Unread, "new file")
		}
		rows = append(rows, []string{
			s.Name, s.Harness, string(s.State), age(s.Created), s.BaseBranch, lines,
			fmt.Sprint(s.Changes.Ahead), fmt.Sprint(s.Changes.Behind), notice.Some(shared, 3),
		})
	}
	header := []string{"SESSION", "HARNESS", "STATE", "AGE", "BASE", "LINES", "AHEAD", "BEHIND", "ALSO CHANGED BY"}
	p.table(header, rows)
}
