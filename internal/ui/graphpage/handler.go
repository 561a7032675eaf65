// Package graphpage serves the page of "git omh graph" on loopback. It reads
// the stored index, so it needs no session and outlives them all.
package graphpage

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/ui/loopback"
)

//go:embed web
var web embed.FS

// A Repository is what one page shows.
type Repository struct {
	Name string
	// Shared is the repository's layer of the index.
	Shared string
	// Sessions is asked again for each request, as sessions come and go.
	Sessions func() ([]Session, error)
}

// A Session is a worktree with its own layer of the index.
type Session struct {
	Name, Overlay string
	// CatchUp, if set, indexes what has been edited since the layer was written.
	CatchUp func() error
}

// Handler serves the page and its data.
func Handler(repository Repository) http.Handler {
	files, _ := fs.Sub(web, "web") // fails only for an invalid name
	site := &site{Repository: repository}
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /api/overview", endpoint(site.overview))
	mux.Handle("GET /api/sessions", endpoint(site.sessions))
	mux.Handle("GET /api/search", endpoint(site.search))
	mux.Handle("GET /api/symbol", endpoint(site.symbol))

	return loopback.Guard(mux)
}

func endpoint[T any](answer func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := answer(r)
		if err != nil {
			http.Error(w, strings.TrimSpace(err.Error()+"\n"+notice.HintOf(err)), http.StatusNotFound)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(reply) // the browser has gone
	}
}
