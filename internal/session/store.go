package session

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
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
	// Engine runs the sessions' pods.
	Engine pod.Engine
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

func (st *Store) sessionsDir() string { return st.StatePath("sessions") }

func (st *Store) lockPath(name string) string { return st.StatePath("locks", name+".lock") }

// All returns every session in any phase, the least recently used first.
func (st *Store) All() ([]*Session, error) {
	records, err := readRecords(st.sessionsDir())
	sessions := make([]*Session, len(records))
	for i, record := range records {
		sessions[i] = &Session{record, st}
	}
	slices.SortStableFunc(sessions, func(a, b *Session) int { return a.Used.Compare(b.Used) })
	return sessions, err
}

// List returns the sessions that are ready. It first finishes what a killed omh left half made or half removed.
func (st *Store) List(ctx context.Context) ([]*Session, error) {
	all, err := st.All()
	for _, s := range all {
		if s.Phase == Creating || s.Phase == Removing {
			err = errors.Join(err, s.finishIfAbandoned(ctx))
		}
	}
	return slices.DeleteFunc(all, func(s *Session) bool { return s.Phase != Ready }), err
}

func (s *Session) finishIfAbandoned(ctx context.Context) error {
	lock := flock.New(s.Store.lockPath(s.ID))
	if free, _ := lock.TryLock(); !free {
		return nil
	}
	defer lock.Close()
	record, err := readRecord(s.StatePath(recordFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	switch s.Record = record; s.Phase {
	case Creating:
		return s.Discard(ctx)
	case Removing:
		return s.finishRemoval(ctx)
	}
	return err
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
	switch removed, _ := st.findRemoved(name); {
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
	records, _ := readRecords((&Store{Home: h, ID: parts[0]}).sessionsDir())
	at := slices.IndexFunc(records, func(r Record) bool { return r.Name == parts[1] && r.Phase == Ready })
	if at < 0 {
		return Record{}, "", false
	}
	return records[at], strings.TrimSuffix(parts[2], "/"), true
}

func readRecords(dir string) ([]Record, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var records []Record
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		record, readErr := readRecord(filepath.Join(dir, entry.Name(), recordFile))
		if readErr == nil {
			records = append(records, record)
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
	}
	return records, err
}

func readRecord(path string) (Record, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Record{}, err
	}
	var record Record
	if err := json.Unmarshal(content, &record); err != nil {
		return Record{}, notice.Errorf("the session's record is damaged: %w", err).At(path, 0).
			Hinting("move the file away; the session's branch and worktree stay as ordinary git")
	}
	if record.Version > recordVersion {
		return Record{}, notice.Errorf("the session was made by a newer omh").At(path, 0).Hinting("upgrade git omh")
	}
	return record, nil
}
