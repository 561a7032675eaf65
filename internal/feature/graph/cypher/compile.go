package cypher

import (
	"cmp"
	"slices"

	"github.com/git-omh/git-omh/internal/notice"
)

// A path is a pattern with its variables numbered. steps[i] joins nodes[i] to nodes[i+1].
type path struct {
	nodes []int
	steps []step
	// clause numbers the MATCH. Within one, no edge is used twice.
	clause int
}

type step struct {
	types []string
	// forward allows edges that lead from the left node to the right one, and backward the others.
	forward, backward bool
	least, most       int
	// slot is that of the edge's variable, or -1.
	slot int
}

type variable struct {
	slot int
	kind Kind
}

// A compiler turns the grammar's tree into a Query.
type compiler struct {
	Query
	variables map[string]variable
	clauses   int
}

func compile(parsed *statement) (*Query, error) {
	c := &compiler{variables: map[string]variable{}}
	for _, clause := range parsed.Matches {
		c.clauses++
		for _, each := range clause.Patterns {
			compiled, conditions, err := c.path(each, true)
			if err != nil {
				return nil, err
			}
			c.paths, c.conditions = append(c.paths, compiled), append(c.conditions, conditions...)
		}
		if err := c.where(clause.Where); err != nil {
			return nil, err
		}
	}
	if err := c.project(parsed); err != nil {
		return nil, err
	}
	return &c.Query, nil
}

// where keeps the parts of an AND apart, so that each is tested as soon as its variables are bound.
func (c *compiler) where(condition *disjunction) error {
	if condition == nil {
		return nil
	}
	parts := []disjunction{*condition}
	if len(condition.Terms) == 1 {
		parts = nil
		for _, factor := range condition.Terms[0].Factors {
			parts = append(parts, disjunction{[]conjunction{{[]negation{factor}}}})
		}
	}
	for _, part := range parts {
		compiled, err := c.disjunction(part)
		if err = cmp.Or(err, compiled.mustBe(Truth, "WHERE")); err != nil {
			return err
		}
		c.conditions = append(c.conditions, compiled)
	}
	return nil
}

// path also returns the conditions that the pattern's labels and properties amount to.
// Only a pattern that declares can bring in a name.
func (c *compiler) path(p pattern, declares bool) (compiled path, conditions []expression, err error) {
	compiled.clause = c.clauses
	nodes := []nodePattern{p.First}
	for _, each := range p.Hops {
		next, err := c.step(each, declares)
		if err != nil {
			return compiled, nil, err
		}
		compiled.steps, nodes = append(compiled.steps, next), append(nodes, each.Node)
	}
	for _, node := range nodes {
		slot, err := c.bind(node.Name, Node, declares)
		if err != nil {
			return compiled, nil, err
		}
		own, err := describes(node, slotValue(variable{slot, Node}))
		if err != nil {
			return compiled, nil, err
		}
		compiled.nodes, conditions = append(compiled.nodes, slot), append(conditions, own...)
	}
	return compiled, conditions, nil
}

func describes(node nodePattern, subject expression) ([]expression, error) {
	var conditions []expression
	if node.Labels != nil {
		labelled, err := hasLabel(subject, node.Labels)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, labelled)
	}
	for _, wanted := range node.Properties {
		actual, err := propertyValue(subject, wanted.Name)
		if err != nil {
			return nil, err
		}
		equal, err := operate("=", actual, constant(wanted.Value))
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, equal)
	}
	return conditions, nil
}

func (c *compiler) bind(name string, kind Kind, declares bool) (slot int, err error) {
	known, found := c.variables[name]
	switch {
	case found && (kind == Edge || known.kind == Edge):
		return 0, notice.Errorf("%s already names %s", name, known.kind).Hinting("give each edge a name of its own")
	case found:
		return known.slot, nil
	case name != "" && !declares:
		return 0, notice.Errorf("a condition can't bring in the name %s", name).Hinting("leave it out, or MATCH it")
	case name != "":
		c.variables[name] = variable{c.slots, kind}
	}
	c.slots++
	return c.slots - 1, nil
}

func (c *compiler) step(h hop, declares bool) (s step, err error) {
	edge := h.Edge
	s = step{forward: h.Right || !h.Left, backward: h.Left || !h.Right, least: 1, most: 1, slot: -1}
	if s.types, err = edgeTypes(edge.Types); err != nil {
		return s, err
	}
	if !edge.Varies {
		if edge.Name != "" {
			s.slot, err = c.bind(edge.Name, Edge, declares)
		}
		return s, err
	}
	most := edge.Most
	if !edge.Range {
		most = edge.Least
	}
	switch {
	case edge.Name != "":
		return s, refuse("a name for several edges", "leave it out, as in [:CALLS*1..3]")
	case most == nil:
		return s, refuse("a path with no upper bound", "write *1..3")
	}
	s.least, s.most = *cmp.Or(edge.Least, new(1)), *most
	if s.most > MaxHops || s.least > s.most {
		return s, notice.Errorf("a path's bounds are in order, and at most %d", MaxHops).Hinting("write *1..3")
	}
	return s, nil
}

// exists compiles a pattern that stands as a condition.
func (c *compiler) exists(t *test) (expression, error) {
	firstOwn := c.slots
	compiled, conditions, err := c.path(pattern(*t), false)
	if err != nil {
		return expression{}, err
	}
	compiled.clause = -firstOwn - 1 // it shares its edges with no MATCH
	outer := slices.DeleteFunc(slices.Clone(compiled.nodes), func(slot int) bool { return slot >= firstOwn })
	return expression{kind: Truth, slots: outer, value: func(m *matcher) Value {
		return truth(m.exists(t, compiled, conditions, outer))
	}}, nil
}
