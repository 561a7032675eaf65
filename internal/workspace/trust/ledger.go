// Package trust keeps the signed record of what a repository has handed this
// user's agents, and works out what is new, changed or removed since.
package trust

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// NotesRef holds the record, as a note on the empty tree.
const NotesRef = "refs/notes/omh"

const recordVersion = 1

// A Ledger is what the user has been shown, or has accepted.
type Ledger struct {
	Version int    `json:"version"`
	Items   []Item `json:"items"`
	// Signature covers the rest together with the repository's identity.
	Signature string `json:"signature"`
	// Foreign says that a record was there, but was not signed here for this repository.
	Foreign bool `json:"-"`
}

// A Store is one user's record in one repository.
type Store struct {
	Home home.Home
	Repo *gitops.Repo
}

// readNote returns the record. One that doesn't verify counts for nothing.
func (s Store) readNote(ctx context.Context) (Ledger, error) {
	note, err := s.Repo.ReadNote(ctx, NotesRef, s.Repo.EmptyTree())
	if err != nil || note == nil {
		return Ledger{}, err
	}
	key, err := os.ReadFile(s.keyFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Ledger{}, err
	}
	return Verify(note, key, s.Repo.CommonDir), nil
}

// updateNote signs and stores what edit makes of the record's items.
func (s Store) updateNote(ctx context.Context, edit func(Ledger) []Item) error {
	key, err := s.ensureKey(ctx)
	if err != nil {
		return err
	}
	const message = "Record what this repository hands its agents"
	return s.Repo.UpdateNote(ctx, NotesRef, s.Repo.EmptyTree(), message, func(old []byte) ([]byte, error) {
		return Sign(edit(Verify(old, key, s.Repo.CommonDir)), key, s.Repo.CommonDir)
	})
}

// Sign returns the note that records items for the repository with that identity.
func Sign(items []Item, key []byte, identity string) ([]byte, error) {
	record := Ledger{Version: recordVersion, Items: append([]Item{}, items...)}
	record.Signature = record.signature(key, identity)
	note, err := json.MarshalIndent(record, "", "  ")
	return append(note, '\n'), err
}

// Verify is the inverse of Sign. Any other note gives an empty, foreign record.
func Verify(note, key []byte, identity string) Ledger {
	var record Ledger
	if len(key) == 0 || json.Unmarshal(note, &record) != nil || record.Version != recordVersion ||
		!hmac.Equal([]byte(record.Signature), []byte(record.signature(key, identity))) {
		return Ledger{Foreign: note != nil}
	}
	return record
}

func (r Ledger) signature(key []byte, identity string) string {
	mac := hmac.New(sha256.New, key)
	_ = json.NewEncoder(mac).Encode([]any{r.Version, identity, r.Items}) // plain data always encodes
	return hex.EncodeToString(mac.Sum(nil))
}

func (s Store) keyFile() string { return s.Home.State("record.key") }

func (s Store) ensureKey(ctx context.Context) ([]byte, error) {
	if err := s.Home.Prepare(); err != nil {
		return nil, err
	}
	unlock, err := atomicfile.Lock(ctx, s.keyFile()+".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	key, err := os.ReadFile(s.keyFile())
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(key) == 0 {
		key = []byte(rand.Text() + rand.Text() + "\n")
		err = atomicfile.Write(s.keyFile(), key, 0o600)
	}
	if err != nil {
		return nil, notice.Errorf("%w", err).At(s.Home.Label(s.keyFile()), 0).
			Hinting("make it readable, or remove it to be shown every hook anew")
	}
	return key, nil
}
