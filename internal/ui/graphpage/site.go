package graphpage

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
	"github.com/git-omh/git-omh/internal/notice"
)

// A site remembers the graph that was last looked at, and only the changes of the others.
type site struct {
	Repository

	mutex   sync.Mutex
	graph   *link.Graph
	version string
	changes map[string]sessionView
}

// versionOf changes whenever a snapshot that a session's graph depends on is written.
func (s *site) versionOf(session Session) string {
	version := session.Name
	for _, layer := range []string{s.Shared, session.Overlay} {
		if info, err := os.Lstat(filepath.Join(layer, store.Tree)); err == nil && layer != "" {
			version += fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
		}
	}
	return version
}

func (s *site) stored(session Session) graph.Stored {
	return graph.Stored{Places: graph.Places{Shared: s.Shared, Overlay: session.Overlay}}
}

// graphFor returns the graph of the session that a request names, or else the checkout's.
func (s *site) graphFor(r *http.Request) (*link.Graph, error) {
	var session Session
	if name := r.FormValue("session"); name != "" {
		sessions, err := s.Sessions()
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(sessions, func(s Session) bool { return s.Name == name })
		if at < 0 {
			return nil, notice.Errorf("there is no session %q", name)
		}
		session = sessions[at]
	}

	s.mutex.Lock()
	defer s.mutex.Unlock()
	if version := s.versionOf(session); s.graph == nil || version != s.version {
		g, err := s.stored(session).Graph(r.Context())
		if err != nil {
			return nil, err
		}
		s.graph, s.version = g, version
	}
	return s.graph, nil
}

func (s *site) sessions(r *http.Request) ([]sessionView, error) {
	sessions, err := s.Sessions()
	if err != nil {
		return nil, err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	views, current := []sessionView{}, map[string]sessionView{}
	for _, session := range sessions {
		version := s.versionOf(session)
		view, known := s.changes[version]
		if !known {
			view = s.changesOf(r.Context(), session)
		}
		views, current[version] = append(views, view), view
	}
	s.changes = current
	return views, nil
}

// changesOf reports a damaged overlay in its session's place, so that it spoils no other.
func (s *site) changesOf(ctx context.Context, session Session) sessionView {
	view, stored := sessionView{Name: session.Name}, s.stored(session)
	if _, err := os.Lstat(filepath.Join(session.Overlay, store.Tree)); os.IsNotExist(err) {
		return view
	}
	var changes []link.Change
	g, err := stored.Graph(ctx)
	if err == nil {
		changes, err = stored.Changes(ctx, g, "")
	}
	if err != nil {
		view.Problem = notice.Escape(err.Error())
	}
	view.Total = len(changes)
	for _, change := range changes[:min(len(changes), maxListed)] {
		symbol := viewOf(change.Symbol)
		symbol.Status = change.Status
		view.Changes = append(view.Changes, symbol)
	}
	return view
}
