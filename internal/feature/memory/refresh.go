package memory

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

// refresh brings the index up to what any session has written. The caller holds the mutex.
func (s *Store) refresh() {
	if s.index.mostlyDead() {
		s.index = index{}
		for _, shelf := range s.shelves {
			shelf.settled, shelf.cards = time.Time{}, nil
		}
	}
	for _, shelf := range s.shelves {
		shelf.refresh(&s.index)
	}
}

func (s *shelf) refresh(index *index) {
	var changed time.Time
	if info, err := s.root.Stat(s.dir); err == nil {
		changed = info.ModTime()
	}
	// People edit team notes in place, which leaves the folder's time as it was.
	if !s.team && !s.settled.IsZero() && changed.Equal(s.settled) {
		return
	}
	s.settled = time.Time{}
	if time.Since(changed).Abs() > clockTick(changed) {
		s.settled = changed
	}

	var keys []string
	keys, s.skipped = s.keys()
	cards := make(map[string]*card, len(keys))
	for _, key := range keys {
		if card, err := s.card(key, index); err == nil {
			cards[key] = card
		} else if !errors.Is(err, fs.ErrNotExist) {
			s.skipped = append(s.skipped, err)
		}
	}
	for key, old := range s.cards {
		if cards[key] != old {
			index.drop(old)
		}
	}
	s.cards = cards
}

// card returns the key's card, and makes a new one if the file has changed.
func (s *shelf) card(key string, index *index) (*card, error) {
	info, err := s.root.Lstat(s.path(key))
	if err != nil {
		return nil, err
	}
	if old := s.cards[key]; old != nil && old.settled && sameFile(old.file, info) {
		return old, nil
	}
	settled := time.Since(info.ModTime()).Abs() > clockTick(info.ModTime())
	text, err := s.text(key)
	if err != nil {
		return nil, err
	}
	_, body := textfile.SplitFrontMatter(text)
	fresh := &card{shelf: s, key: key, file: info, settled: settled}
	index.add(fresh, body)
	return fresh, nil
}

func sameFile(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// clockTick is how long after a change another one may get the same time. Until it
// has passed, an unchanged time proves nothing.
func clockTick(stamp time.Time) time.Duration {
	if stamp.Nanosecond() == 0 {
		return 2 * time.Second
	}
	return 20 * time.Millisecond
}
