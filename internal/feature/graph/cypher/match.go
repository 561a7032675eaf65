package cypher

import (
	"context"
	"slices"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
)

// A move binds one more part of a path: its first node, from candidates, or the node across a step.
type move struct {
	candidates []*link.Symbol
	step       *step
	clause     int
	from, to   int
	// closes says that the node is bound already, so the move only has to reach it.
	closes bool
	// conditions are those that have all of their variables once the move is made.
	conditions []expression
}

// A matcher finds the rows of one query by backtracking.
type matcher struct {
	ctx   context.Context
	edges edgeIndex
	row   []Value
	// used holds the edges of the row so far.
	used []usedEdge
	// tests holds the plan of each pattern that stands as a condition.
	tests map[*test][]move

	effort int
	// stopped is set once ctx has ended. What is found from then on means nothing.
	stopped bool
}

type usedEdge struct {
	clause int
	edge   Value
}

// working reports whether there is time left. It looks at the clock only now and then.
func (m *matcher) working() bool {
	m.effort++
	if m.effort%64 == 0 && m.ctx.Err() != nil {
		m.stopped = true
	}
	return !m.stopped
}

func (m *matcher) holds(conditions []expression) bool {
	return !slices.ContainsFunc(conditions, func(condition expression) bool { return condition.value(m).Number == 0 })
}

// plan orders the work. Each path starts at a node that is bound, or else at the one with the fewest
// candidates, and grows from there to the right and then to the left.
func (m *matcher) plan(paths []path, conditions []expression, bound []int) []move {
	var moves []move
	bound, waiting := slices.Clone(bound), slices.Clone(conditions)
	add := func(next move) {
		next.closes = slices.Contains(bound, next.to)
		bound = append(bound, next.to)
		if next.step != nil {
			bound = append(bound, next.step.slot)
		}
		waiting = slices.DeleteFunc(waiting, func(condition expression) bool {
			ready := within(condition.slots, bound)
			if ready {
				next.conditions = append(next.conditions, condition)
			}
			return ready
		})
		moves = append(moves, next)
	}
	for _, p := range paths {
		start := slices.IndexFunc(p.nodes, func(slot int) bool { return slices.Contains(bound, slot) })
		var candidates []*link.Symbol
		if start < 0 {
			start, candidates = m.narrowest(p, waiting)
		}
		add(move{to: p.nodes[start], candidates: candidates})
		for i := start; i < len(p.steps); i++ {
			add(move{step: &p.steps[i], clause: p.clause, from: p.nodes[i], to: p.nodes[i+1]})
		}
		for i := start; i > 0; i-- {
			reversed := p.steps[i-1]
			reversed.forward, reversed.backward = reversed.backward, reversed.forward
			add(move{step: &reversed, clause: p.clause, from: p.nodes[i], to: p.nodes[i-1]})
		}
	}
	return moves
}

func within(slots, bound []int) bool {
	return !slices.ContainsFunc(slots, func(slot int) bool { return !slices.Contains(bound, slot) })
}

// narrowest returns the place in a path of the node that the fewest symbols can be, and those symbols.
func (m *matcher) narrowest(p path, conditions []expression) (best int, fewest []*link.Symbol) {
	for i, slot := range p.nodes {
		own := slices.DeleteFunc(slices.Clone(conditions), func(e expression) bool { return !within(e.slots, []int{slot}) })
		if i > 0 && len(own) == 0 {
			continue
		}
		var candidates []*link.Symbol
		for _, file := range m.edges.graph.Files {
			for _, symbol := range file.Symbols {
				m.row[slot] = Value{Node: symbol}
				if m.working() && m.holds(own) {
					candidates = append(candidates, symbol)
				}
			}
		}
		if i == 0 || len(candidates) < len(fewest) {
			best, fewest = i, candidates
		}
	}
	return best, fewest
}

// search calls found with each row. It returns false as soon as found has, or the time is up.
func (m *matcher) search(moves []move, found func() bool) bool {
	if len(moves) == 0 {
		return found()
	}
	next := &moves[0]
	arrive := func(node *link.Symbol) bool {
		if next.closes && m.row[next.to].Node != node {
			return true
		}
		m.row[next.to] = Value{Node: node}
		return !m.holds(next.conditions) || m.search(moves[1:], found)
	}
	switch {
	case next.step != nil:
		return m.walk(next, m.row[next.from].Node, 0, arrive)
	case next.closes:
		return arrive(m.row[next.to].Node)
	}
	for _, node := range next.candidates {
		if !m.working() || !arrive(node) {
			return false
		}
	}
	return true
}

// walk goes on from a node that is so many hops along a step.
func (m *matcher) walk(next *move, node *link.Symbol, hops int, arrive func(*link.Symbol) bool) bool {
	s := next.step
	if !m.working() || hops >= s.least && !arrive(node) {
		return false
	}
	if hops == s.most {
		return true
	}
	cross := func(key edgeKey) bool {
		for _, edge := range m.edges.at(key) {
			// Where either direction will do, an edge from a node to itself is still one edge.
			twice := key.incoming && s.forward && edge.Node == edge.To
			if twice || slices.Contains(m.used, usedEdge{next.clause, edge}) {
				continue
			}
			other := edge.To
			if key.incoming {
				other = edge.Node
			}
			if s.slot >= 0 {
				m.row[s.slot] = edge
			}
			m.used = append(m.used, usedEdge{next.clause, edge})
			goesOn := m.walk(next, other, hops+1, arrive)
			m.used = m.used[:len(m.used)-1]
			if !goesOn {
				return false
			}
		}
		return true
	}
	for _, kind := range s.types {
		if s.forward && !cross(edgeKey{node, kind, false}) || s.backward && !cross(edgeKey{node, kind, true}) {
			return false
		}
	}
	return true
}

// exists reports whether a pattern has a match, given the variables that it shares with the row.
func (m *matcher) exists(t *test, p path, conditions []expression, bound []int) bool {
	if m.tests[t] == nil {
		m.tests[t] = m.plan([]path{p}, conditions, bound)
	}
	return !m.search(m.tests[t], func() bool { return false })
}
