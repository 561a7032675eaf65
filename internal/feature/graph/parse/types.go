package parse

import (
	"slices"
	"strings"
)

var (
	qualifiers = []string{"const", "mut", "dyn", "impl", "struct", "enum", "union", "readonly", "final", "volatile"}
	inferred   = []string{"", "var", "auto", "any", "unknown", "dynamic", "Any", "interface"}
	wrappers   = []string{
		"Option",
		"Optional",
		"Result",
		"Box",
		"Rc",
		"Arc",
		"RefCell",
		"Promise",
		"Task",
		"unique_ptr",
		"shared_ptr",
	}
	collections = []string{
		"Vec",
		"VecDeque",
		"HashMap",
		"BTreeMap",
		"HashSet",
		"List",
		"ArrayList",
		"MutableList",
		"MutableSet",
		"MutableMap",
		"Set",
		"Map",
		"Collection",
		"Iterable",
		"Array",
		"Record",
		"IList",
		"IEnumerable",
		"Dictionary",
		"list",
		"set",
		"dict",
		"Dict",
		"Sequence",
		"vector",
	}
)

// typeOf reduces the text of a type to the chain of a value that has it.
func typeOf(text string) Chain {
	s := scanner{strings.Trim(text, `"`)}
	for s.take(":") || s.take("*") || s.take("&") || s.lifetime() || slices.ContainsFunc(qualifiers, s.keyword) {
		continue
	}
	switch {
	case s.take("map[") || s.take("["):
		inner := s.until(']')
		if s.done() {
			s.rest, _, _ = strings.Cut(inner, ";")
		}
		return typeOf(s.rest).Then(Many)
	case s.at("func(") || s.at("<-") || s.keyword("chan"):
		return Builtin
	}

	name := s.name()
	if slices.Contains(inferred, name) {
		return Unknown
	}
	chain := Chain(name)
	for s.take(".") || s.take("::") {
		name = s.name()
		chain = chain.Then(name)
	}
	chain = chain.Then(Instance)
	if arguments := genericArguments(&s); arguments != nil {
		if slices.Contains(wrappers, name) {
			chain = typeOf(arguments[0])
		} else if slices.Contains(collections, name) {
			chain = typeOf(arguments[len(arguments)-1]).Then(Many)
		}
	}
	for s.take("[]") {
		chain = chain.Then(Many)
	}
	if s.take("|") && !slices.Contains([]string{"None", "null", "undefined"}, s.name()) {
		return Unknown
	}
	return chain
}

func genericArguments(s *scanner) []string {
	switch {
	case s.take("<"):
		return split(s.until('>'))
	case !s.at("[]") && s.take("["):
		return split(s.until(']'))
	}
	return nil
}

// typeName is the chain of the type itself, or "" when text doesn't name one.
func typeName(text string) Chain {
	if name, step := typeOf(text).Last(); step == Instance {
		return name
	}
	return ""
}

// results reduces a function's result, or Go's list of them, to Def.Results.
func results(text string) string {
	inner, isList := strings.CutPrefix(text, "(")
	if !isList {
		return string(typeOf(text))
	}
	parts := split(strings.TrimSuffix(inner, ")"))
	named := slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(part, " ") })
	spelt := ""
	for i, part := range slices.Backward(parts) {
		// In (a, b T), a takes the type of b.
		if _, after, found := strings.Cut(part, " "); found {
			spelt = after
		} else if !named {
			spelt = part
		}
		parts[i] = string(typeOf(spelt))
	}
	return strings.Join(parts, ",")
}
