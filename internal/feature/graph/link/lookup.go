package link

import (
	"slices"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
)

// lookup resolves a bare name, from the innermost scope outwards.
func (l *linker) lookup(at site, name string) (value, bool) {
	f, family := at.file, at.file.Language.Family
	if v, found := l.keyword(at, name); found {
		return v, true
	}
	if v, found := l.local(at, name); found {
		return v, true
	}
	for s := f.Symbols[at.In].scope; s != nil; s = s.parent {
		if imported := f.named[name]; s == f.top && imported != nil && !imported.pending() {
			return l.valueOf(imported), true
		}
		if !s.isType() || family.ImplicitSelf() {
			if v, found := l.declaredIn(s, name); found {
				return v, true
			}
		}
		if s == f.top && !family.Global() {
			break
		}
	}
	// A method that was moved to its type has left its file's scopes behind.
	if imported := f.named[name]; imported != nil && !imported.pending() {
		return l.valueOf(imported), true
	}
	if v, found := l.declaredIn(f.top, name); found {
		return v, true
	}
	if family == lang.Rust {
		if module := f.top.children["/"+name]; module != nil {
			return value{scope: module}, true
		}
		if crate := l.locateAlias(f.File, name); crate != nil {
			return value{scope: crate}, true
		}
	}
	return l.throughWildcards(f, name, at)
}

func (l *linker) keyword(at site, name string) (value, bool) {
	family := at.file.Language.Family
	switch {
	case family == lang.Go:
	case name == parse.Root:
		return value{scope: l.roots[family]}, true
	case family == lang.Rust && name == "crate":
		return value{scope: crateOf(at.file)}, true
	case family == lang.Rust && name == "super":
		return value{scope: enclosingModule(at).parent}, true
	case name == "self" || name == "this" || name == "Self" || name == "cls":
		if s := enclosingType(at); s != nil {
			return value{scope: s, instance: name == "self" || name == "this"}, true
		}
		if family == lang.Rust {
			return value{scope: enclosingModule(at)}, true
		}
	case name == "super" || name == "base" && family == lang.CSharp:
		if s := enclosingType(at); s != nil && len(s.bases) > 0 {
			return l.valueOf(s.bases[0]), true
		}
		return value{outside: true}, true
	}
	return value{}, false
}

func enclosingType(at site) *scope {
	for s := at.file.Symbols[at.In].scope; s != nil && s != at.file.top; s = s.parent {
		if s.isType() || s.presumed || !s.kind().Callable() && at.file.Language.Family.Dynamic() {
			return s
		}
	}
	return nil
}

func enclosingModule(at site) *scope {
	symbol := at.file.Symbols[at.In]
	for symbol.Kind.Callable() || symbol.scope.isType() {
		symbol = at.file.Symbols[symbol.In]
	}
	return symbol.scope
}

// local finds the latest variable whose scope holds the site.
func (l *linker) local(at site, name string) (value, bool) {
	locals := at.file.locals[name]
	after, _ := slices.BinarySearchFunc(locals, at.Line+1,
		func(b *binding, line int32) int { return int(b.Line - line) })
	visible := func(b *binding) bool { return b.local.From <= at.Line && at.Line <= b.local.End && !b.pending() }
	for i, b := range slices.Backward(locals[:after]) {
		if !visible(b) {
			continue
		}
		if !at.file.Language.Family.Dynamic() {
			return l.valueOf(b), true
		}
		// Which assignment ran last is not known, so all must agree.
		first := i
		for first > 0 && locals[first-1].local.End == b.local.End {
			first--
		}
		return l.agreed(locals[first : i+1]), true
	}
	return value{}, false
}

// declaredIn finds a name among a scope's own definitions and variables, then its supertypes'.
func (l *linker) declaredIn(s *scope, name string) (value, bool) {
	l.effort--
	if l.effort < 0 {
		return value{}, true
	}
	// A constructor doesn't hide the type whose name it bears.
	if child := s.children[name]; child != nil && !child.standsIn() && !isConstructor(child) {
		return value{scope: child}, true
	}
	if variables := s.vars[name]; variables != nil {
		return l.agreed(variables), true
	}
	for _, base := range s.bases {
		if inherited := l.valueOf(base); inherited.inside() {
			if v, found := l.declaredIn(inherited.scope, name); found {
				return v, true
			}
		}
	}
	return value{}, false
}

func isConstructor(s *scope) bool {
	if !s.kind().Callable() || !s.parent.isType() {
		return false
	}
	symbol := s.symbols[0]
	return symbol.Name == s.parent.symbols[0].Name && symbol.File.Language.Family.Global()
}

// exported finds a member of a module or type, or a name that a module passes on from its imports.
func (l *linker) exported(s *scope, name string, at site) (value, bool) {
	if v, found := l.declaredIn(s, name); found {
		return v, true
	}
	family := at.file.Language.Family
	if family == lang.Go || family.Global() {
		return value{}, false
	}
	for _, f := range s.files {
		if imported := f.named[name]; imported != nil && !imported.pending() {
			return l.valueOf(imported), true
		}
	}
	if module := s.children["/"+name]; module != nil && family != lang.Script {
		return value{scope: module}, true
	}
	for _, f := range s.files {
		if v, found := l.throughWildcards(f, name, at); found {
			return v, true
		}
	}
	// What a CommonJS module assigns to module.exports has members too.
	if main := l.agreed(s.vars["default"]); main.inside() {
		return l.declaredIn(main.scope, name)
	}
	return value{}, false
}

func (l *linker) throughWildcards(f *fileScope, name string, at site) (value, bool) {
	if f.searching {
		return value{}, false
	}
	f.searching = true
	defer func() { f.searching = false }()
	for _, wildcard := range f.wildcards {
		if module := l.valueOf(wildcard); module.inside() {
			if v, found := l.exported(module.scope, name, at); found {
				return v, true
			}
		}
	}
	return value{}, false
}
