package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

// Applies says when a rule counts, as its front matter has it in Claude Code's, Cursor's or Copilot's words.
type Applies struct {
	// Paths are patterns, as in a .gitignore but with {a,b}. None means always.
	Paths []string
	// OnRequest marks a rule that is loaded only when asked for: by the model if it has a
	// Description, and otherwise by the user.
	OnRequest   bool
	Description string
}

// RuleName strips the extension from a rule's file, and reports whether it was one that rules have.
func RuleName(file string) (name string, isRule bool) {
	for _, extension := range []string{".instructions.md", ".md", ".mdc"} {
		if strings.HasSuffix(strings.ToLower(file), extension) {
			return file[:len(file)-len(extension)], true
		}
	}
	return file, false
}

// WhenApplies reads the rule in a file of that name.
func WhenApplies(file, text string) Applies {
	front, _ := textfile.SplitFrontMatter(text)
	var fields map[string]any
	if front != "" {
		fields, _ = textfile.FrontMatterFields(front, file) // what has no fields has no paths
	}
	var a Applies
	a.Description, _ = fields["description"].(string)
	if textfile.IsTrue(fields["alwaysApply"]) {
		return a
	}
	for _, key := range []string{"paths", "globs", "applyTo"} {
		a.Paths = append(a.Paths, patterns(fields[key])...)
	}
	// Cursor and Copilot load a rule by themselves only if it says when.
	optIn := fields["alwaysApply"] != nil ||
		strings.HasSuffix(file, ".mdc") || strings.HasSuffix(file, ".instructions.md")
	a.OnRequest = optIn && a.Paths == nil
	excludes := slices.ContainsFunc(a.Paths, func(p string) bool { return strings.HasPrefix(p, "!") })
	if !excludes && slices.ContainsFunc(a.Paths, func(p string) bool { return p == "*" || p == "**" || p == "**/*" }) {
		a.Paths = nil
	}
	return a
}

// patterns reads a list, or patterns in one string. That may be a list which was no YAML, as "- *.go" isn't.
func patterns(field any) (found []string) {
	switch field := field.(type) {
	case nil:
	case []any:
		for _, item := range field {
			found = append(found, patterns(item)...)
		}
	default:
		text := strings.TrimSpace(fmt.Sprint(field))
		if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
			text = text[1 : len(text)-1]
		}
		for _, pattern := range splitOutsideBraces(text) {
			pattern = strings.Trim(strings.TrimPrefix(strings.TrimSpace(pattern), "- "), `"' `)
			pattern = strings.TrimPrefix(pattern, "./")
			if pattern != "" {
				found = append(found, pattern)
			}
		}
	}
	return found
}

func splitOutsideBraces(text string) (parts []string) {
	depth, start := 0, 0
	for at, c := range text {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == '\n' || c == ',' && depth <= 0:
			parts, start = append(parts, text[start:at]), at+1
		}
	}
	return append(parts, text[start:])
}
