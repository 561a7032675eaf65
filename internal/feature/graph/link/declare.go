package link

import (
	"path"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/feature/graph/store"
)

// A linker holds what is needed only while a graph is built.
type linker struct {
	graph   *Graph
	aliases []store.Alias
	roots   map[lang.Family]*scope
	files   map[*File]*fileScope
	// byBase finds the files that an #include or a require may mean.
	byBase     map[string][]*File
	methods    map[methodKey][]*Symbol
	extensions map[methodKey][]*Symbol
	overriders map[*scope][]*Symbol
	// effort is what the current call site may still spend, which ends cycles.
	effort int
}

func newLinker(g *Graph, aliases []store.Alias) *linker {
	return &linker{
		graph: g, aliases: aliases, roots: map[lang.Family]*scope{}, files: map[*File]*fileScope{},
		byBase: map[string][]*File{}, methods: map[methodKey][]*Symbol{}, overriders: map[*scope][]*Symbol{},
		extensions: map[methodKey][]*Symbol{},
	}
}

func (l *linker) link() {
	for _, pass := range []func(*File){l.declare, l.bindImports, l.inherit, l.connect} {
		for _, file := range l.graph.Files {
			pass(file)
		}
	}
	// Scopes are of no more use, and would keep every binding in memory.
	for _, file := range l.graph.Files {
		for _, symbol := range file.Symbols {
			symbol.scope = nil
		}
	}
}

// declare enters a file's names in the tree.
func (l *linker) declare(file *File) {
	f := &fileScope{File: file, top: l.topOf(file), named: map[string]*binding{}, locals: map[string][]*binding{}}
	f.top.files = append(f.top.files, f)
	l.files[file] = f
	l.byBase[path.Base(file.Path)] = append(l.byBase[path.Base(file.Path)], file)

	file.Symbols[0].scope = f.top
	for _, symbol := range file.Symbols[1:] {
		parent := file.Symbols[symbol.In].scope
		if symbol.Owner != "" {
			parent = descend(parent, string(symbol.Owner))
			parent.presumed = parent.presumed || symbol.Kind.Callable()
		}
		symbol.enter(parent)
	}
	variables := make([]binding, len(file.Unit.Vars))
	for i := range variables {
		v := &file.Unit.Vars[i]
		variables[i] = binding{site: site{f, v.Place}, chain: v.Value, local: v}
		if v.End > 0 {
			f.locals[v.Name] = append(f.locals[v.Name], &variables[i])
			continue
		}
		holder := file.Symbols[v.In]
		for holder.Kind.Callable() {
			holder = file.Symbols[holder.In]
		}
		if holder.scope.vars == nil {
			holder.scope.vars = map[string][]*binding{}
		}
		holder.scope.vars[v.Name] = append(holder.scope.vars[v.Name], &variables[i])
	}
}

func (s *Symbol) enter(parent *scope) {
	s.scope = parent.child(s.Name)
	s.scope.symbols = append(s.scope.symbols, s)
}

func descend(from *scope, dotted string) *scope {
	for name := range strings.SplitSeq(dotted, ".") {
		if name != "" {
			from = from.child(name)
		}
	}
	return from
}

// bindImports waits until all files are declared, since a Go package names itself.
func (l *linker) bindImports(file *File) {
	f := l.files[file]
	for i := range file.Unit.Imports {
		imported := &file.Unit.Imports[i]
		b := &binding{site: site{f, imported.Place}, chain: imported.Path, imported: imported}
		f.imports = append(f.imports, b)
		if imported.All {
			f.wildcards = append(f.wildcards, b)
		} else if name := l.localName(f, imported); name != "_" && f.named[name] == nil {
			f.named[name] = b
		}
	}
}

// inherit attaches supertypes, and the methods that are written in another
// scope than their type, as Rust and C++ allow.
func (l *linker) inherit(file *File) {
	f := l.files[file]
	for _, symbol := range file.Symbols[1:] {
		if symbol.scope.parent.standsIn() {
			if owner := l.ownerAt(site{f, symbol.Place}, symbol.Owner); owner != nil {
				symbol.enter(owner)
			}
		}
	}
	for _, base := range file.Unit.Bases {
		subtype := file.Symbols[base.In].scope
		at := site{f, parse.Place{Line: base.Line, In: file.Symbols[base.In].In}}
		if base.Owner != "" {
			at.In = base.In
			subtype = l.ownerAt(at, base.Owner)
		}
		if subtype != nil && len(subtype.symbols) > 0 && !subtype.kind().Callable() {
			subtype.bases = append(subtype.bases, &binding{site: at, chain: base.Type})
		}
	}
}

func (l *linker) ownerAt(at site, name parse.Chain) *scope {
	l.effort = maxEffort
	return l.evaluate(at, name).scope
}
