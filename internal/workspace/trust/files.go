package trust

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// Files returns an item for each file in worktree that one of patterns names, or that lies below one.
func Files(worktree string, patterns []string) ([]Item, error) {
	root, err := os.OpenRoot(worktree)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	scan := fileScan{root: root}
	for _, pattern := range patterns {
		matches := []string{pattern}
		if strings.Contains(pattern, "*") {
			matches, _ = fs.Glob(root.FS(), pattern)
		}
		for _, match := range matches {
			if err := scan.visit(match); err != nil {
				return nil, err
			}
		}
	}
	return scan.items, nil
}

// Matches reports whether a file is one that Files would return for patterns.
func Matches(file string, patterns []string) bool {
	for ; file != "." && file != "/"; file = path.Dir(file) {
		if slices.ContainsFunc(patterns, func(pattern string) bool { ok, _ := path.Match(pattern, file); return ok }) {
			return true
		}
	}
	return false
}

type fileScan struct {
	root  *os.Root
	items []Item
}

func (s *fileScan) visit(name string) error {
	if len(s.items) > textfile.MaxEntries || strings.Count(name, "/") > textfile.MaxDepth {
		return notice.Errorf("too much to disclose: past 10,000 files or 64 levels").At(name, 0).
			Hinting("remove what the harness need not run")
	}
	file, err := s.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	} else if err != nil {
		// A link that leaves the worktree here may well lead somewhere in the pod.
		target, _ := s.root.Readlink(name)
		s.items = append(s.items, NewItem(File, name, fmt.Sprintf("(not shown: %v) %s", err, target)))
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		s.items = append(s.items, NewItem(File, name, describe(file, info.Size())))
	case info.IsDir():
		names, err := file.Readdirnames(textfile.MaxEntries + 1)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		slices.Sort(names)
		for _, inner := range names {
			if err := s.visit(path.Join(name, inner)); err != nil {
				return err
			}
		}
	}
	return nil
}

// describe returns a text file's text, and any other's size and hash.
func describe(file io.Reader, size int64) string {
	const shown = 64 << 10
	digest := sha256.New()
	raw, _ := io.ReadAll(io.TeeReader(io.LimitReader(file, shown), digest))
	if text, err := textfile.Decode(raw, ""); err == nil && size <= shown {
		return text
	}
	_, _ = io.Copy(digest, file)
	return fmt.Sprintf("(not shown: %d bytes, SHA-256 %x)", size, digest.Sum(nil))
}
