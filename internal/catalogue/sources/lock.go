package sources

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// LockFile is where a repository keeps its pins.
const LockFile = ".omh/sources.lock"

const (
	formatVersion = 1
	lockHeader    = "# Written by git omh add and git omh sync --update. Commit it.\n"
	relock        = "restore it with git, or remove it and run git omh sync --update"
)

// A Lock pins each of a repository's sources.
type Lock struct {
	Version int   `toml:"version"`
	Pins    []Pin `toml:"source"`
}

// A Pin is a source at one commit, with what it held there.
type Pin struct {
	Source
	Commit  string   `toml:"commit" json:"commit"`
	Entries []Pinned `toml:"entry" json:"-"`
}

// Pinned is one entry of a source.
type Pinned struct {
	Kind compose.Kind `toml:"kind" json:"kind"`
	Name string       `toml:"name" json:"name"`
	Hash string       `toml:"hash" json:"hash"`
}

func (p Pinned) key() string { return string(p.Kind) + "/" + p.Name }

// sharedKinds are those that a source can supply. Hooks and servers run programs, and are never fetched.
func sharedKinds() []compose.Kind {
	return []compose.Kind{compose.Rules, compose.Skills, compose.Commands, compose.Subagents}
}

// ReadLock returns the repository's lock, which is empty if there is none.
func ReadLock(repo compose.RepoFiles) (Lock, error) {
	text, err := repo.Read(LockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return Lock{}, nil
	} else if err != nil {
		return Lock{}, err
	}
	return parseLock(text)
}

// parseLock checks all that is later used as a path or given to git, since the file comes with the clone.
func parseLock(text string) (Lock, error) {
	var lock Lock
	if err := textfile.CheckDepth(text, LockFile, "#"); err != nil {
		return lock, err
	}
	err := toml.Unmarshal([]byte(text), &lock)
	if lock.Version > formatVersion {
		return Lock{}, notice.Errorf("this omh reads locks of version %d", formatVersion).At(LockFile, 0).
			Hinting("upgrade git omh")
	} else if err != nil {
		return Lock{}, textfile.TOMLError(err, LockFile).Hinting(relock)
	}
	for _, pin := range lock.Pins {
		if !gitops.IsObjectID(pin.Commit) {
			return Lock{}, notice.Errorf("%q is not a commit", pin.Commit).At(LockFile, 0).Hinting(relock)
		}
		for _, entry := range pin.Entries {
			if err := compose.CheckOwnName(entry.Kind, entry.Name); err != nil {
				return Lock{}, err.At(LockFile, 0).Hinting(relock)
			}
			if !slices.Contains(sharedKinds(), entry.Kind) {
				return Lock{}, notice.Errorf("a source can't supply %s", entry.Kind).At(LockFile, 0).Hinting(relock)
			}
		}
	}
	return lock, nil
}

func (l Lock) pinOf(source Source) (Pin, bool) {
	at := slices.IndexFunc(l.Pins, func(pin Pin) bool { return pin.Source == source })
	if at < 0 {
		return Pin{}, false
	}
	return l.Pins[at], true
}

func (l Lock) text() (string, error) {
	l.Version = formatVersion
	l.Pins = slices.SortedFunc(slices.Values(l.Pins), func(a, b Pin) int { return strings.Compare(a.Name, b.Name) })
	encoded, err := toml.Marshal(l)
	return lockHeader + string(encoded), err
}
