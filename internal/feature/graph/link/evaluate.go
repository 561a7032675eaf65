package link

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
)

// maxEffort bounds the steps spent on one call site. Past it, a value is unknown.
const maxEffort = 2000

func (l *linker) evaluate(at site, chain parse.Chain) value {
	l.effort--
	if l.effort < 0 {
		return value{}
	}
	first, rest, _ := strings.Cut(string(chain), ".")
	var v value
	switch first {
	case parse.Unknown, "":
	case parse.Builtin:
		v.outside = true
	default:
		var found bool
		v, found = l.lookup(at, first)
		if !found {
			v.outside = strings.HasPrefix(rest, parse.Instance) || !mayBeVariable(at, first)
		}
	}
	return l.follow(at, v, rest)
}

// mayBeVariable reports whether an undeclared name may be a variable that the
// rules missed, rather than something built in.
func mayBeVariable(at site, name string) bool {
	return name != "console" && name != "std" && at.file.Language.Family != lang.Go && !unicode.IsUpper(rune(name[0]))
}

func (l *linker) follow(at site, v value, steps string) value {
	for steps != "" {
		var step string
		step, steps, _ = strings.Cut(steps, ".")
		switch {
		case step == parse.Instance:
			v.instance = true
		case step == parse.Many:
			v.depth++
		case step == parse.Index && v.depth > 0:
			v.depth--
		case step == parse.Index:
			// Go instantiates a generic function or type with brackets.
			if v.instance || at.file.Language.Family != lang.Go {
				v = value{}
			}
		case strings.HasPrefix(step, "("):
			position, _ := strconv.Atoi(strings.Trim(step, "()"))
			v = l.result(at, v, position)
		default:
			v = l.member(at, v, step)
		}
	}
	return v
}

func (l *linker) member(at site, v value, name string) value {
	family := at.file.Language.Family
	switch {
	case v.outside || v.depth > 0:
		return value{outside: true}
	case v.scope == nil || v.scope.kind().Callable():
		return value{}
	case family == lang.Rust && name == "super":
		return value{scope: v.scope.parent}
	}
	if found, ok := l.exported(v.scope, name, at); ok {
		return found
	}
	if family == lang.Ruby && name == "new" {
		return v
	}
	// A subclass or a mixin may add the member.
	return value{outside: !family.Dynamic() || !v.instance}
}

// result is what a call returns in a position.
func (l *linker) result(at site, callee value, position int) value {
	callee = l.callable(callee)
	switch {
	case callee.outside:
		// Elsewhere a library's containers and generics hand back the project's own values.
		return value{outside: at.file.Language.Family == lang.Go}
	case !callee.inside() || callee.instance:
		return value{}
	case callee.scope.isType():
		return value{scope: callee.scope, instance: true}
	}
	var result value
	for i, function := range callee.scope.symbols {
		results := strings.Split(function.Results, ",")
		if position < 0 || position >= len(results) {
			return value{}
		}
		// Results are looked up beside the function, where its parameters hide nothing.
		declared := site{l.files[function.File], parse.Place{In: function.Index}}
		v := l.evaluate(declared, parse.Chain(results[position]))
		if i > 0 && v != result {
			return value{}
		}
		result = v
	}
	return result
}

// callable sees through a CommonJS module to the function or class that it exports.
func (l *linker) callable(v value) value {
	if v.inside() && len(v.scope.files) > 0 {
		return l.agreed(v.scope.vars["default"])
	}
	return v
}

func (l *linker) valueOf(b *binding) value {
	if b.started {
		return b.value
	}
	b.started = true
	switch {
	case b.imported == nil:
		b.value = l.evaluate(b.site, b.chain)
	case b.imported.Module == "":
		b.value = l.evaluate(b.site, b.chain)
		b.value.outside = b.value.scope == nil
	default:
		module := l.locate(b.file.File, b.imported.Module)
		b.value = l.follow(b.site, value{scope: module, outside: module == nil}, string(b.chain))
	}
	b.finished = true
	return b.value
}

// agreed returns the value that all of a variable's assignments give it, null aside.
func (l *linker) agreed(assignments []*binding) value {
	var agreed value
	seen := false
	for _, b := range assignments {
		if b.chain == "None" || b.chain == "nil" || b.chain == "null" || b.pending() {
			continue
		}
		v := l.valueOf(b)
		if seen && v != agreed {
			return value{}
		}
		agreed, seen = v, true
	}
	return agreed
}
