// Package home says where the catalogue and omh's own state live.
package home

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// Home is the user's side of omh.
type Home struct {
	// User is the user's home folder.
	User string
	// Dir holds the catalogue, the personal settings and omh's state.
	Dir string
	// Cache holds what can be fetched or computed again.
	Cache string
}

// Find reads the locations from the environment. It creates nothing.
func Find() (Home, error) {
	user, err := os.UserHomeDir()
	if err != nil && os.Getenv("OMH_HOME") == "" {
		return Home{}, notice.Errorf("%w", err).Hinting("set HOME, or OMH_HOME")
	}
	h := Home{User: user, Dir: filepath.Join(user, ".omh"), Cache: filepath.Join(user, ".cache", "omh")}
	if dir := os.Getenv("OMH_HOME"); dir != "" {
		if h.Dir, err = filepath.Abs(h.Expand(dir)); err != nil {
			return Home{}, err
		}
	}
	if cache := os.Getenv("XDG_CACHE_HOME"); filepath.IsAbs(cache) {
		h.Cache = filepath.Join(cache, "omh")
	}
	return h, nil
}

// Settings is the personal settings file.
func (h Home) Settings() string { return filepath.Join(h.Dir, "settings.toml") }

// State is a path among what omh remembers: sessions, notes, keys and locks.
func (h Home) State(elem ...string) string { return h.under("state", elem) }

// Run is a path among staged profiles and sockets.
func (h Home) Run(elem ...string) string { return h.under("run", elem) }

// Worktrees is a path among the sessions' worktrees.
func (h Home) Worktrees(elem ...string) string { return h.under("worktrees", elem) }

func (h Home) under(top string, elem []string) string {
	return filepath.Join(append([]string{h.Dir, top}, elem...)...)
}

// Prepare makes the folders that omh writes to. The catalogue is often kept in
// git, so each of them ignores itself.
func (h Home) Prepare() error {
	for _, dir := range []string{h.State(), h.Run(), h.Worktrees()} {
		if err := makeIgnored(dir); err != nil {
			return notice.Errorf("can't keep omh's state in %s: %w", h.Label(h.Dir), err).
				Hinting("make room there and make it writable, or point OMH_HOME at a folder that is")
		}
	}
	return nil
}

func makeIgnored(dir string) error {
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(ignore); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return atomicfile.Write(ignore, []byte("*\n"), 0o644)
}

// Label spells path as the user would type it.
func (h Home) Label(path string) string {
	if rest, ok := strings.CutPrefix(path, h.User+"/"); ok && h.User != "" {
		return "~/" + rest
	}
	return path
}

// Expand is the inverse of Label.
func (h Home) Expand(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(h.User, path[1:])
	}
	return path
}
