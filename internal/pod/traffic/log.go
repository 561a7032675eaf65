// Package traffic is the gateway's log: the hosts that an agent asked for, and
// the tokens that its models used. The gateway writes it, and the host reads it.
package traffic

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

const (
	logVersion = 1
	// Limit is the size in bytes at which a session's log is folded.
	Limit = 4 << 20
	// foldedKinds caps the entries that folding leaves, however many hosts the agent tries.
	foldedKinds = 1000
	// others stands for the hosts and models beyond that cap.
	others = "(others)"
)

// An Entry is one line of the log. It holds no header, query or body.
type Entry struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	// Count is above 1 where old entries were folded into one, with the last one's time.
	Count int `json:"count"`
	// Host is spelt as allow_hosts takes it. It is empty when a route refused a path.
	Host    string `json:"host,omitempty"`
	Route   string `json:"route,omitempty"`
	Refused bool   `json:"refused,omitempty"`
	// Reason says why the request was refused, or why an allowed one failed.
	Reason string `json:"reason,omitempty"`
	Model  string `json:"model,omitempty"`
	Usage  Usage  `json:"usage,omitzero"`

	// Limit is set if the request was refused for what the session has used.
	Limit Bound `json:"limit,omitempty"`
	// Asked is the model that the request named, and Guessed stands in for figures
	// that the reply lacked. They are set only under a budget.
	Asked   string `json:"asked,omitempty"`
	Guessed Usage  `json:"guessed,omitzero"`
}

// A Writer appends entries. At its limit it folds the older ones into
// totals, so that the log stays small and no token is forgotten.
type Writer struct {
	path  string
	limit int64

	mu     sync.Mutex
	file   *os.File
	size   int64
	warned bool
	// used is nil until it is first asked for.
	used Log
}

// OpenWriter opens the log at path, which is folded whenever it passes limit bytes.
func OpenWriter(path string, limit int64) (*Writer, error) {
	l := &Writer{path: path, limit: limit}
	return l, l.reopen()
}

func (l *Writer) reopen() error {
	file, err := os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return err
	}
	l.file.Close()
	l.file, l.size = file, info.Size()
	// A kill can leave half a line, which must not spoil the next.
	last := []byte{'\n'}
	_, _ = file.ReadAt(last, l.size-1)
	if last[0] != '\n' {
		_, err = file.WriteString("\n")
	}
	return err
}

// Add appends an entry, dated now.
func (l *Writer) Add(entry Entry) {
	entry.Version, entry.Time, entry.Count = logVersion, time.Now().UTC(), 1
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.used != nil {
		l.used = l.used.including(entry)
	}
	// A full disk is no reason to cut the agent off from its model.
	err := l.append(entry)
	if err != nil && !l.warned {
		l.warned = true
		fmt.Fprintf(os.Stderr, "omh gateway: usage and refusals are not being recorded: %v\n", err)
	}
}

// Used returns the usage so far, in one entry for each model. It is read from the
// file once, so it covers the session's earlier pods, and goes on counting on a full disk.
func (l *Writer) Used() (Log, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.used == nil {
		entries, err := ReadLog(l.path, time.Time{})
		if err != nil {
			return nil, err
		}
		l.used = Log{}
		for _, entry := range entries {
			l.used = l.used.including(entry)
		}
	}
	return slices.Clone(l.used), nil
}

func (l Log) including(e Entry) Log {
	if e.Usage.Replies == 0 {
		return l
	}
	at := slices.IndexFunc(l, func(total Entry) bool { return total.Model == e.Model && total.Asked == e.Asked })
	if at < 0 {
		return append(l, e)
	}
	l[at].Usage, l[at].Guessed = l[at].Usage.Plus(e.Usage), l[at].Guessed.Plus(e.Guessed)
	return l
}

func (l *Writer) append(entry Entry) error {
	if l.size > l.limit {
		if err := l.fold(); err != nil {
			return err
		}
	}
	n, err := l.file.Write(encode(entry))
	l.size += int64(n)
	return err
}

func (l *Writer) fold() error {
	text, err := os.ReadFile(l.path)
	if err != nil {
		return err
	}
	cut := bytes.LastIndexByte(text[:len(text)*3/4], '\n') + 1
	type kind struct {
		host, route, model, asked string
		limit                     Bound
		refused                   bool
	}
	var totals []*Entry
	byKind := map[kind]*Entry{}
	err = readEntries(bytes.NewReader(text[:cut]), func(e Entry) {
		key := kind{e.Host, e.Route, e.Model, e.Asked, e.Limit, e.Refused}
		// Many hosts must not crowd out a model, whose name its price depends on.
		full := len(totals) >= foldedKinds && e.Usage.Replies == 0 || len(totals) >= 2*foldedKinds
		if byKind[key] == nil && full {
			key = kind{host: others, model: others, refused: e.Refused}
		}
		total := byKind[key]
		if total == nil {
			total = &Entry{
				Version: logVersion,
				Host:    key.host,
				Route:   key.route,
				Model:   key.model,
				Asked:   key.asked,
				Limit:   key.limit,
				Refused: key.refused,
			}
			byKind[key], totals = total, append(totals, total)
		}
		total.Time, total.Reason = e.Time, e.Reason
		total.Count, total.Usage = total.Count+e.Count, total.Usage.Plus(e.Usage)
		total.Guessed = total.Guessed.Plus(e.Guessed)
	})
	if err != nil {
		return err
	}
	var folded []byte
	for _, total := range totals {
		folded = append(folded, encode(*total)...)
	}
	err = atomicfile.Write(l.path, append(folded, text[cut:]...), 0o600)
	if err != nil {
		return err
	}
	return l.reopen()
}

func encode(entry Entry) []byte {
	line, _ := json.Marshal(entry) // an Entry holds nothing that can fail to encode
	return append(line, '\n')
}
