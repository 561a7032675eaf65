package memory

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// Found is the answer to a search or a listing.
type Found struct {
	Notes []Note `json:"notes"`
	// More counts the matches past the limit.
	More int `json:"more"`
	// Skipped names each file that could not be read as a note.
	Skipped []notice.Notice `json:"skipped,omitempty"`
}

func (f *Found) skip(err error) {
	hint := cmp.Or(notice.HintOf(err), "correct it, or remove it")
	f.Skipped = append(f.Skipped,
		notice.New("memory-skipped", "skipped %s", notice.EscapeLine(err.Error())).Hinting("%s", hint))
}

// take reads a note into f. One that another session has just removed is no fault.
func (f *Found) take(from *shelf, key string, judge judge) {
	note, err := from.read(key)
	if err == nil {
		note.Stale = judge.reasons(note)
		f.Notes = append(f.Notes, note)
	} else if !errors.Is(err, fs.ErrNotExist) {
		f.skip(err)
	}
}

// Get returns the notes with a key: the personal one, the team's, or both.
func (s *Store) Get(key string) (Found, error) {
	key, err := cleanKey(key)
	if err != nil {
		return Found{}, err
	}
	var found Found
	found.take(s.personalShelf(key), key, s.judge())
	if team := s.teamShelf(); team != nil {
		found.take(team, key, s.judge())
	}
	if len(found.Notes)+len(found.Skipped) == 0 {
		return found, noSuchNote(key)
	}
	return found, nil
}

// List returns every note, in the order of their keys.
func (s *Store) List() Found {
	found, judge := Found{Notes: []Note{}}, s.judge()
	for _, shelf := range s.shelves {
		keys, faults := shelf.keys()
		for _, fault := range faults {
			found.skip(fault)
		}
		for _, key := range keys {
			found.take(shelf, key, judge)
		}
	}
	slices.SortStableFunc(found.Notes, func(a, b Note) int { return cmp.Compare(a.Key, b.Key) })
	return found
}

// Stale is List for the notes that have expired, or whose files have changed.
func (s *Store) Stale() Found {
	found := s.List()
	found.Notes = slices.DeleteFunc(found.Notes, func(note Note) bool { return len(note.Stale) == 0 })
	return found
}

// Recall returns at most limit notes, the best match first. With no words to
// search for, it returns the newest.
func (s *Store) Recall(query string, limit int) Found {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.refresh()

	best, matches := s.index.search(query, limit)
	found, judge := Found{Notes: []Note{}, More: matches - len(best)}, s.judge()
	for _, card := range best {
		found.take(card.shelf, card.key, judge)
	}
	for _, shelf := range s.shelves {
		for _, fault := range shelf.skipped {
			found.skip(fault)
		}
	}
	return found
}

// keys lists the shelf's notes, and what is wrong with the rest of its files.
func (s *shelf) keys() (keys []string, faults []error) {
	names, err := s.names()
	if err != nil {
		faults = append(faults, err)
	}
	for _, name := range names {
		if key, ok := keyOf(name); ok {
			keys = append(keys, key)
		} else if !textfile.Litter(name) && name != "README.md" {
			faults = append(
				faults,
				notice.Errorf("not named for a key").
					At(s.labelOf(name), 0).
					Hinting("name it like gotcha+flaky-test.md"),
			)
		}
	}
	return keys, faults
}
