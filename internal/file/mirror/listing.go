package mirror

import (
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

type kind uint8

const (
	absent kind = iota
	regular
	directory
	symlink
)

// An entry is all that is compared of a file. The zero entry is no file.
type entry struct {
	Kind       kind
	Executable bool
	Size       int64
	// Hash is that of the content, or of a link's target.
	Hash hash
}

type hash = [sha256.Size]byte

// A listing holds entries by their paths in a folder, which is itself ".".
// In a listing of changes, a zero entry is a deletion.
type listing map[string]entry

func (l listing) set(name string, e entry) {
	if e.Kind == absent {
		delete(l, name)
	} else {
		l[name] = e
	}
}

// names puts each folder before what it holds.
func (l listing) names() []string { return slices.Sorted(maps.Keys(l)) }

// since returns the changes that lead from earlier to l.
func (l listing) since(earlier listing) listing {
	changes := listing{}
	for name, e := range l {
		if earlier[name] != e {
			changes[name] = e
		}
	}
	for name := range earlier {
		if l[name].Kind == absent {
			changes[name] = entry{}
		}
	}
	return changes
}

// digest lets two sides see that they hold the same listing without sending it.
func (l listing) digest() hash {
	sum := sha256.New()
	for _, name := range l.names() {
		e := l[name]
		line := append([]byte(name), 0, byte(e.Kind), 0)
		if e.Executable {
			line[len(line)-1] = 1
		}
		line = binary.AppendVarint(line, e.Size)
		sum.Write(append(line, e.Hash[:]...))
	}
	return hash(sum.Sum(nil))
}

// validName reports whether a path stays inside its folder, and outside what is omitted. It need not be UTF-8.
func validName(name string, omit []string) bool {
	if name == "." {
		return true
	}
	parts := strings.Split(name, "/")
	if slices.ContainsFunc(omit, func(top string) bool { return strings.EqualFold(top, parts[0]) }) {
		return false
	}
	return !slices.ContainsFunc(parts, func(part string) bool {
		return part == "" || part == "." || part == ".." || strings.ContainsRune(part, 0)
	})
}
