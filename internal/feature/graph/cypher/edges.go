package cypher

import (
	"slices"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
)

// An edgeIndex finds a node's edges as a query comes to need them. Ambiguous calls
// share long lists of targets, so spelling them all out could take more than the query.
type edgeIndex struct {
	graph *link.Graph
	found map[edgeKey][]Value
	// callsNamed holds the calls by the name of their targets. It is nil until it is needed.
	callsNamed map[string][]*link.Call
	// structured says that found has all of the CONTAINS and IMPORTS edges.
	structured bool
}

type edgeKey struct {
	node     *link.Symbol
	kind     string
	incoming bool
}

// at returns a node's edges of one type. Two nodes have at most one of each type in each direction.
func (x *edgeIndex) at(key edgeKey) []Value {
	if key.kind == contains || key.kind == imports {
		x.addStructure()
		return x.found[key]
	}
	edges, known := x.found[key]
	if !known {
		edges = x.callsAt(key)
		x.found[key] = edges
	}
	return edges
}

func (x *edgeIndex) callsAt(key edgeKey) []Value {
	var edges []Value
	seen := map[[2]*link.Symbol]bool{}
	add := func(call *link.Call, to *link.Symbol) {
		if ends := [2]*link.Symbol{call.From, to}; !seen[ends] {
			seen[ends] = true
			edges = append(edges, Value{Text: key.kind, Number: int(call.Line), Node: call.From, To: to})
		}
	}
	wanted := key.kind == mayCall
	if key.incoming {
		for _, call := range x.callsTo(key.node.Name) {
			if call.Ambiguous == wanted && slices.Contains(call.To, key.node) {
				add(call, key.node)
			}
		}
		return edges
	}
	for _, call := range key.node.Calls {
		for i := 0; call.Ambiguous == wanted && i < len(call.To); i++ {
			add(call, call.To[i])
		}
	}
	return edges
}

func (x *edgeIndex) callsTo(name string) []*link.Call {
	if x.callsNamed == nil {
		x.callsNamed = map[string][]*link.Call{}
		for _, file := range x.graph.Files {
			for _, symbol := range file.Symbols {
				for _, call := range symbol.Calls {
					x.callsNamed[call.To[0].Name] = append(x.callsNamed[call.To[0].Name], call)
				}
			}
		}
	}
	return x.callsNamed[name]
}

func (x *edgeIndex) addStructure() {
	if x.structured {
		return
	}
	x.structured = true
	add := func(edge Value) {
		for _, key := range []edgeKey{{edge.Node, edge.Text, false}, {edge.To, edge.Text, true}} {
			x.found[key] = append(x.found[key], edge)
		}
	}
	type typeKey struct{ folder, name string }
	types := map[typeKey]*link.Symbol{}
	for _, symbol := range x.graph.Symbols {
		if symbol.Kind == parse.Type || symbol.Kind == parse.Interface {
			types[typeKey{symbol.File.Module, symbol.Name}] = symbol
		}
	}
	for _, file := range x.graph.Files {
		for _, imported := range file.Imports {
			add(Value{Text: imports, Node: file.Symbols[0], To: imported.Symbols[0]})
		}
		for _, symbol := range file.Symbols[1:] {
			around := file.Symbols[symbol.In]
			add(Value{Text: contains, Number: int(symbol.Line), Node: around, To: symbol})
			// A method that is written apart from its type, as in Go, is in both its file and its type.
			_, name := symbol.Owner.Last()
			if owner := types[typeKey{file.Module, name}]; owner != nil && owner != around && owner != symbol {
				add(Value{Text: contains, Number: int(symbol.Line), Node: owner, To: symbol})
			}
		}
	}
}
