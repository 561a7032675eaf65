// Package parse turns source files into units, the facts that one file states
// by itself. ast-grep does the parsing.
package parse

// A Kind says what a definition is.
type Kind string

// The kinds of definition.
const (
	File      Kind = "file"
	Module    Kind = "module"
	Type      Kind = "type"
	Interface Kind = "interface"
	Function  Kind = "function"
	Method    Kind = "method"
)

// Callable reports whether the kind is a function or a method.
func (k Kind) Callable() bool { return k == Function || k == Method }

// A Unit depends on a file's language and content, and not on its path.
type Unit struct {
	Package string
	// Entry is set when the file runs as a program without having a main function.
	Entry bool
	// Defs starts with the file itself, and a parent comes before its children.
	Defs    []Def
	Bases   []Base
	Vars    []Var
	Imports []Import
	Calls   []Call
}

// A Place is a line, and the index of the innermost definition around it.
type Place struct{ Line, In int32 }

// A Def is a definition with its range of lines.
type Def struct {
	Place
	End  int32
	Kind Kind
	Name string
	// Owner is the type or namespace of a definition that is written apart from it.
	Owner Chain
	// Results holds a chain for each result, parted by commas.
	Results string
	// Digest covers the definition's own lines, without those of its children.
	Digest string
}

// A Base says that a type inherits from, implements or embeds another.
type Base struct {
	Place
	// Owner is the subtype, or "" for the definition around the place.
	Owner Chain
	Type  Chain
}

// A Var is a variable, parameter or field.
type Var struct {
	Place
	// End is the last line of a local variable's scope, and 0 for a member of a type or module.
	End int32
	// From is the first line on which a local variable hides others of its name.
	From  int32
	Name  string
	Value Chain
}

// An Import binds a name to a module or to one of its members.
type Import struct {
	Place
	// Name is the local name, or "" for the one that the module gives itself.
	Name string
	// Module is a path as the language spells it. When it is "", Path is set.
	Module string
	// Path leads from the module, or else from the importing scope, to what is imported.
	Path Chain
	// All brings every member into scope.
	All bool
}

// A Call is a call site.
type Call struct {
	Place
	Callee Chain
}
