package scoped

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// maxDepth has room for ROOT/HOST/GROUP/SUBGROUP/ORG/REPO.
const maxDepth = 5

type searcher struct {
	dirs    []string
	notices []notice.Notice
	// links are followed last, so that a checkout gets its slug from its real place
	// whenever that is under a root.
	links []place
	// seen holds the least depth at which each real path was searched.
	seen map[string]int
}

// A place is a folder as the user names it, and as it is with no symlinks.
type place struct {
	dir, real string
	depth     int
}

// search returns the folders that hold a source, in the order of the roots.
func search(machine Machine) ([]string, []notice.Notice) {
	s := searcher{seen: map[string]int{}}
	for _, root := range machine.Roots {
		if root == "~" || strings.HasPrefix(root, "~/") {
			root = filepath.Join(machine.Home, root[1:])
		}
		resolved, err := filepath.EvalSymlinks(root)
		switch {
		case !filepath.IsAbs(root):
			s.unsearched(root, errors.New("not an absolute path"))
		case err != nil:
			s.unsearched(root, err)
		default:
			s.visit(place{filepath.Clean(root), resolved, 0})
		}
	}
	for i := 0; i < len(s.links); i++ {
		link := s.links[i]
		if info, err := os.Stat(link.dir); err == nil && info.IsDir() {
			if link.real, err = filepath.EvalSymlinks(link.dir); err == nil {
				s.visit(link)
			}
		}
	}
	return s.dirs, s.notices
}

// visit looks only at the top of a repository: its bulk is large, and a source that
// it vendors is not one that the user chose.
func (s *searcher) visit(p place) {
	depth, seen := s.seen[p.real]
	if seen && depth <= p.depth {
		return
	}
	s.seen[p.real] = p.depth
	hasSource := exists(p.dir, FileName)
	if hasSource && !seen {
		s.dirs = append(s.dirs, p.dir)
	}
	// A root may be a repository of dotfiles that has the checkouts inside it.
	if p.depth == maxDepth || (p.depth > 0 || hasSource) && exists(p.dir, ".git") {
		return
	}
	entries, err := os.ReadDir(p.dir)
	if err != nil {
		s.unsearched(p.dir, err)
	}
	for _, entry := range entries {
		name := entry.Name()
		child := place{filepath.Join(p.dir, name), filepath.Join(p.real, name), p.depth + 1}
		switch {
		case name == "node_modules" || strings.HasPrefix(name, ".") && name != ".github":
			// Hidden folders are other programs' own, but ORG/.github is where an
			// organisation keeps what its repositories share.
		case entry.IsDir():
			s.visit(child)
		case entry.Type() == fs.ModeSymlink:
			s.links = append(s.links, child)
		}
	}
}

func (s *searcher) unsearched(dir string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	s.notices = append(s.notices, notice.New("compose-root-unsearched", "can't search %s for rules: %v",
		notice.EscapeLine(dir), err).
		Hinting("check compose_roots with git omh config edit"))
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
