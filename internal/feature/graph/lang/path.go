package lang

import (
	"slices"
	"strings"
)

// matcher is the part of ast-grep's rule object that paths compile to.
type matcher struct {
	Kind     string    `yaml:"kind,omitempty"`
	Pattern  string    `yaml:"pattern,omitempty"`
	Field    string    `yaml:"field,omitempty"`
	StopBy   string    `yaml:"stopBy,omitempty"`
	NthChild string    `yaml:"nthChild,omitempty"`
	Has      *matcher  `yaml:"has,omitempty"`
	Inside   *matcher  `yaml:"inside,omitempty"`
	Any      []matcher `yaml:"any,omitempty"`
	// All holds matchers, and the YAML of a rule's "where".
	All []any `yaml:"all,omitempty"`
}

func ofKind(kinds string) matcher {
	if !strings.Contains(kinds, "|") {
		return matcher{Kind: kinds}
	}
	var m matcher
	for kind := range strings.SplitSeq(kinds, "|") {
		m.Any = append(m.Any, matcher{Kind: kind})
	}
	return m
}

// capture binds variable to the node that path reaches from a node of the given kinds.
func capture(path, variable, kinds string) matcher {
	path, optional := strings.CutSuffix(path, "?")
	var m matcher
	for alternative := range strings.SplitSeq(path, " or ") {
		m.Any = append(m.Any, follow(strings.Fields(alternative), variable))
	}
	if optional {
		m.Any = append(m.Any, ofKind(kinds))
	}
	if len(m.Any) == 1 {
		return m.Any[0]
	}
	return m
}

func follow(steps []string, variable string) matcher {
	rest := matcher{Pattern: variable}
	for _, step := range slices.Backward(steps) {
		if step == "." {
			continue
		}
		selector := strings.TrimLeft(step, "^>")
		direction := step[:len(step)-len(selector)]
		selector, position, _ := strings.Cut(selector, "#")
		field, kinds, _ := strings.Cut(selector, ":")

		next := ofKind(kinds)
		next.Field, next.NthChild = field, position
		next.Pattern, next.Has, next.Inside = rest.Pattern, rest.Has, rest.Inside
		if len(direction) == 2 {
			next.StopBy = "end"
		}
		if strings.HasPrefix(direction, "^") {
			rest = matcher{Inside: &next}
		} else {
			rest = matcher{Has: &next}
		}
	}
	return rest
}
