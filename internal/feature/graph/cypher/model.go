package cypher

import (
	"cmp"
	"maps"
	gopath "path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Kind is the type of a value. Every expression has one before the query runs, and none is null.
type Kind string

// The kinds, worded for messages.
const (
	Text   Kind = "text"
	Number Kind = "a number"
	Truth  Kind = "true or false"
	Node   Kind = "a node"
	Edge   Kind = "an edge"
)

// A Value uses the fields that its kind calls for. Truth is a Number of 0 or 1.
// An edge has its type in Text, its line in Number, and leads from Node to To.
type Value struct {
	Text     string
	Number   int
	Node, To *link.Symbol
}

func truth(holds bool) Value {
	if holds {
		return Value{Number: 1}
	}
	return Value{}
}

// compare orders two values of one kind. Nodes are in the order of their files and lines.
func compare(a, b Value) int {
	return cmp.Or(compareNodes(a.Node, b.Node), compareNodes(a.To, b.To),
		strings.Compare(a.Text, b.Text), cmp.Compare(a.Number, b.Number))
}

func compareNodes(a, b *link.Symbol) int {
	if a == b {
		return 0
	}
	return cmp.Or(strings.Compare(a.File.Path, b.File.Path), cmp.Compare(a.Index, b.Index))
}

// The types of edge.
const (
	calls    = "CALLS"
	mayCall  = "MAY_CALL"
	contains = "CONTAINS"
	imports  = "IMPORTS"
)

func edgeTypes(spelt []string) ([]string, error) {
	all := []string{calls, mayCall, contains, imports}
	if spelt == nil {
		return all, nil
	}
	var types []string
	for _, name := range spelt {
		if !slices.Contains(all, strings.ToUpper(name)) {
			return nil, notice.Errorf("there is no edge %s", name).Hinting("use %s", strings.Join(all, ", "))
		}
		types = append(types, strings.ToUpper(name))
	}
	return slices.Compact(slices.Sorted(slices.Values(types))), nil
}

func labelKinds(labels []string) ([]parse.Kind, error) {
	var kinds []parse.Kind
	for _, label := range labels {
		switch kind := parse.Kind(strings.ToLower(label)); kind {
		case "class", "struct", "enum":
			kinds = append(kinds, parse.Type)
		case parse.File, parse.Module, parse.Type, parse.Interface, parse.Function, parse.Method:
			kinds = append(kinds, kind)
		default:
			return nil, notice.Errorf("there is no label %s", label).
				Hinting("use File, Module, Type, Interface, Function or Method")
		}
	}
	return kinds, nil
}

type property struct {
	kind Kind
	of   func(Value) Value
}

func propertyOf(holder Kind, name string) (property, error) {
	text := func(get func(*link.Symbol) string) property {
		return property{Text, func(v Value) Value { return Value{Text: get(v.Node)} }}
	}
	number := func(get func(*link.Symbol) int32) property {
		return property{Number, func(v Value) Value { return Value{Number: int(get(v.Node))} }}
	}
	known := map[string]property{
		"name":      text(nameOf),
		"qualified": text(func(s *link.Symbol) string { return s.Qualified }),
		"kind":      text(func(s *link.Symbol) string { return string(s.Kind) }),
		"path":      text(func(s *link.Symbol) string { return s.File.Path }),
		"folder":    text(func(s *link.Symbol) string { return s.File.Module }),
		"language":  text(func(s *link.Symbol) string { return s.File.Language.Name }),
		"line":      number(func(s *link.Symbol) int32 { return s.Line }),
		"lines":     number(func(s *link.Symbol) int32 { return s.End - s.Line + 1 }),
		"test":      {Truth, func(v Value) Value { return truth(v.Node.File.Test) }},
	}
	if holder == Edge {
		known = map[string]property{"line": {Number, func(v Value) Value { return Value{Number: v.Number} }}}
	}
	found, ok := known[name]
	if !ok {
		return found, notice.Errorf("%s has no property %s", holder, name).
			Hinting("it has %s", strings.Join(slices.Sorted(maps.Keys(known)), ", "))
	}
	return found, nil
}

func nameOf(s *link.Symbol) string {
	if s.Kind == parse.File {
		return gopath.Base(s.File.Path)
	}
	return s.Name
}
