package compose

import (
	"slices"
	"strings"

	"github.com/git-omh/git-omh/base"
)

// EditorRule is the rule that tells an editor's agent to use omh's server.
func EditorRule() Rule {
	entry, _ := base.FindEditorEntry(base.EditorRule)
	return Rule{Name: entry.Name, Tier: FromOmh, From: "omh: " + entry.Name, Text: entry.Text}
}

// isEjected reports whether a file of the repository only repeats a rule that the profile has,
// or holds the one that is for editors alone.
func (p *Profile) isEjected(text string) bool {
	text = strings.TrimSpace(text)
	if !strings.HasPrefix(text, MarkerPrefix) {
		return false
	}
	return strings.HasPrefix(text, MarkerPrefix+EditorRule().From+"\n") ||
		slices.ContainsFunc(p.Rules, func(rule Rule) bool { return strings.TrimSpace(rule.Marked()) == text })
}
