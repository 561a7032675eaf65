package global

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/scoped"
)

// OutOfScope warns of each checkout that this machine holds and doesn't load.
func (m *Machine) OutOfScope() []notice.Notice {
	var notices []notice.Notice
	for _, source := range m.Profile.Scoped.Out {
		if source.Reason == scoped.OutOfScope {
			notices = append(notices, notice.New("checkout-out-of-scope",
				"%s is checked out here, but is scoped to %s; omh neither loads nor touches it",
				m.Home.Label(source.Dir), strings.Join(source.Scopes, ", ")).
				Hinting("remove the checkout if it doesn't belong on this machine"))
		}
	}
	return notices
}

// leaks returns the links and pointers through which a harness would load a repository that is out of scope.
func (m *Machine) leaks(applied state) []Change {
	if len(m.OutOfScope()) == 0 {
		return nil
	}
	s := scrubber{home: m.Home, checkouts: m.checkouts(), seen: map[string]bool{}}
	for _, point := range m.Points {
		s.inspect(point.Path)
		for _, folder := range point.folders {
			s.inspectFolder(folder)
		}
	}
	// What was kept aside would come back with Off.
	for _, record := range applied.Links {
		s.inspect(record.Kept)
	}
	return s.found
}

type scrubber struct {
	home      home.Home
	checkouts checkouts
	// seen holds real places, since harnesses share folders.
	seen  map[string]bool
	found []Change
}

// inspect reports whether path is a leak. One that lies in such a checkout is part of it, and is left alone.
func (s *scrubber) inspect(path string) bool {
	if place := realPlace(path); !exists(path) || s.checkouts.outOfScope(place) != "" {
		return false
	} else if leak, seen := s.seen[place]; seen {
		return leak
	}
	leak := false
	for _, target := range s.targets(path) {
		leak = s.checkouts.outOfScope(target) != ""
		if leak {
			s.found = append(s.found, Change{Scrub, path, target})
			break
		}
	}
	s.seen[realPlace(path)] = leak
	return leak
}

// inspectFolder follows the folder itself, which is often a link into dotfiles, and no link below it.
func (s *scrubber) inspectFolder(folder string) {
	if s.inspect(folder) {
		return
	}
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // a harness can't read it either
		case entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink || strings.EqualFold(filepath.Ext(name), ".md"):
			s.inspect(filepath.Join(folder, name))
		}
		return nil
	})
}

// targets returns each real place that path leads to, link by link and through a one-line @ pointer.
func (s *scrubber) targets(path string) (targets []string) {
	const maxHops = 40
	for path = realPlace(path); len(targets) < maxHops; targets = append(targets, path) {
		next, err := os.Readlink(path)
		if err != nil {
			next = s.home.Expand(pointer(path))
			if next == "" {
				break
			}
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = realPlace(filepath.Clean(next))
	}
	return targets
}

// pointer returns PATH from a file that holds the line @PATH and nothing else.
func pointer(file string) string {
	text, _ := textfile.Read(file, "")
	if target, found := strings.CutPrefix(strings.TrimSpace(text), "@"); found && !strings.Contains(target, "\n") &&
		!isProse(target) {
		return strings.ReplaceAll(target, `\ `, " ")
	}
	return ""
}

// isProse reports whether a line goes on after its path, and so holds words of the user's own.
func isProse(line string) bool {
	return strings.Contains(strings.ReplaceAll(line, `\ `, ""), " ") && !strings.EqualFold(filepath.Ext(line), ".md")
}
