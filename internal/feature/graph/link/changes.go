package link

import (
	"slices"

	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
)

// A Status says how a symbol differs from its earlier self.
type Status string

// The ways in which a symbol can differ.
const (
	Added    Status = "added"
	Modified Status = "modified"
	Removed  Status = "removed"
)

// A Change is a symbol that differs. A file stands for its lines outside any
// definition. A removed symbol is not part of the graph, and has no edges.
type Change struct {
	*Symbol
	Status Status
}

// Changes compares the graph with earlier files, whose units are given by hash.
// Where an earlier unit is missing, the whole file counts as modified.
func (g *Graph) Changes(earlier map[string]store.Entry, unit func(hash string) *parse.Unit) []Change {
	var changes []Change
	for _, file := range g.Files {
		entry, existed := earlier[file.Path]
		if !existed {
			changes = append(changes, all(file, Added)...)
		} else if entry.Hash != file.Hash {
			changes = append(changes, compare(unit(entry.Hash), file)...)
		}
	}
	var gone []string
	for name := range earlier {
		if _, exists := g.listed[name]; !exists {
			gone = append(gone, name)
		}
	}
	slices.Sort(gone)
	for _, name := range gone {
		old := unit(earlier[name].Hash)
		if old == nil {
			old = &parse.Unit{Defs: []parse.Def{{Kind: parse.File, Place: parse.Place{Line: 1}, End: 1}}}
		}
		changes = append(changes, all(NewFile(name, old), Removed)...)
	}
	return changes
}

func all(file *File, status Status) []Change {
	changes := make([]Change, len(file.Symbols))
	for i, symbol := range file.Symbols {
		changes[i] = Change{symbol, status}
	}
	return changes
}

func compare(old *parse.Unit, file *File) []Change {
	if old == nil {
		return all(file, Modified)
	}
	before := NewFile(file.Path, old).Symbols
	unmatched := map[string][]*Symbol{}
	for _, symbol := range before {
		unmatched[symbol.Qualified] = append(unmatched[symbol.Qualified], symbol)
	}
	// Overloads share a name, so those that are unchanged pair off first.
	var differing []*Symbol
	for _, symbol := range file.Symbols {
		namesakes := unmatched[symbol.Qualified]
		if at := slices.IndexFunc(namesakes, func(s *Symbol) bool { return s.Digest == symbol.Digest }); at >= 0 {
			unmatched[symbol.Qualified] = slices.Delete(namesakes, at, at+1)
		} else {
			differing = append(differing, symbol)
		}
	}
	var changes []Change
	for _, symbol := range differing {
		status := Added
		if namesakes := unmatched[symbol.Qualified]; len(namesakes) > 0 {
			status, unmatched[symbol.Qualified] = Modified, namesakes[1:]
		}
		changes = append(changes, Change{symbol, status})
	}
	for _, symbol := range before {
		if slices.Contains(unmatched[symbol.Qualified], symbol) {
			changes = append(changes, Change{symbol, Removed})
		}
	}
	return changes
}

// Mentions returns the unresolved calls of each name. For a removed
// symbol, which no edge can reach, they are the callers it may have left behind.
func (g *Graph) Mentions(names map[string]bool) map[string][]*Call {
	mentions := map[string][]*Call{}
	for _, file := range g.Files {
		for _, call := range file.Unit.Calls {
			if _, name := call.Callee.Last(); names[name] {
				from := file.Symbols[call.In]
				resolved := slices.ContainsFunc(from.Calls,
					func(c *Call) bool { return !c.Ambiguous && c.To[0].Name == name })
				if !resolved {
					mentions[name] = append(mentions[name], &Call{From: from, Line: call.Line, Ambiguous: true})
				}
			}
		}
	}
	return mentions
}
