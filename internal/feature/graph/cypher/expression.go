package cypher

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// An expression is compiled and typed. slots are the variables that it reads.
type expression struct {
	kind  Kind
	slots []int
	value func(*matcher) Value
	// fixed is set for a literal.
	fixed *Value
}

func (e expression) mustBe(kind Kind, user string) error {
	if e.kind == kind {
		return nil
	}
	return notice.Errorf("%s takes %s, and not %s", user, kind, e.kind).Hinting(example)
}

// derive returns an expression that is a function of e.
func (e expression) derive(kind Kind, of func(Value) Value) expression {
	return expression{kind: kind, slots: e.slots, value: func(m *matcher) Value { return of(e.value(m)) }}
}

func slotValue(v variable) expression {
	return expression{kind: v.kind, slots: []int{v.slot}, value: func(m *matcher) Value { return m.row[v.slot] }}
}

func constant(l literal) expression {
	kind, v := Truth, truth(strings.EqualFold(l.Truth, "true"))
	if l.Text != nil {
		kind, v = Text, Value{Text: unquote(*l.Text)}
	} else if l.Number != nil {
		kind, v = Number, Value{Number: *l.Number}
	}
	return expression{kind: kind, fixed: &v, value: func(*matcher) Value { return v }}
}

func propertyValue(holder expression, name string) (expression, error) {
	found, err := propertyOf(holder.kind, name)
	return holder.derive(found.kind, found.of), err
}

func hasLabel(node expression, labels []string) (expression, error) {
	kinds, err := labelKinds(labels)
	labelled := node.derive(Truth, func(v Value) Value { return truth(slices.Contains(kinds, v.Node.Kind)) })
	return labelled, cmp.Or(err, node.mustBe(Node, "a label"))
}

// join compiles an AND or an OR. The first part that is settling settles it.
func join[Part any](word string, settling int, parts []Part, compile func(Part) (expression, error)) (expression, error) {
	if len(parts) == 1 {
		return compile(parts[0])
	}
	joined := expression{kind: Truth}
	var compiled []expression
	for _, part := range parts {
		next, err := compile(part)
		if err = cmp.Or(err, next.mustBe(Truth, word)); err != nil {
			return joined, err
		}
		compiled, joined.slots = append(compiled, next), append(joined.slots, next.slots...)
	}
	joined.value = func(m *matcher) Value {
		for _, part := range compiled {
			if part.value(m).Number == settling {
				return Value{Number: settling}
			}
		}
		return Value{Number: 1 - settling}
	}
	return joined, nil
}

func (c *compiler) disjunction(d disjunction) (expression, error) {
	return join("OR", 1, d.Terms, func(term conjunction) (expression, error) {
		return join("AND", 0, term.Factors, c.negation)
	})
}

func (c *compiler) negation(n negation) (expression, error) {
	inner, err := c.comparison(n.Inner)
	if err != nil || n.Nots == nil {
		return inner, err
	}
	flipped := len(n.Nots) % 2
	return inner.derive(Truth, func(v Value) Value { return Value{Number: v.Number ^ flipped} }), inner.mustBe(Truth, "NOT")
}

func (c *compiler) comparison(parsed comparison) (expression, error) {
	left, err := c.operand(parsed.Left)
	switch {
	case err != nil:
		return left, err
	case parsed.In:
		return among(left, parsed.List)
	case parsed.Right == nil:
		return left, nil
	}
	right, err := c.operand(*parsed.Right)
	if err != nil {
		return right, err
	}
	return operate(strings.ToUpper(parsed.Operator), left, right)
}

func among(subject expression, list []literal) (expression, error) {
	listed := map[Value]bool{}
	for _, each := range list {
		element := constant(each)
		if err := element.mustBe(subject.kind, "this IN"); err != nil {
			return subject, err
		}
		listed[*element.fixed] = true
	}
	return subject.derive(Truth, func(v Value) Value { return truth(listed[v]) }), nil
}

func operate(operator string, left, right expression) (expression, error) {
	if left.kind != right.kind {
		return left, notice.Errorf("%s can't be compared with %s", left.kind, right.kind).
			Hinting("compare a property, and write text in quotes: f.name = 'open'")
	}
	if operator == "=~" {
		return matchesPattern(left, right)
	}
	holds := func(a, b Value) bool { return ordered(operator, compare(a, b)) }
	searches := map[string]func(text, part string) bool{
		"STARTS": strings.HasPrefix, "ENDS": strings.HasSuffix, "CONTAINS": strings.Contains,
	}
	if search := searches[operator]; search != nil {
		if err := left.mustBe(Text, operator); err != nil {
			return left, err
		}
		holds = func(a, b Value) bool { return search(a.Text, b.Text) }
	}
	return expression{kind: Truth, slots: slices.Concat(left.slots, right.slots), value: func(m *matcher) Value {
		return truth(holds(left.value(m), right.value(m)))
	}}, nil
}

func ordered(operator string, order int) bool {
	switch operator {
	case "=":
		return order == 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	default:
		return order != 0
	}
}

func matchesPattern(subject, written expression) (expression, error) {
	if written.kind != Text || written.fixed == nil {
		return subject, notice.Errorf("=~ takes a regular expression in quotes").Hinting("f.name =~ '(?i).*parse.*'")
	}
	compiled, err := regexp.Compile(written.fixed.Text)
	if err != nil {
		return subject, notice.Errorf("%w", err).Hinting("the syntax is RE2's, and the whole text must match")
	}
	compiled.Longest()
	return subject.derive(Truth, func(v Value) Value {
		return truth(slices.Equal(compiled.FindStringIndex(v.Text), []int{0, len(v.Text)}))
	}), nil
}

func (c *compiler) operand(o operand) (expression, error) {
	switch {
	case o.Literal != nil:
		return constant(*o.Literal), nil
	case o.Test != nil:
		return c.exists(o.Test)
	case o.Bracketed != nil:
		return c.disjunction(*o.Bracketed)
	case o.Call != nil:
		return c.call(o.Call)
	}
	named, found := c.variables[o.Reference.Name]
	switch {
	case !found:
		return expression{}, notice.Errorf("no MATCH before it names %s", o.Reference.Name).
			Hinting("name it in a pattern, or put it in quotes if it is text")
	case o.Reference.Property != "":
		return propertyValue(slotValue(named), o.Reference.Property)
	case o.Reference.Labels != nil:
		return hasLabel(slotValue(named), o.Reference.Labels)
	}
	return slotValue(named), nil
}

func (c *compiler) call(parsed *call) (expression, error) {
	name := strings.ToLower(parsed.Function)
	switch {
	case name == "count":
		return expression{}, refuse("count inside a condition or an expression", "RETURN it, and ORDER BY it")
	case name != "type" && name != "tolower":
		return expression{}, refuse("the function "+parsed.Function, "there are count, type and toLower")
	case parsed.Argument == nil || parsed.Distinct:
		return expression{}, notice.Errorf("%s takes one value", parsed.Function).Hinting("toLower(f.name), type(r)")
	}
	argument, err := c.disjunction(*parsed.Argument)
	if name == "type" {
		typeOf := func(v Value) Value { return Value{Text: v.Text} }
		return argument.derive(Text, typeOf), cmp.Or(err, argument.mustBe(Edge, "type"))
	}
	lower := func(v Value) Value { return Value{Text: strings.ToLower(v.Text)} }
	return argument.derive(Text, lower), cmp.Or(err, argument.mustBe(Text, "toLower"))
}
