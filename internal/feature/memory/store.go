// Package memory keeps what one session learnt for the next: Markdown notes, served
// to the agent over MCP and to the user by git omh memory. The agent can write the
// folder, so the host believes nothing in it.
package memory

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/feature/memory/notekey"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// Personal notes are spread over folders by a hash of the key, so that after a
// write the other sessions look again at one small folder and not at every note.
// The number of folders and the hash are part of the stored format.
const (
	shelfCount = 64
	shelfLimit = 1_000
)

// Options say where a store's parts are. Paths are absolute.
type Options struct {
	// Dir holds the user's notes for this repository. Open makes it.
	Dir string
	// Project is the checkout or worktree that notes depend on.
	Project string
	// Team and Config are .omh/notes and .omh/memory.toml. Either may be absent or
	// empty. Where they are under Project, no symlink can lead them out of it.
	Team, Config string
	// Session is recorded in new notes.
	Session string
}

// A Store is safe for concurrent use, by goroutines and by processes.
type Store struct {
	options Options
	config  notekey.Config
	notices []notice.Notice
	now     func() time.Time

	roots   []*os.Root
	project *os.Root
	// shelves has the personal ones first, then the team's if there is one.
	shelves []*shelf

	mutex sync.Mutex // guards index, and what the shelves remember
	index index
}

// Open reads the configuration, and no note yet.
func Open(options Options) (*Store, error) {
	s := &Store{options: options, now: time.Now}
	if err := s.open(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) open() (err error) {
	if s.project, err = s.openRoot(s.options.Project); err != nil {
		return err
	}
	if err := s.loadConfig(); err != nil {
		return err
	}
	if err := os.MkdirAll(s.options.Dir, 0o700); err != nil {
		return err
	}
	personal, err := s.openRoot(s.options.Dir)
	if err != nil {
		return err
	}
	for i := range shelfCount {
		dir := fmt.Sprintf("%02x", i)
		s.shelves = append(s.shelves,
			&shelf{root: personal, dir: dir, label: filepath.Join(s.options.Dir, dir), limit: shelfLimit})
	}
	root, dir, label, err := s.locate(s.options.Team)
	if err == nil {
		s.shelves = append(s.shelves,
			&shelf{root: root, dir: dir, label: label, team: true, limit: textfile.MaxEntries})
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (s *Store) loadConfig() error {
	var raw []byte
	root, name, label, err := s.locate(s.options.Config)
	if err == nil {
		raw, err = textfile.ReadRawIn(root, name, label)
	}
	if errors.Is(err, fs.ErrNotExist) {
		raw, err = []byte(notekey.DefaultConfig), nil
	}
	if err != nil {
		return err
	}
	text, err := textfile.Decode(raw, label)
	if err != nil {
		return err
	}
	s.config, s.notices, err = notekey.ParseConfig(text, label)
	return err
}

// locate returns the root that confines path, its name there, and what messages call it.
func (s *Store) locate(path string) (root *os.Root, name, label string, err error) {
	if path == "" {
		return nil, "", "", fs.ErrNotExist
	}
	if relative, inside := s.inProject(path); inside {
		return s.project, relative, relative, nil
	}
	root, err = s.openRoot(filepath.Dir(path))
	return root, filepath.Base(path), path, err
}

func (s *Store) inProject(path string) (string, bool) {
	relative, err := filepath.Rel(s.options.Project, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

func (s *Store) openRoot(dir string) (*os.Root, error) {
	root, err := os.OpenRoot(dir)
	if err == nil {
		s.roots = append(s.roots, root)
	}
	return root, err
}

// Close lets go of the store's folders.
func (s *Store) Close() {
	for _, root := range s.roots {
		_ = root.Close()
	}
}

// Notices returns the warnings about memory.toml.
func (s *Store) Notices() []notice.Notice { return s.notices }

func (s *Store) personalShelf(key string) *shelf {
	return s.shelves[crc32.ChecksumIEEE([]byte(key))%shelfCount]
}

// teamShelf is nil when the store has no team folder.
func (s *Store) teamShelf() *shelf {
	if len(s.shelves) == shelfCount {
		return nil
	}
	return s.shelves[shelfCount]
}
