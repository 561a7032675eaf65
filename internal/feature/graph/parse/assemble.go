package parse

import (
	"bytes"
	"cmp"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
)

// The limits on a definition. One that is past them is left to its parent.
const (
	maxNesting = 32
	maxName    = 200
)

// A match is one fact as ast-grep reports it. The rule files say what the fields hold.
type match struct {
	line, end                   int32
	is, name, owner, typ, value string
	// verbatim says that the name is one word, whatever it holds.
	verbatim bool
}

// An assembler nests a file's matches by their lines.
type assembler struct {
	Unit
	// defAt holds, for each line, the index of the innermost definition.
	defAt  []int32
	blocks []match
}

func assemble(content []byte, matches []match) *Unit {
	lines := int32(bytes.Count(bytes.TrimSuffix(content, []byte("\n")), []byte("\n")) + 1)
	for i := range matches {
		m := &matches[i]
		if m.is == "macro" {
			m.is, m.end = string(Function), max(m.line, m.end-1)
		}
		m.line, m.end = min(m.line, lines), min(m.end, lines)
	}
	slices.SortFunc(matches, func(a, b match) int {
		if order := cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(b.end, a.end)); order != 0 {
			return order
		}
		return cmp.Or(
			cmp.Compare(breadth(b.is), breadth(a.is)),
			cmp.Compare(a.name, b.name),
			cmp.Compare(a.owner, b.owner),
		)
	})
	matches = slices.Compact(matches)

	a := assembler{defAt: make([]int32, lines+1)}
	a.Defs = []Def{{Place: Place{Line: 1}, End: lines, Kind: File}}
	for _, m := range matches {
		if breadth(m.is) > 0 {
			a.define(m)
		} else if m.is == "block" {
			a.blocks = append(a.blocks, m)
		}
	}
	for _, m := range matches {
		a.add(m)
	}
	a.digest(content)
	return &a.Unit
}

// breadth orders definitions that share their lines, outermost first. It is 0 for other facts.
func breadth(is string) int {
	switch Kind(is) {
	case Module:
		return 3
	case Type, Interface:
		return 2
	case Function, Method:
		return 1
	}
	return 0
}

func (a *assembler) define(m match) {
	def := Def{Place: a.place(m), End: m.end, Kind: Kind(m.is), Name: m.name, Owner: typeName(m.owner)}
	for def.In > 0 && !encloses(a.Defs[def.In], def) {
		def.In = a.Defs[def.In].In
	}
	if !m.verbatim && qualified(m.name) {
		def.Owner, def.Name = expression(m.name).Last()
	}
	if def.Name == "" || len(def.Name) > maxName || a.depth(def.In) >= maxNesting {
		return
	}
	parent := a.Defs[def.In].Kind
	if def.Kind == Function && (parent == Type || parent == Interface || def.Owner != "") {
		def.Kind = Method
	}
	if m.typ != "" {
		def.Results = results(m.typ)
	}
	for line := def.Line; line <= def.End; line++ {
		a.defAt[line] = int32(len(a.Defs))
	}
	a.Defs = append(a.Defs, def)
}

// qualified reports whether a name carries its owner, as Shape<T>::area does. A
// quoted or computed name, or an operator, only looks that way.
func qualified(name string) bool {
	return strings.ContainsAny(name, ":.<") && inName(name[0]) && !strings.Contains(name, "operator")
}

func encloses(outer, inner Def) bool {
	if outer.Line == inner.Line && outer.End == inner.End {
		return breadth(string(outer.Kind)) > breadth(string(inner.Kind))
	}
	return outer.End >= inner.End
}

func (a *assembler) depth(def int32) (depth int) {
	for ; def > 0; def = a.Defs[def].In {
		depth++
	}
	return depth
}

func (a *assembler) place(m match) Place { return Place{Line: m.line, In: a.defAt[m.line]} }

func (a *assembler) add(m match) {
	switch m.is {
	case "package":
		a.Package = m.name
	case "entry":
		a.Entry = true
	case "var", "param", "field", "element":
		a.bind(m)
	case "base":
		for _, spelt := range split(m.name) {
			if name := typeName(spelt); name != "" {
				a.Bases = append(a.Bases, Base{Place: a.place(m), Owner: typeName(m.owner), Type: name})
			}
		}
	case "import":
		imported := Import{Place: a.place(m), Name: m.name, Module: strings.Trim(m.value, "\"'`<>"), All: m.typ == "*"}
		if !imported.All {
			imported.Path = Chain(m.typ)
		}
		a.Imports = append(a.Imports, imported)
	case "use":
		a.use(Import{Place: a.place(m), Name: m.name, All: m.typ == "*"}, m.value, maxNesting)
	case "call":
		called := callee(m.name)
		if m.owner != "" {
			called = expression(m.owner).Then(m.name)
		} else if m.verbatim || strings.HasSuffix(m.name, "?") || strings.HasSuffix(m.name, "!") {
			called = Chain(m.name)
		}
		if called != Unknown {
			a.Calls = append(a.Calls, Call{Place: a.place(m), Callee: called})
		}
	}
}

// use adds an import for each leaf of a tree such as a::{b, c as d, e::*}.
func (a *assembler) use(imported Import, tree string, depth int) {
	s := scanner{tree}
	for s.take("::") || s.take(".") || !s.done() {
		if s.take("{") && depth > 0 {
			for _, branch := range split(s.until('}')) {
				a.use(imported, branch, depth-1)
			}
			return
		}
		if s.keyword("as") {
			imported.Name = s.name()
			break
		}
		name := s.name()
		if name == "" {
			imported.All = s.take("*")
			break
		}
		if imported.Path == "" {
			imported.Path = Chain(name)
		} else if name != "self" {
			imported.Path = imported.Path.Then(name)
		}
	}
	if imported.Name == "" && !imported.All {
		_, imported.Name = imported.Path.Last()
	}
	a.Imports = append(a.Imports, imported)
}

// digest leaves out blank lines, so that adding a method doesn't change its class.
func (a *assembler) digest(content []byte) {
	sums, number := make([]uint64, len(a.Defs)), 0
	hash := fnv.New64a()
	for line := range bytes.Lines(content) {
		number++
		line = bytes.TrimRight(line, " \t\r\n")
		if len(line) > 0 {
			hash.Reset()
			hash.Write(line)
			def := a.defAt[number]
			sums[def] = sums[def]*31 + hash.Sum64()
		}
	}
	for i, sum := range sums {
		a.Defs[i].Digest = strconv.FormatUint(sum, 36)
	}
}
