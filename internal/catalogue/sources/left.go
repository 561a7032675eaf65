package sources

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Left is a file or a folder of a source that went into no entry.
type Left struct {
	Source string `json:"source"`
	Path   string `json:"path"`
	Reason string `json:"reason"`

	// routine marks what needs no warning, such as a README.
	routine bool
}

const (
	noEntry      = "it is no rule, skill, command, subagent or plugin"
	otherPlugin  = "it is for another harness's plugins, which omh doesn't load"
	runsPrograms = "hooks and servers run programs, and are taken only as parts of a plugin"
)

func (s *survey) refuse(at, reason string) {
	s.refused = append(s.refused, Left{Source: s.source.Name, Path: cmp.Or(at, "."), Reason: reason})
}

// left accounts for every file that wasn't taken. A folder from which nothing was taken stands for its files.
func (s *survey) left() []Left {
	accounted, opened := map[string]bool{}, map[string]bool{".": true, s.top: true}
	open := func(file string) {
		for dir := path.Dir(file); !opened[dir]; dir = path.Dir(dir) {
			opened[dir] = true
		}
	}
	for file := range s.taken {
		open(file)
	}
	for _, refused := range s.refused {
		if !refused.routine {
			accounted[refused.Path] = true
			open(refused.Path)
		}
	}
	left := slices.Clone(s.refused)
	for _, file := range s.files {
		if s.taken[file.path] || !inside(s.top, file.path) {
			continue
		}
		outer, named := file.path, accounted[file.path]
		for dir := path.Dir(file.path); dir != "." && inside(s.top, dir); dir = path.Dir(dir) {
			named = named || accounted[dir]
			if !opened[dir] {
				outer = dir
			}
		}
		if !named {
			accounted[outer] = true
			left = append(left, s.leave(outer))
		}
	}
	return left
}

func (s *survey) leave(at string) Left {
	base := strings.TrimPrefix(path.Base(at), ".")
	if base == compose.ServersFile || base == string(compose.Hooks) {
		return Left{Source: s.source.Name, Path: at, Reason: runsPrograms}
	}
	if compose.MarksOtherPlugin(path.Base(at)) {
		return Left{Source: s.source.Name, Path: at, Reason: otherPlugin, routine: true}
	}
	return Left{Source: s.source.Name, Path: at, Reason: noEntry, routine: true}
}

// warnings are about what looks like an entry, and wasn't taken.
func warnings(left []Left) (notices []notice.Notice) {
	for _, l := range left {
		if l.routine {
			continue
		}
		n := notice.New("not-taken", "%s of the source %s is not taken: %s", l.Path, l.Source, l.Reason)
		if l.Reason == runsPrograms {
			n = n.Hinting("read them, then copy a hook into .omh/hooks, or add a server with git omh config mcp add")
		}
		notices = append(notices, n)
	}
	return notices
}

// IsRoutine reports whether no warning was given for it.
func (l Left) IsRoutine() bool { return l.routine }
