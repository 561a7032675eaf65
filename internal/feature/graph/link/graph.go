// Package link joins the units of a project's files into a graph, by resolving
// each import and call through scopes, imports and declared types.
package link

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
)

// A Graph doesn't change once it is built, so goroutines can share it.
type Graph struct {
	// Files is sorted by path.
	Files []*File
	// Symbols holds every definition but the files themselves, by path and line.
	Symbols []*Symbol
	// Unindexed counts the source files that are left out, by language.
	Unindexed map[string]int

	whole  *Overview
	listed map[string]store.Entry
	// folded holds the qualified names of Symbols in lower case.
	folded []string
	named  map[string][]*Symbol
	// callsTo holds the calls by the name of their targets.
	callsTo map[string][]*Call
}

// A File is a source file.
type File struct {
	Path     string
	Hash     string
	Language *lang.Language
	// Module is the file's folder.
	Module string
	// Test is set when the path follows a convention for tests.
	Test bool
	// Symbols starts with the file itself, which makes the calls outside any definition.
	Symbols []*Symbol
	// Imports holds one file of each module that this one imports from the project.
	Imports []*File
	Unit    *parse.Unit
}

// A Symbol is a definition.
type Symbol struct {
	*parse.Def
	File *File
	// Qualified is the name behind those of its types and namespaces, as in "Server.Serve".
	Qualified string
	// Index is the position in File.Symbols.
	Index int32
	// Calls holds one call for each callee.
	Calls []*Call
	// Callers counts the symbols outside tests that call this one for certain.
	Callers int

	scope *scope
}

// A Call is an edge. One that is certain has a single target.
type Call struct {
	From *Symbol
	// To holds the symbols that the call may reach. They share a name.
	To []*Symbol
	// Line is that of the first call site.
	Line      int32
	Ambiguous bool
}

// Build links the files of a snapshot, given their units by hash. A file that
// has no unit is counted as unindexed.
func Build(snapshot *store.Snapshot, units map[string]*parse.Unit) *Graph {
	g := &Graph{
		listed:    snapshot.Files,
		Unindexed: map[string]int{},
		named:     map[string][]*Symbol{},
		callsTo:   map[string][]*Call{},
	}
	maps.Copy(g.Unindexed, snapshot.Unindexed)
	for _, name := range slices.Sorted(maps.Keys(snapshot.Files)) {
		hash := snapshot.Files[name].Hash
		if units[hash] == nil {
			g.Unindexed[lang.Of(name).Name+", not parsed yet"]++
			continue
		}
		file := NewFile(name, units[hash])
		file.Hash = hash
		g.Files, g.Symbols = append(g.Files, file), append(g.Symbols, file.Symbols[1:]...)
	}
	for _, symbol := range g.Symbols {
		g.named[symbol.Name] = append(g.named[symbol.Name], symbol)
		g.folded = append(g.folded, strings.ToLower(symbol.Qualified))
	}
	newLinker(g, snapshot.Aliases).link()
	g.whole = g.Overview("")
	return g
}

// NewFile returns a file with its symbols and no edges.
func NewFile(name string, unit *parse.Unit) *File {
	file := &File{Path: name, Language: lang.Of(name), Module: path.Dir(name), Test: isTest(name), Unit: unit}
	symbols := make([]Symbol, len(unit.Defs))
	file.Symbols = make([]*Symbol, len(symbols))
	for i := range symbols {
		def := &unit.Defs[i]
		qualified := def.Name
		if def.Owner != "" {
			qualified = string(def.Owner) + "." + qualified
		}
		if i == 0 {
			qualified = name
		} else if def.In > 0 {
			qualified = symbols[def.In].Qualified + "." + qualified
		}
		symbols[i] = Symbol{Def: def, File: file, Qualified: qualified, Index: int32(i)}
		file.Symbols[i] = &symbols[i]
	}
	return file
}

func isTest(name string) bool {
	return slices.ContainsFunc([]string{
		"_test.",
		".test.",
		".spec.",
		"_spec.",
		"Test.",
		"Tests.",
		"/test_",
		"/test/",
		"/tests/",
		"/__tests__/",
		"/testdata/",
		"/spec/",
	}, func(mark string) bool { return strings.Contains("/"+name, mark) })
}

// File returns the file at a path, or nil.
func (g *Graph) File(name string) *File {
	at, found := slices.BinarySearchFunc(g.Files, name,
		func(f *File, name string) int { return strings.Compare(f.Path, name) })
	if !found {
		return nil
	}
	return g.Files[at]
}

// CallsTo returns the calls that reach a symbol or may reach it, by path and line.
func (g *Graph) CallsTo(symbol *Symbol) []*Call {
	var calls []*Call
	// Ambiguous calls share their lists, which can be long, so each is searched once.
	searched := map[**Symbol]bool{}
	for _, call := range g.callsTo[symbol.Name] {
		reaches, known := call.To[0] == symbol, len(call.To) == 1
		if !known {
			reaches, known = searched[&call.To[0]]
			if !known {
				reaches = slices.Contains(call.To, symbol)
				searched[&call.To[0]] = reaches
			}
		}
		if reaches {
			calls = append(calls, call)
		}
	}
	return calls
}
