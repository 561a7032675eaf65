package headless

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

const (
	batchVersion = 1
	orderFile    = "order.json"
)

// An Order is all that one git omh run was asked for. It holds no key.
type Order struct {
	Version int `json:"version"`
	// Dir is the folder that the command was run in.
	Dir string `json:"dir"`
	// Each task goes to each harness, in a new session. At most Jobs run at once.
	Tasks     []string `json:"tasks"`
	Harnesses []string `json:"harnesses"`
	Jobs      int      `json:"jobs"`
	// Listed says that the tasks came from a list, and are numbered in reports.
	Listed bool `json:"listed,omitempty"`

	// Title stands for the task in the record, if the task is an issue, and Issue is its number.
	Title       string         `json:"title,omitempty"`
	Issue       int            `json:"issue,omitempty"`
	Args        []string       `json:"args,omitempty"`
	WithChanges bool           `json:"with_changes,omitempty"`
	Source      *launch.Source `json:"source,omitempty"`
	// Origin is where the checkout stood, so that a run which starts late starts from there too.
	Origin  *launch.Source `json:"origin,omitempty"`
	Account string         `json:"account,omitempty"`
	Engine  string         `json:"engine,omitempty"`
	Model   string         `json:"model,omitempty"`

	// Each run has the whole of each limit. Zero is none, and a nil Budget is that of the settings.
	Verify    string        `json:"verify,omitempty"`
	MaxTokens int64         `json:"max_tokens,omitempty"`
	Budget    *float64      `json:"budget,omitempty"`
	Timeout   time.Duration `json:"timeout,omitempty"`
}

// An entry is how far one run has come: it is queued, then has a Ticket, and then a Result.
type entry struct {
	Version int `json:"version"`
	// Session is the session's ID, which no later session of the same name has.
	Session string  `json:"session,omitempty"`
	Ticket  *Ticket `json:"ticket,omitempty"`
	Result  *Result `json:"result,omitempty"`
}

// A Batch is an order that is being carried out. It is kept, in a folder with a file for each run that has
// begun, until its results have been reported. The omh that holds a batch has its lock.
type Batch struct {
	Order
	dir     string
	lock    *flock.Flock
	entries []entry
}

func batchesDir(store *session.Store) string { return store.StatePath("runs") }

// NewBatch stores an order.
func NewBatch(store *session.Store, order Order) (*Batch, error) {
	order.Version = batchVersion
	name := time.Now().UTC().Format("20060102T150405.000-") + rand.Text()[:8]
	b := &Batch{Order: order, dir: filepath.Join(batchesDir(store), name)}
	b.entries = make([]entry, len(order.Tasks)*len(order.Harnesses))
	b.lock = flock.New(filepath.Join(b.dir, "lock"))
	err := os.MkdirAll(b.dir, 0o700)
	if err == nil {
		err = b.lock.Lock()
	}
	if err == nil {
		err = atomicfile.WriteJSON(filepath.Join(b.dir, orderFile), order, 0o600)
	}
	if err != nil {
		b.Close()
		return nil, fmt.Errorf("keep the list of runs: %w", err)
	}
	return b, nil
}

// TakeBatches returns the repository's batches, oldest first, and counts those that another omh holds.
func TakeBatches(store *session.Store) (batches []*Batch, held int, err error) {
	// Glob would read the repository's own path as a pattern.
	folders, err := os.ReadDir(batchesDir(store))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fmt.Errorf("list the runs: %w", err)
	}
	for _, folder := range folders {
		b := &Batch{dir: filepath.Join(batchesDir(store), folder.Name())}
		if _, err := os.Stat(filepath.Join(b.dir, orderFile)); err != nil {
			continue // it is being made, or being removed
		}
		b.lock = flock.New(filepath.Join(b.dir, "lock"))
		if free, _ := b.lock.TryLock(); !free {
			held++
			continue
		}
		err := b.read()
		if err == nil {
			batches = append(batches, b)
			continue
		}
		b.Close()
		if !errors.Is(err, fs.ErrNotExist) {
			store.Notify(notice.New("runs-unreadable", "some runs can't be collected: %v", err).
				Hinting("their sessions are in git omh s ls; remove %s to forget the list", b.dir))
		}
	}
	return batches, held, nil
}

func (b *Batch) read() error {
	if err := readVersioned(filepath.Join(b.dir, orderFile), &b.Order, &b.Version); err != nil {
		return err
	}
	b.entries = make([]entry, len(b.Tasks)*len(b.Harnesses))
	for i := range b.entries {
		err := readVersioned(b.entryFile(i), &b.entries[i], &b.entries[i].Version)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func readVersioned(path string, value any, version *int) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	err = json.Unmarshal(content, value)
	if *version > batchVersion {
		return notice.Errorf("a newer omh wrote this, in version %d", *version).At(path, 0)
	}
	if err != nil {
		return notice.Errorf("the file is damaged: %w", err).At(path, 0)
	}
	return nil
}

func (b *Batch) entryFile(i int) string { return filepath.Join(b.dir, strconv.Itoa(i)+".json") }

// record may be called for several runs at once.
func (b *Batch) record(i int, e entry) error {
	e.Version = batchVersion
	b.entries[i] = e
	return atomicfile.WriteJSON(b.entryFile(i), e, 0o600)
}

// Close lets another omh have the batch.
func (b *Batch) Close() { _ = b.lock.Close() }

// ForgetIfDone removes a batch in which every run has a result. It is called once those have been reported.
func (b *Batch) ForgetIfDone() error {
	for _, e := range b.entries {
		if e.Result == nil {
			return nil
		}
	}
	// The order goes first, since without its entries it would be run again.
	if err := os.Remove(filepath.Join(b.dir, orderFile)); err != nil {
		return err
	}
	return os.RemoveAll(b.dir)
}
