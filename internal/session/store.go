package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// A Store holds one repository's sessions.
type Store struct {
	Home home.Home
	Repo *gitops.Repo
	// Engines run the sessions' pods.
	Engines pod.Engines
	// ID is the repository's.
	ID string
	// Notify hears of repairs, and of whatever an import leaves out. It may be called concurrently.
	Notify func(notice.Notice)

	readConfig sync.Once
	config     gitops.Config
	configErr  error
}

// Config is the repository's git configuration, read once.
func (st *Store) Config(ctx context.Context) (gitops.Config, error) {
	st.readConfig.Do(func() { st.config, st.configErr = st.Repo.ReadConfig(ctx) })
	return st.config, st.configErr
}

// StatePath is a path among what omh keeps for the repository.
func (st *Store) StatePath(elem ...string) string {
	return st.Home.State(append([]string{"repos", st.ID}, elem...)...)
}

// CachePath is a path among the repository's caches.
func (st *Store) CachePath(elem ...string) string {
	return filepath.Join(append([]string{st.Home.Cache, "repos", st.ID}, elem...)...)
}

// NotesDir holds the memory's notes, which the repository's sessions share.
func (st *Store) NotesDir() string { return st.StatePath("memory") }

// CacheAt is the folder of the repository's caches on an engine.
func (st *Store) CacheAt(site pod.Site) string { return filepath.Join(site.Cache, "repos", st.ID) }

func (st *Store) sessionsDir() string { return st.StatePath("sessions") }

func (st *Store) lockPath(name string) string { return st.StatePath("locks", name+".lock") }

// All returns every session in any phase, the least recently used first.
// One whose record can't be read is named and left out, so that it spoils no other.
func (st *Store) All() ([]*Session, error) {
	records, damaged, err := readRecords(st.sessionsDir())
	for _, id := range slices.Sorted(maps.Keys(damaged)) {
		st.Notify(notice.New("session-broken", "%s: %v", id, damaged[id]).Hinting("%s", notice.HintOf(damaged[id])))
	}
	sessions := make([]*Session, len(records))
	for i, record := range records {
		sessions[i] = &Session{Record: record, Store: st}
	}
	slices.SortStableFunc(sessions, func(a, b *Session) int { return a.Used.Compare(b.Used) })
	return sessions, err
}

// List returns the sessions that are ready. It first finishes or reverses what a killed omh left half done.
func (st *Store) List(ctx context.Context) ([]*Session, error) {
	all, err := st.All()
	for _, s := range all {
		interrupted := s.Phase == Creating || s.Phase == Removing || s.Phase == Ready && s.Intent != nil
		if !interrupted {
			continue
		}
		if err := s.finishIfAbandoned(ctx); err != nil {
			s.notify(notice.New("session-broken", "%v", err).Hinting("%s", notice.HintOf(err)))
		}
	}
	return slices.DeleteFunc(all, func(s *Session) bool { return s.Phase != Ready }), err
}

func (s *Session) finishIfAbandoned(ctx context.Context) error {
	lock := flock.New(s.Store.lockPath(s.ID))
	if free, _ := lock.TryLock(); !free {
		return nil
	}
	unlock, err := s.takeOver(func() { _ = lock.Close() })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer unlock()
	switch s.Phase {
	case Creating:
		return s.Discard(ctx)
	case Removing:
		return s.finishRemoval(ctx)
	}
	return s.finishInterrupted(ctx)
}

// ErrNoSession is the cause when a session that was asked for doesn't exist.
var ErrNoSession = errors.New("no session")

// Find returns the named session, or for "" the one that was used last.
func (st *Store) Find(ctx context.Context, name string) (*Session, error) {
	sessions, err := st.List(ctx)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, s := range slices.Backward(sessions) {
		if name == "" || s.Name == strings.TrimPrefix(name, "omh/") {
			return s, nil
		}
		names = append(names, s.Name)
	}
	removed, _ := st.findRemoved(name)
	switch {
	case name != "" && removed != nil:
		return nil, notice.Errorf("%w %s: it was removed", ErrNoSession, name).Hinting("git omh s restore %s", name)
	case names == nil:
		return nil, notice.Errorf("this repository has %w", ErrNoSession).Hinting("git omh claude starts one")
	default:
		return nil, notice.Errorf("%w %s", ErrNoSession, name).Hinting("there is %s", notice.Some(names, 10))
	}
}

// Enclosing returns the record of the session whose worktree holds dir, and dir's
// place in it. It asks no git, since the agent can plant a repository there.
func Enclosing(h home.Home, dir string) (record Record, prefix string, found bool) {
	worktrees, err := filepath.EvalSymlinks(h.Worktrees())
	if err != nil {
		return Record{}, "", false
	}
	dir, _ = filepath.EvalSymlinks(dir)
	rest, inside := strings.CutPrefix(dir, worktrees+"/")
	parts := strings.SplitN(rest+"/", "/", 3)
	if !inside || len(parts) < 3 {
		return Record{}, "", false
	}
	records, _, _ := readRecords((&Store{Home: h, ID: parts[0]}).sessionsDir())
	at := slices.IndexFunc(records, func(r Record) bool { return r.Name == parts[1] && r.Phase == Ready })
	if at < 0 {
		return Record{}, "", false
	}
	return records[at], strings.TrimSuffix(parts[2], "/"), true
}

// readRecords also returns the error of each record that can't be read, by the session's id.
func readRecords(dir string) (records []Record, damaged map[string]error, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, fmt.Errorf("list the sessions: %w", err)
	}
	damaged = map[string]error{}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		record, err := readRecord(filepath.Join(dir, entry.Name(), recordFile))
		if err == nil {
			records = append(records, record)
		} else if !errors.Is(err, fs.ErrNotExist) {
			damaged[entry.Name()] = err
		}
	}
	return records, damaged, nil
}
