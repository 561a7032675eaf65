package adapters

import (
	"regexp"
	"strings"
)

// globsPattern returns a regular expression for the paths, from the top of the repository, that any of globs matches.
func globsPattern(globs []string) string {
	forms := []string{`[^\s\S]`}
	for _, glob := range globs {
		// As in a .gitignore, a pattern with no slash matches in any folder, and a folder stands for all that is in it.
		glob = strings.TrimSuffix(glob, "/")
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		forms = append(forms, globPattern(strings.TrimPrefix(glob, "/")))
	}
	return "^(?:" + strings.Join(forms, "|") + ")(?:/.*)?$"
}

func globPattern(glob string) string {
	var out strings.Builder
	depth := 0
	for rest := glob; rest != ""; {
		class, _, isClosed := strings.Cut(rest[1:], "]")
		length, pattern := 1, regexp.QuoteMeta(rest[:1])
		switch {
		case strings.HasPrefix(rest, "**/"):
			length, pattern = len("**/"), "(?:.*/)?"
		case rest == "**":
			length, pattern = len("**"), ".*"
		case rest[0] == '*':
			pattern = "[^/]*"
		case rest[0] == '?':
			pattern = "[^/]"
		case rest[0] == '\\' && len(rest) > 1:
			length, pattern = len(`\x`), regexp.QuoteMeta(rest[1:2])
		case rest[0] == '[' && isClosed && class != "":
			length, pattern = len(class)+len("[]"), classPattern(class)
		case rest[0] == '{' && strings.Contains(rest, "}"):
			depth, pattern = depth+1, "(?:"
		case rest[0] == ',' && depth > 0:
			pattern = "|"
		case rest[0] == '}' && depth > 0:
			depth, pattern = depth-1, ")"
		}
		out.WriteString(pattern)
		rest = rest[length:]
	}
	return out.String() + strings.Repeat(")", depth)
}

// classPattern also matches the brackets as text, since web frameworks name folders such as [id].
func classPattern(class string) string {
	literal := regexp.QuoteMeta("[" + class + "]")
	set := "[" + regexp.QuoteMeta(class) + "]"
	if others, negated := strings.CutPrefix(class, "!"); negated {
		set = "[^/" + regexp.QuoteMeta(others) + "]"
	}
	if _, err := regexp.Compile(set); err != nil {
		return literal
	}
	return "(?:" + set + "|" + literal + ")"
}
