package store

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"golang.org/x/sys/unix"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// Scan takes a snapshot of a project. It reads only the files whose stamps
// differ from those in previous, which may be nil. It calls entering, if set,
// with each folder before it lists it.
//
// It applies .gitignore files by itself, because a pod may have no git.
func Scan(project *os.Root, previous *Snapshot, entering func(dir string)) (*Snapshot, error) {
	s := scan{project: project, entering: entering, settled: time.Now().Add(-2 * time.Second).UnixNano()}
	if previous != nil {
		s.previous = previous.Files
	}
	s.Snapshot = Snapshot{
		Version:   snapshotVersion,
		Files:     make(map[string]Entry, len(s.previous)),
		Unindexed: map[string]int{},
	}
	return &s.Snapshot, s.folder(nil, s.patterns(".git/info/exclude", nil))
}

type scan struct {
	Snapshot
	project  *os.Root
	previous map[string]Entry
	entering func(string)
	// A file that changed after settled could change again within one tick of a
	// coarse clock, so it gets no stamp.
	settled int64
}

func (s *scan) folder(segments []string, ignored []gitignore.Pattern) error {
	dir := path.Join(segments...)
	full := filepath.Join(s.project.Name(), dir)
	if s.entering != nil {
		s.entering(full)
	}
	entries, err := os.ReadDir(full)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == ".gitignore" }) {
		ignored = slices.Concat(ignored, s.patterns(path.Join(dir, ".gitignore"), segments))
	}
	matcher := gitignore.NewMatcher(ignored)
	for _, entry := range entries {
		inner := append(slices.Clip(segments), entry.Name())
		switch name := entry.Name(); {
		case name == ".git" || name == "node_modules" || matcher.Match(inner, entry.IsDir()):
		case entry.IsDir():
			if err := s.folder(inner, ignored); err != nil && !os.IsNotExist(err) {
				s.Unindexed["unreadable folders"]++
			}
		case entry.Type().IsRegular():
			s.file(path.Join(dir, name), slices.Contains(segments, "vendor"))
		}
	}
	return nil
}

func (s *scan) patterns(file string, domain []string) []gitignore.Pattern {
	content, _ := textfile.ReadRawIn(s.project, file, file) // as in git, what can't be read ignores nothing
	var patterns []gitignore.Pattern
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, domain))
		}
	}
	return patterns
}

func (s *scan) file(file string, vendored bool) {
	language := lang.Of(file)
	if language == nil {
		if name := lang.Unsupported(file); name != "" {
			s.Unindexed[name]++
		} else if !vendored {
			found := aliasesIn(s.project, file)
			s.Aliases = append(s.Aliases, found[:min(len(found), maxAliases-len(s.Aliases))]...)
		}
		return
	}
	reason := "vendored"
	if !vendored {
		reason = s.add(file, language)
	}
	if reason != "" {
		s.Unindexed[language.Name+", "+reason]++
	}
}

// add enters a source file, or says why not.
func (s *scan) add(file string, language *lang.Language) (reason string) {
	var stat unix.Stat_t
	switch {
	case len(s.Files) >= MaxFiles:
		return "past the limit of " + strconv.Itoa(MaxFiles) + " files"
	case !indexable(file) || unix.Lstat(filepath.Join(s.project.Name(), file), &stat) != nil:
		return "unreadable"
	case stat.Size > textfile.MaxSize:
		return "over 1 MiB"
	}
	var entry Entry
	if changed := stat.Ctim.Nano(); changed < s.settled {
		entry.Stamp = strconv.FormatInt(stat.Size, 36) + "-" + strconv.FormatInt(changed, 36)
	}
	if old := s.previous[file]; old.Stamp != "" && old.Stamp == entry.Stamp {
		s.Files[file] = old
		return ""
	}
	content, err := textfile.ReadRawIn(s.project, file, file)
	if err != nil {
		return "unreadable"
	}
	if minified(content) {
		return "minified"
	}
	entry.Hash = Hash(language, content)
	s.Files[file] = entry
	return ""
}

// Indexes reports whether a scan would take in a file, unless .gitignore names it.
func Indexes(file string, content []byte) bool {
	foreign := func(folder string) bool { return folder == "vendor" || folder == "node_modules" }
	return indexable(file) && !slices.ContainsFunc(strings.Split(file, "/"), foreign) && !minified(content)
}

func minified(content []byte) bool {
	return len(content) > 4000 && len(content) > 500*bytes.Count(content, []byte("\n"))
}
