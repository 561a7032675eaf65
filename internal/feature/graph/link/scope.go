package link

import "github.com/git-omh/git-omh/internal/feature/graph/parse"

// A scope is a name in a family's tree of names: a folder, module, namespace,
// type or function. Definitions that share a qualified name share a scope,
// which is how overloads, partial classes and reopened namespaces meet.
type scope struct {
	parent *scope
	// children holds folders and files under "/" and their name, apart from definitions.
	children map[string]*scope
	symbols  []*Symbol
	vars     map[string][]*binding
	bases    []*binding
	// files holds those whose top level this is.
	files []*fileScope
	// presumed is set when a method names this scope as its type.
	presumed bool
}

// standsIn reports whether the scope only holds methods for a type that is defined elsewhere.
func (s *scope) standsIn() bool { return s.presumed && len(s.symbols) == 0 }

func (s *scope) child(name string) *scope {
	if s.children[name] == nil {
		if s.children == nil {
			s.children = map[string]*scope{}
		}
		s.children[name] = &scope{parent: s}
	}
	return s.children[name]
}

func (s *scope) kind() parse.Kind {
	if len(s.symbols) == 0 {
		return parse.Module
	}
	return s.symbols[0].Kind
}

func (s *scope) isType() bool { return s.kind() == parse.Type || s.kind() == parse.Interface }

// A fileScope is what only one file sees.
type fileScope struct {
	*File
	top       *scope
	imports   []*binding
	named     map[string]*binding
	wildcards []*binding
	locals    map[string][]*binding
	// searching keeps modules that import all of one another from looping.
	searching bool
}

// A site is where an expression is evaluated.
type site struct {
	file *fileScope
	parse.Place
}

// A binding is a variable, supertype or import, evaluated when first needed.
type binding struct {
	site
	chain    parse.Chain
	local    *parse.Var
	imported *parse.Import

	started, finished bool
	value             value
}

// A value is what an expression is known to be. The zero value is unknown.
type value struct {
	scope *scope
	// instance is set for a value of the type, as opposed to the type itself.
	instance bool
	// depth counts the collections around the instance.
	depth uint8
	// outside is set for what is known not to be defined in the project.
	outside bool
}

func (v value) known() bool { return v.scope != nil || v.outside || v.depth > 0 }

// inside reports whether the value has members that the project defines.
func (v value) inside() bool { return v.scope != nil && v.depth == 0 }

// pending reports whether the binding is being evaluated, in which case it can't be its own value.
func (b *binding) pending() bool { return b.started && !b.finished }
