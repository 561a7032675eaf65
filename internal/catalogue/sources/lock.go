package sources

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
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

	label string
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

// sharedKinds are those that a source can supply. Hooks and servers come only in a plugin,
// whose programs a launch discloses.
func sharedKinds() []compose.Kind {
	return []compose.Kind{compose.Rules, compose.Skills, compose.Commands, compose.Subagents, compose.Plugins}
}

// ReadLock returns the repository's lock, which is empty if there is none.
func ReadLock(repo compose.RepoFiles) (Lock, error) {
	text, err := repo.Read(LockFile)
	if errors.Is(err, fs.ErrNotExist) {
		return Lock{}, nil
	} else if err != nil {
		return Lock{}, err
	}
	return parseLock(text, LockFile)
}

// PersonalLock is the catalogue's own lock. It also says which personal sources there are.
func PersonalLock(h home.Home) textfile.File { return catalogue.File(h, path.Base(LockFile)) }

// ReadPersonalLock is ReadLock for the catalogue's own.
func ReadPersonalLock(h home.Home) (Lock, error) {
	file := PersonalLock(h)
	text, err := textfile.Read(file.Path, file.Label)
	if errors.Is(err, fs.ErrNotExist) {
		return Lock{}, nil
	} else if err != nil {
		return Lock{}, err
	}
	lock, err := parseLock(text, file.Label)
	for _, source := range lock.Sources() {
		if err := source.check(); err != nil {
			return Lock{}, err.At(file.Label, 0)
		}
	}
	return lock, err
}

// Sources lists those that are pinned.
func (l Lock) Sources() []Source {
	pinned := make([]Source, len(l.Pins))
	for i, pin := range l.Pins {
		pinned[i] = pin.Source
	}
	return pinned
}

// parseLock checks all that is later used as a path or given to git, since the file comes with the clone.
func parseLock(text, label string) (Lock, error) {
	lock := Lock{label: label}
	if err := textfile.CheckDepth(text, label, "#"); err != nil {
		return lock, err
	}
	err := toml.Unmarshal([]byte(text), &lock)
	if lock.Version > formatVersion {
		return Lock{}, notice.Errorf("this omh reads locks of version %d", formatVersion).At(label, 0).
			Hinting("upgrade git omh")
	} else if err != nil {
		return Lock{}, textfile.TOMLError(err, label).Hinting(relock)
	}
	for _, pin := range lock.Pins {
		if !gitops.IsObjectID(pin.Commit) {
			return Lock{}, notice.Errorf("%q is not a commit", pin.Commit).At(label, 0).Hinting(relock)
		}
		for _, entry := range pin.Entries {
			if err := compose.CheckOwnName(entry.Kind, entry.Name); err != nil {
				return Lock{}, err.At(label, 0).Hinting(relock)
			}
			if !slices.Contains(sharedKinds(), entry.Kind) {
				return Lock{}, notice.Errorf("a source can't supply %s", entry.Kind).At(label, 0).Hinting(relock)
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
