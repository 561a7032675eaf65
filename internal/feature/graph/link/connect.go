package link

import (
	"slices"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
)

// connect adds a file's edges.
func (l *linker) connect(file *File) {
	f := l.files[file]
	for _, imported := range f.imports {
		l.effort = maxEffort
		target := l.importedFile(imported)
		if target != nil && target != file && !slices.Contains(file.Imports, target) {
			file.Imports = append(file.Imports, target)
		}
	}
	for _, call := range file.Unit.Calls {
		l.effort = maxEffort
		l.call(site{f, call.Place}, call.Callee)
	}
}

func (l *linker) importedFile(b *binding) *File {
	var s *scope
	switch module := b.imported.Module; {
	case module != "" && b.file.Language.Family.Global():
		return l.included(b.file.File, module)
	case module != "":
		s = l.locate(b.file.File, module)
		if member := l.valueOf(b).scope; member != nil && len(member.files) > 0 {
			s = member
		}
	default:
		s = l.valueOf(b).scope
	}
	switch {
	case s != nil && len(s.symbols) > 0:
		return s.symbols[0].File
	case s != nil && len(s.files) > 0:
		return s.files[0].File
	}
	return nil
}

func (l *linker) call(at site, callee parse.Chain) {
	family := at.file.Language.Family
	if family == lang.Shell {
		l.callInShell(at, string(callee))
		return
	}
	receiver, name := callee.Last()
	var v value
	if receiver == "" || name == parse.Index {
		v = l.evaluate(at, callee)
	} else if holder := l.evaluate(at, receiver); !holder.known() || holder.inside() && holder.scope.kind().Callable() {
		l.edge(at, l.methodsNamed(family, name), true)
	} else if v = l.follow(at, holder, name); v.outside && (family == lang.Java || family == lang.Swift) {
		l.edge(at, l.extensionsNamed(family, name), true)
	}
	v = l.callable(v)
	if !v.inside() || v.instance {
		return
	}

	switch s := v.scope; {
	case s.kind().Callable():
		l.certainIfOne(at, s.symbols)
		name := s.symbols[0].Name
		if receiver != "super" && receiver != "base" && s.parent.isType() {
			l.edge(at, l.overriding(s, family, name), true)
		}
	// In Go, calling a type converts to it. In Ruby, only new makes an instance.
	case s.isType() && family != lang.Go && (family != lang.Ruby || name == "new"):
		declarations := s.symbols
		if family == lang.CSharp || family == lang.Ruby {
			declarations = declarations[:1] // the parts of a partial or reopened class are one class
		}
		l.certainIfOne(at, declarations)
		for _, constructor := range []string{"__init__", "constructor", "initialize", "__construct", "init", s.symbols[0].Name} {
			ordinary := constructor == "init" && family != lang.Swift
			if c := s.children[constructor]; c != nil && c.kind().Callable() && !ordinary {
				l.certainIfOne(at, c.symbols)
			}
		}
	}
}

// certainIfOne adds an edge to the definitions of one name: overloads, or
// variants for several platforms. A file's own definition hides the others.
func (l *linker) certainIfOne(at site, targets []*Symbol) {
	if len(targets) > 1 {
		own := slices.DeleteFunc(slices.Clone(targets), func(s *Symbol) bool { return s.File != at.file.File })
		if len(own) == 1 {
			targets = own
		}
	}
	l.edge(at, targets, len(targets) > 1)
}

func (l *linker) edge(at site, targets []*Symbol, ambiguous bool) {
	from := at.file.Symbols[at.In]
	if len(targets) == 0 || slices.ContainsFunc(from.Calls, func(c *Call) bool {
		return c.To[0] == targets[0] && len(c.To) == len(targets) && c.Ambiguous == ambiguous
	}) {
		return
	}
	call := &Call{From: from, To: targets, Line: at.Line, Ambiguous: ambiguous}
	from.Calls = append(from.Calls, call)
	l.graph.callsTo[targets[0].Name] = append(l.graph.callsTo[targets[0].Name], call)
	if !ambiguous && !from.File.Test {
		targets[0].Callers++
	}
}

type methodKey struct {
	family lang.Family
	name   string
}

// methodsNamed returns all that a call on a value of unknown type may reach.
func (l *linker) methodsNamed(family lang.Family, name string) []*Symbol {
	key := methodKey{family, name}
	methods, known := l.methods[key]
	if !known {
		for _, symbol := range l.graph.named[name] {
			inModule := symbol.File.Symbols[symbol.In].Kind == parse.Module && family.Dynamic()
			if (symbol.Kind == parse.Method || inModule) && symbol.File.Language.Family == family {
				methods = append(methods, symbol)
			}
		}
		l.methods[key] = methods
	}
	return methods
}

// extensionsNamed returns the methods that the project adds to other people's types, as Kotlin and Swift allow.
func (l *linker) extensionsNamed(family lang.Family, name string) []*Symbol {
	key := methodKey{family, name}
	extensions, known := l.extensions[key]
	if !known {
		extensions = slices.DeleteFunc(slices.Clone(l.methodsNamed(family, name)), func(method *Symbol) bool {
			return !method.scope.parent.standsIn()
		})
		l.extensions[key] = extensions
	}
	return extensions
}

// overriding returns the methods that may run in place of a method of a supertype or interface.
func (l *linker) overriding(method *scope, family lang.Family, name string) []*Symbol {
	overriders, known := l.overriders[method]
	if known || family == lang.Go && method.parent.kind() != parse.Interface {
		return overriders
	}
	for _, candidate := range l.methodsNamed(family, name) {
		l.effort = maxEffort
		if subtype := candidate.scope.parent; subtype != method.parent && subtype.kind() != parse.Interface {
			if family == lang.Go && l.satisfies(subtype, method.parent) ||
				family != lang.Go && l.extends(subtype, method.parent) {
				overriders = append(overriders, candidate)
			}
		}
	}
	l.overriders[method] = overriders
	return overriders
}

// satisfies compares the names of methods, and not their signatures.
func (l *linker) satisfies(subtype, required *scope) bool {
	for name := range required.children {
		if _, found := l.declaredIn(subtype, name); !found {
			return false
		}
	}
	return true
}

func (l *linker) extends(subtype, supertype *scope) bool {
	l.effort--
	return l.effort > 0 && slices.ContainsFunc(subtype.bases, func(b *binding) bool {
		base := l.valueOf(b).scope
		return base == supertype || base != nil && l.extends(base, supertype)
	})
}
