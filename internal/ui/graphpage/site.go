package graphpage

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
	"github.com/git-omh/git-omh/internal/notice"
)

// A site remembers the graph that was last looked at, and only the changes of the others.
type site struct {
	Repository

	// catchingUp is held apart from mutex, so that the page answers meanwhile.
	catchingUp sync.Mutex

	mutex   sync.Mutex
	graph   *link.Graph
	version string
	changes map[string]sessionView
}

// versionOf changes whenever a snapshot that a session's graph depends on is written.
func (s *site) versionOf(session Session) string {
	version := session.Name
	files := []string{filepath.Join(s.Shared, store.Tree)}
	if session.Overlay != "" {
		files = append(files, filepath.Join(session.Overlay, store.Tree), filepath.Join(session.Overlay, store.Base))
	}
	for _, file := range files {
		if info, err := os.Lstat(file); err == nil {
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
			return nil, notice.Errorf("there is no session %q", name).
				Hinting("it may have been removed; the tabs above show those that there are")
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
	var behind map[string]string
	if r.FormValue("fresh") != "" {
		behind = s.catchUp(sessions)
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
		current[version] = view
		view.Version, view.Behind = version, behind[session.Name]
		rows := firstRows
		if session.Name == r.FormValue("session") {
			rows = rowsOf(r, "changes")
		}
		view.Changes = view.Changes[:min(len(view.Changes), rows)]
		views = append(views, view)
	}
	s.changes = current
	return views, nil
}

// catchUp finds the edits that no turn's end has indexed, such as those made in a shell.
// It returns, by session, why it could not.
func (s *site) catchUp(sessions []Session) map[string]string {
	s.catchingUp.Lock()
	defer s.catchingUp.Unlock()
	failures := map[string]string{}
	for _, session := range sessions {
		if session.CatchUp == nil {
			continue
		}
		if err := session.CatchUp(); err != nil {
			failures[session.Name] = notice.Escape(strings.TrimSpace(err.Error() + "\n" + notice.HintOf(err)))
		}
	}
	return failures
}

// changesOf reports a damaged overlay in its session's place, so that it spoils no other.
func (s *site) changesOf(ctx context.Context, session Session) sessionView {
	view, stored := sessionView{Name: session.Name}, s.stored(session)
	// Until its first scan a session shares the checkout's graph, whose differences from its base are not its own.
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
	view.Total, view.Modules = len(changes), map[string]int{}
	for _, change := range changes {
		view.Modules[change.File.Module]++
		symbol := viewOf(change.Symbol)
		symbol.Status = change.Status
		view.Changes = append(view.Changes, symbol)
	}
	return view
}
