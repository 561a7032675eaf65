package parse

import "strings"

// A scanner reads the text of an expression or a type, skipping white space.
type scanner struct{ rest string }

func (s *scanner) done() bool {
	for s.rest != "" && s.rest[0] <= ' ' {
		s.rest = s.rest[1:]
	}
	return s.rest == ""
}

func (s *scanner) at(token string) bool { return !s.done() && strings.HasPrefix(s.rest, token) }

func (s *scanner) take(token string) bool {
	found := s.at(token)
	if found {
		s.rest = s.rest[len(token):]
	}
	return found
}

// keyword takes a word that something else follows.
func (s *scanner) keyword(word string) bool {
	return s.at(word) && len(s.rest) > len(word) && s.rest[len(word)] == ' ' && s.take(word)
}

func (s *scanner) lifetime() bool { return s.take("'") && s.name() != "" }

func (s *scanner) name() string {
	s.done()
	end := 0
	for end < len(s.rest) && inName(s.rest[end]) {
		end++
	}
	name := s.rest[:end]
	s.rest = s.rest[end:]
	return name
}

func inName(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c >= 0x80 || strings.IndexByte("_$@#~", c) >= 0
}

// literal takes a string or a number.
func (s *scanner) literal() bool {
	if s.done() {
		return false
	}
	if c := s.rest[0]; c >= '0' && c <= '9' {
		return s.name() != ""
	}
	end := endOfString(s.rest, 0)
	if end > 0 {
		s.rest = s.rest[end+1:]
	}
	return end > 0
}

// typeArguments takes <…> when it is not a comparison.
func (s *scanner) typeArguments() bool {
	ahead := *s
	if !ahead.take("<") || !strings.Contains(ahead.rest, ">") {
		return false
	}
	ahead.until('>')
	if !ahead.done() && !ahead.at("(") && !ahead.at("::") && !ahead.at("{") && !ahead.at(".") {
		return false
	}
	*s = ahead
	return true
}

// until takes text up to a delimiter that no bracket or string encloses, and drops the delimiter.
func (s *scanner) until(delimiter byte) string {
	text, depth, angles := s.rest, 0, 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case c == delimiter && depth == 0 && (angles == 0 || c != '>' && c != ','):
			s.rest = text[at+1:]
			return text[:at]
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == '<' && depth == 0 && at > 0 && inName(text[at-1]):
			angles++
		case c == '>' && depth == 0 && angles > 0:
			angles--
		case c == '/' && strings.HasPrefix(text[at:], "// "):
			at += max(strings.IndexByte(text[at:], '\n'), 0)
		default:
			at = endOfString(text, at)
		}
	}
	s.rest = ""
	return text
}

// endOfString returns the closing quote of a string that opens at start, or else start.
func endOfString(text string, start int) int {
	quote := text[start]
	if quote != '"' && quote != '\'' && quote != '`' {
		return start
	}
	for at := start + 1; at < len(text) && (text[at] != '\n' || quote == '`'); at++ {
		if text[at] == quote {
			return at
		}
		if text[at] == '\\' && quote != '`' {
			at++
		}
	}
	return start
}

// split cuts a list at its outermost commas. It returns at least one item.
func split(text string) []string {
	var items []string
	for s := (scanner{text}); items == nil || !s.done(); {
		items = append(items, strings.TrimSpace(s.until(',')))
	}
	return items
}
