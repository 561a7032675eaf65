package gitops

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// EmptyTree is an object that every repository has, so a note on it is never pruned.
func (r *Repo) EmptyTree() ObjectID {
	if r.ObjectFormat == "sha256" {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

// ReadNote returns the note on object under ref, or nil if there is none.
func (r *Repo) ReadNote(ctx context.Context, ref RefName, object ObjectID) ([]byte, error) {
	note, err := r.Bytes(ctx, "notes", "--ref", ref.String(), "show", object.String())
	if SaidNo(err) {
		return nil, nil
	}
	return note, err
}

// A NoteEdit returns the note that is to replace old, which is nil if there is none.
type NoteEdit func(old []byte) ([]byte, error)

// UpdateNote replaces the note on object with what edit makes of it. `git notes
// add` loses notes to a second writer, so the ref moves by compare-and-swap, and
// edit is called again whenever another writer came first.
func (r *Repo) UpdateNote(ctx context.Context, ref RefName, object ObjectID, message string, edit NoteEdit) error {
	const attempts = 100
	for attempt := 1; ; attempt++ {
		parent, err := r.ReadRef(ctx, ref)
		if err != nil {
			return err
		}
		commit, err := r.noteCommit(ctx, parent, object, message, edit)
		if err != nil || commit == parent {
			return err
		}
		err = r.MoveRef(ctx, ref, commit, parent, message)
		failed, ok := errors.AsType[*Error](err)
		lostRace := ok && failed.says(ref.String())
		if !lostRace || attempt == attempts {
			return err
		}
		time.Sleep(rand.N(20 * time.Millisecond))
		// A writer holds the lock for a moment, so an old one was left by a kill.
		lock := filepath.Join(r.CommonDir, ref.String()+".lock")
		if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()) > 5*time.Second {
			_ = os.Remove(lock)
		}
	}
}

// noteCommit builds the commit that follows parent, or returns parent if the note stays the same.
func (r *Repo) noteCommit(
	ctx context.Context, parent, object ObjectID, message string, edit NoteEdit,
) (ObjectID, error) {
	var entries []string
	var old []byte
	commitArgs := []string{"commit-tree", "-m", message}
	if parent != "" {
		commitArgs = append(commitArgs, "-p", parent.String())
		listed, err := r.Fields(ctx, "ls-tree", "-r", "-z", "--full-tree", parent.String())
		if err != nil {
			return "", err
		}
		for _, entry := range listed {
			// git fans many notes out into folders, and reads a flat tree just as well.
			head, path, _ := strings.Cut(entry, "\t")
			path = strings.ReplaceAll(path, "/", "")
			if path != object.String() {
				entries = append(entries, head+"\t"+path)
			} else if old, err = r.Bytes(ctx, "cat-file", "blob", strings.Fields(head)[2]); err != nil {
				return "", err
			}
		}
	}
	note, err := edit(old)
	if err != nil || slices.Equal(note, old) {
		return parent, err
	}
	blob, err := r.Input(string(note)).Text(ctx, "hash-object", "-w", "--stdin")
	if err != nil {
		return "", err
	}
	entries = append(entries, fmt.Sprintf("100644 blob %s\t%s", blob, object))
	tree, err := r.Paths(entries).Text(ctx, "mktree", "-z")
	if err != nil {
		return "", err
	}
	return r.AsOmh().Object(ctx, append(commitArgs, tree)...)
}
