// Package reviewpage serves the page of "git omh s review": a session's diff, the
// user's comments on it, and what omh knows beside it. It reads sessions itself, and
// acts on them by running omh's own commands, as the board does.
package reviewpage

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"sync"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/ui/loopback"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

//go:embed web
var web embed.FS

// Folder is where the page is, within the repository's site.
const Folder = "review/"

// Options say what the page shows, and how it acts.
type Options struct {
	Sessions *session.Store
	// Omh is the program that carries out the buttons.
	Omh string
	// Prices is asked again for each request, as settings change.
	Prices func(notify func(notice.Notice)) map[string]settings.Price
}

type page struct {
	Options

	mutex sync.Mutex
	// busy holds the verb that is being run on each session, and outcomes how the last one went.
	busy     map[string]string
	outcomes map[string]outcome
}

// Handler serves the page and its data, under Folder.
func Handler(options Options) http.Handler {
	files, _ := fs.Sub(web, "web") // fails only for an invalid name
	p := &page{Options: options, busy: map[string]string{}, outcomes: map[string]outcome{}}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /api/pulse", endpoint(p, p.pulse))
	mux.Handle("GET /api/view", endpoint(p, p.view))
	mux.Handle("GET /api/impact", endpoint(p, p.impact))
	mux.Handle("GET /api/comments", endpoint(p, listComments))
	mux.HandleFunc("GET /api/text", p.text)
	mux.HandleFunc("GET /api/image", p.image)
	mux.Handle("POST /api/comment", endpoint(p, withBody(saveComment)))
	mux.Handle("POST /api/uncomment", endpoint(p, withBody(deleteComment)))
	mux.Handle("POST /api/seen", endpoint(p, withBody(markSeen)))
	mux.Handle("POST /api/looked", endpoint(p, withBody(markLooked)))
	mux.Handle("POST /api/send", endpoint(p, withBody(p.send)))
	mux.Handle("POST /api/verify", endpoint(p, withBody(p.verify)))
	mux.Handle("POST /api/merge", endpoint(p, withBody(p.merge)))
	return loopback.Guard(http.StripPrefix("/review", mux))
}

// A reply is the answer to every request for data.
type reply struct {
	Version int             `json:"version"`
	Value   any             `json:"value,omitempty"`
	Error   string          `json:"error,omitempty"`
	Hint    string          `json:"hint,omitempty"`
	Notices []notice.Notice `json:"notices,omitempty"`
}

func (r reply) write(w http.ResponseWriter, err error) {
	r.Version = 1
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		r.Value, r.Error, r.Hint = nil, err.Error(), notice.HintOf(err)
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	_ = json.NewEncoder(w).Encode(r) // the browser has gone
}

// endpoint finds the session that a request names. Each request has a store of its own,
// so that git's configuration is read afresh, and notices reach the page and not a log.
func endpoint[T any](p *page, answer func(*http.Request, *session.Session) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var result reply
		var mutex sync.Mutex
		store := &session.Store{Home: p.Sessions.Home, Repo: p.Sessions.Repo, Engines: p.Sessions.Engines}
		store.ID = p.Sessions.ID
		store.Notify = func(n notice.Notice) {
			mutex.Lock()
			defer mutex.Unlock()
			result.Notices = append(result.Notices, n)
		}
		// A reload must not cut an import or a merge short.
		r = r.WithContext(context.WithoutCancel(r.Context()))
		s, err := store.Find(r.Context(), r.URL.Query().Get("session"))
		if err == nil {
			result.Value, err = answer(r, s)
		}
		result.write(w, err)
	}
}

const maxBody = 1 << 20

func withBody[B, T any](
	act func(context.Context, *session.Session, B) (T, error),
) func(*http.Request, *session.Session) (T, error) {
	return func(r *http.Request, s *session.Session) (none T, err error) {
		if r.URL.Query().Get("session") == "" {
			return none, notice.Errorf("the request names no session").Hinting("reload the page")
		}
		var body B
		if err := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxBody)).Decode(&body); err != nil {
			return none, notice.Errorf("the request can't be read: %w", err).Hinting("it is JSON of at most 1 MB")
		}
		return act(r.Context(), s, body)
	}
}
