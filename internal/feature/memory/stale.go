package memory

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
)

// maxHashed bounds the work for one file. Past it, only a change of size shows.
const maxHashed = 8 << 20

// A Dependency is a file of the project, as it was when the note was written.
type Dependency struct {
	Path   string `json:"path" yaml:"path"`
	SHA256 string `json:"sha256" yaml:"sha256"`
}

func (s *Store) dependencies(paths []string) ([]Dependency, error) {
	if len(paths) > maxFiles {
		return nil, notice.Errorf("a note can depend on at most %d files", maxFiles).
			Hinting("keep those that matter most")
	}
	var files []Dependency
	for _, path := range paths {
		if relative, inside := s.inProject(path); inside {
			path = relative
		}
		sum, err := s.hash(path)
		if err != nil {
			return nil, notice.Errorf("can't depend on %q: %w", path, err).
				Hinting("name a file of the project, by its path from the top")
		}
		if file := (Dependency{filepath.Clean(path), sum}); !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files, nil
}

func (s *Store) hash(path string) (string, error) {
	file, err := s.project.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return "", errors.New("not a regular file")
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.LimitReader(file, maxHashed)); err != nil {
		return "", err
	}
	if info.Size() > maxHashed {
		fmt.Fprint(sum, info.Size())
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// A judge decides staleness for one call, and hashes each file once.
type judge struct {
	store *Store
	now   time.Time
	seen  map[string]hashed
}

type hashed struct {
	sum string
	err error
}

func (s *Store) judge() judge { return judge{s, s.now(), map[string]hashed{}} }

func (j judge) reasons(note Note) []string {
	var reasons []string
	age, _ := j.store.config.Lifetime(note.Key)
	if end := note.Date.Add(age); age > 0 && !note.Date.IsZero() && j.now.After(end) {
		reasons = append(reasons, "expired on "+end.Format(time.DateOnly))
	}
	for _, file := range note.Files {
		current, ok := j.seen[file.Path]
		if !ok {
			current.sum, current.err = j.store.hash(file.Path)
			j.seen[file.Path] = current
		}
		switch {
		case errors.Is(current.err, fs.ErrNotExist):
			reasons = append(reasons, file.Path+" is gone")
		case current.err != nil:
			reasons = append(reasons, file.Path+" can't be read")
		case current.sum != file.SHA256:
			reasons = append(reasons, file.Path+" has changed")
		}
	}
	return reasons
}
