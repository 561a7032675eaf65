package parse

import (
	"fmt"
	"slices"
	"sort"
)

// bind adds the variables that a match declares.
func (a *assembler) bind(m match) {
	if a.namesDefinition(m) {
		return
	}
	v := Var{Place: a.place(m), From: m.line}
	var start int32
	if m.is != "field" {
		start, v.End = a.scopeOf(m)
	} else if !a.inType(v.In) {
		return // it belongs to a type that has no name
	}
	if m.is == "var" && m.value != "" && start < m.line {
		// In x := x.next(), the second x is still the outer one.
		v.From = min(m.end+1, v.End)
	}
	if m.is == "param" && v.End == 0 {
		return // it belongs to a prototype or to a function type
	}
	names := namesIn(m.name)
	for i, name := range names {
		if name != "_" && name != "" {
			v.Name, v.Value = name, valueOf(m, i, len(names))
			a.Vars = append(a.Vars, v)
		}
	}
}

// namesIn returns the names that a list starts with.
func namesIn(text string) []string {
	s := scanner{text}
	names := []string{s.name()}
	for s.take(",") {
		names = append(names, s.name())
	}
	return names
}

// namesDefinition reports whether the match is the declaration of const f = () => {}.
func (a *assembler) namesDefinition(m match) bool {
	for in := a.defAt[m.line]; m.value != "" && in > 0 && a.Defs[in].Line == m.line; in = a.Defs[in].In {
		if a.Defs[in].Name == m.name {
			return true
		}
	}
	return false
}

// valueOf returns what the i-th of a match's n variables holds.
func valueOf(m match, i, n int) Chain {
	if declared := typeOf(m.typ); declared != Unknown || m.value == "" {
		return declared
	}
	switch {
	case m.is == "element" && (m.owner == "key" && i == 1 || m.owner == "" && n == 1):
		return expression(m.value).Then(Index)
	case m.is == "element":
		return Unknown
	case n == 1:
		return expression(m.value)
	}
	if values := split(m.value); len(values) == n {
		return expression(values[i])
	}
	value := expression(m.value)
	if called, step := value.Last(); step == Invoke {
		return called.Then(fmt.Sprintf("(%d)", i))
	}
	if i == 0 {
		return value // as in v, ok := m[key]
	}
	return Unknown
}

// scopeOf returns the lines of the innermost block or function around a
// variable, or zeros when it is a member of a type or module.
func (a *assembler) scopeOf(m match) (start, end int32) {
	def := a.Defs[a.defAt[m.line]]
	before := sort.Search(len(a.blocks), func(i int) bool { return a.blocks[i].line > m.line })
	for _, block := range slices.Backward(a.blocks[:before]) {
		if block.line < def.Line {
			break
		}
		inValue := m.is == "var" && block.line == m.line && block.end == m.end
		if block.end >= m.end && !inValue {
			return block.line, block.end
		}
	}
	if def.Kind.Callable() {
		return def.Line, def.End
	}
	return 0, 0
}

func (a *assembler) inType(def int32) bool {
	for a.Defs[def].Kind.Callable() {
		def = a.Defs[def].In
	}
	return def > 0
}
