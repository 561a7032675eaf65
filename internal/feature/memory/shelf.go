package memory

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A shelf is one folder of notes, and what the index last saw of it.
type shelf struct {
	root  *os.Root
	dir   string
	label string
	team  bool
	limit int

	// settled is the folder's time at the last scan, if that time could be believed.
	settled time.Time
	cards   map[string]*card
	skipped []error
}

func (s *shelf) path(key string) string { return filepath.Join(s.dir, fileName(key)) }

func (s *shelf) labelOf(name string) string { return filepath.Join(s.label, notice.EscapeLine(name)) }

// names returns at most the shelf's limit, with an error if there are more.
func (s *shelf) names() ([]string, error) {
	dir, err := s.root.OpenFile(s.dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, notice.Errorf("%w", errors.Unwrap(err)).At(s.label, 0)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(s.limit + 1)
	if len(names) > s.limit {
		return names[:s.limit], notice.Errorf("has more than the limit of %d notes", s.limit).At(s.label, 0)
	}
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	return names, err
}

func (s *shelf) text(key string) (string, error) {
	label := s.labelOf(fileName(key))
	raw, err := textfile.ReadRawIn(s.root, s.path(key), label)
	if err != nil {
		return "", err
	}
	if len(raw) > maxNoteFile {
		return "", notice.Errorf("larger than a note's limit of %d KiB", maxNoteFile>>10).
			At(label, 0).
			Hinting("shorten it, or split it")
	}
	return textfile.Decode(raw, label)
}

func (s *shelf) read(key string) (Note, error) {
	text, err := s.text(key)
	if err != nil {
		return Note{}, err
	}
	note, err := decodeNote(text, s.labelOf(fileName(key)))
	note.Key, note.Team = key, s.team
	return note, err
}

// write renames a whole file into place, so sessions need no lock: each key has
// its own file, and of two writers of one key the later wins.
func (s *shelf) write(note Note) error {
	content, err := note.encode()
	if err != nil {
		return err
	}
	if len(content) > maxNoteFile {
		return notice.Errorf("the note is larger than the limit of %d KiB", maxNoteFile>>10).
			Hinting("shorten it, or split it")
	}
	if err := s.root.MkdirAll(s.dir, 0o755); err != nil {
		return notice.Errorf("%w", err).At(s.label, 0).Hinting("make it a folder that you can write, or remove it")
	}
	draft := filepath.Join(s.dir, "."+rand.Text())
	if err = s.root.WriteFile(draft, content, 0o644); err == nil {
		err = s.root.Rename(draft, s.path(note.Key))
	}
	if err != nil {
		_ = s.root.Remove(draft)
		return notice.Errorf("%w", err).At(s.labelOf(fileName(note.Key)), 0)
	}
	return nil
}
