package parse

import (
	"slices"
	"strings"
)

// A Chain is an expression or a type, reduced to what decides which definition
// it means: steps parted by dots. s.conns[id].Close becomes "s.conns.[].Close".
type Chain string

// The steps that are not names.
const (
	Unknown  = "?"  // a value that the syntax says nothing about
	Builtin  = "!"  // a literal, or a type that has no methods in the project
	Invoke   = "()" // the result of a call; "(1)" is its second result
	Index    = "[]" // an element of a collection
	Instance = "{}" // a value of a type
	Many     = "<>" // a collection of values
)

// Then returns the chain with one more step.
func (c Chain) Then(step string) Chain { return c + "." + Chain(step) }

// Last splits off the final step.
func (c Chain) Last() (rest Chain, step string) {
	at := strings.LastIndexByte(string(c), '.')
	return c[:max(at, 0)], string(c[at+1:])
}

// expression reduces the text of an expression in any of the languages.
func expression(text string) Chain {
	s := scanner{text}
	for s.take("&") || s.take("*") || s.keyword("await") || s.keyword("new") || s.keyword("mut") {
		continue
	}
	chain := primary(&s)
	for !s.done() {
		switch {
		case s.take(".("):
			chain = typeOf(s.until(')'))
		case s.take(".") || s.take("?.") || s.take("&.") || s.take("->") || s.take("::"):
			if name := s.name(); name != "" && !transparent(name, &s) {
				chain = chain.Then(name)
			}
		case s.take("("):
			chain = invoked(chain, s.until(')'))
		case s.take("["):
			if inner := s.until(']'); !strings.Contains(inner, ":") && !s.at("{") {
				chain = chain.Then(Index)
			}
		case s.take("{"):
			s.until('}')
			chain = chain.Then(Instance)
		case s.keyword("as"):
			return typeOf(s.rest)
		case s.take("?") || s.take("!") || s.typeArguments():
		default:
			return Unknown
		}
	}
	return chain
}

func primary(s *scanner) Chain {
	switch {
	case s.at("[]") && strings.Contains(s.rest, "{"), s.at("map["):
		spelt, _, _ := strings.Cut(s.rest, "{")
		s.rest = ""
		return typeOf(spelt)
	case s.take("("):
		return expression(s.until(')'))
	case s.take("["):
		s.until(']')
		return Builtin
	case s.literal():
		return Builtin
	}
	s.take("::")
	if name := s.name(); name != "" && name != "func" && name != "function" {
		return Chain(name)
	}
	s.rest = ""
	return Unknown
}

// invoked knows the few built-in functions whose argument says what they return.
func invoked(callee Chain, arguments string) Chain {
	switch callee {
	case "new", "make":
		return typeOf(split(arguments)[0])
	case "Box.new", "Rc.new", "Arc.new", "Some", "Ok":
		return expression(arguments)
	case "super":
		return callee
	}
	return callee.Then(Invoke)
}

// transparent skips a step that only unwraps a value, as typeOf skips the wrapper.
func transparent(name string, s *scanner) bool {
	if slices.Contains([]string{"unwrap", "expect", "as_ref", "as_mut", "borrow", "borrow_mut"}, name) && s.take("(") {
		s.until(')')
		return true
	}
	return name == "await"
}

// callee is expression, but keeps the method's name when the receiver is beyond reading.
func callee(text string) Chain {
	chain := expression(text)
	if chain != Unknown {
		return chain
	}
	if at := strings.LastIndexByte(text, '.'); at >= 0 {
		s := scanner{text[at+1:]}
		if name := s.name(); name != "" && s.done() {
			return chain.Then(name)
		}
	}
	return chain
}
