package hooks

import (
	"errors"
	"strings"
)

// A textPart is a run of literal text, or the name of a variable.
type textPart struct{ literal, variable string }

// parseText splits the text of an inject or a refuse at its variables.
func parseText(text string) ([]textPart, error) {
	if strings.ContainsRune(text, 0) {
		return nil, errors.New("it holds a NUL character")
	}
	var parts []textPart
	var literal strings.Builder
	for {
		before, after, found := strings.Cut(text, "$")
		literal.WriteString(before)
		if rest, escaped := strings.CutPrefix(after, "$"); escaped {
			literal.WriteByte('$')
			text = rest
			continue
		}
		if literal.Len() > 0 {
			parts = append(parts, textPart{literal: literal.String()})
			literal.Reset()
		}
		if !found {
			return parts, nil
		}
		name, rest, err := cutVariable(after)
		if err != nil {
			return nil, err
		}
		parts = append(parts, textPart{variable: name})
		text = rest
	}
}

// quoteText turns the text of an inject or a refuse into one shell word that
// expands its variables and nothing else.
func quoteText(text string) (string, error) {
	parts, err := parseText(text)
	var word strings.Builder
	for _, part := range parts {
		if part.variable != "" {
			word.WriteString(`"$` + part.variable + `"`)
		} else {
			word.WriteString(Quote(part.literal))
		}
	}
	return word.String(), err
}

// FixedText returns what an inject or a refuse says whatever its variables hold, and whether that is all of it.
func FixedText(text string) (fixed string, whole bool) {
	parts, err := parseText(text)
	whole = err == nil
	for _, part := range parts {
		fixed += part.literal
		whole = whole && part.variable == ""
	}
	return fixed, whole
}

// cutVariable reads NAME or {NAME} from what follows a dollar sign.
func cutVariable(text string) (name, rest string, err error) {
	if strings.HasPrefix(text, "(") {
		return "", "", errors.New("$( would run a command, and text runs nothing")
	}
	inner, braced := strings.CutPrefix(text, "{")
	rest = strings.TrimLeftFunc(inner, func(r rune) bool {
		return r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	})
	name = inner[:len(inner)-len(rest)]
	closed := true
	if braced {
		rest, closed = strings.CutPrefix(rest, "}")
	}
	if name == "" || name[0] <= '9' || !closed {
		return "", "", errors.New("a $ must name a variable")
	}
	return name, rest, nil
}
