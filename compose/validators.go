package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/markdown"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// The codes of what the validators find. A launch goes on after them, and a check fails.
const (
	OverBudget = "rules-budget"
	Duplicated = "rules-duplicate"
)

// A Budget is the most bytes of rules that one consumer takes. Zero is no limit.
type Budget struct {
	Bytes int `json:"bytes"`
	// Of names the consumer: a harness, or the rules_budget setting.
	Of string `json:"of"`
}

// OwnBudget is the one that the user has set.
func OwnBudget(s *settings.Settings) Budget { return Budget{s.RulesBudget, "rules_budget"} }

// Tighter returns the lower of two budgets.
func (b Budget) Tighter(other Budget) Budget {
	if other.Bytes > 0 && (b.Bytes == 0 || other.Bytes < b.Bytes) {
		return other
	}
	return b
}

// CheckBudget says what makes up rules, some of the profile's, if together they are past the budget.
func (p *Profile) CheckBudget(rules []Rule, budget Budget) []notice.Notice {
	if budget.Bytes == 0 {
		return nil
	}
	rules = slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return r.Paths != nil })
	size := len(Concat(rules))
	if size <= budget.Bytes {
		return nil
	}
	var lines []string
	longestFirst := func(a, b Rule) int { return len(b.Text) - len(a.Text) }
	for _, rule := range slices.SortedStableFunc(slices.Values(rules), longestFirst) {
		lines = append(lines, fmt.Sprintf("%7d  %s", len(rule.Marked()), notice.EscapeLine(rule.From)))
	}
	return []notice.Notice{
		notice.New(OverBudget, "the rules take %d bytes, and %s allows %d", size, budget.Of, budget.Bytes).
			Showing(strings.Join(lines, "\n")).
			Hinting("%s", waysToSave(markdown.EstimateSavings(p.written), size-budget.Bytes)),
	}
}

func waysToSave(savings markdown.Savings, excess int) string {
	headings := notice.Some(savings.Headings, 3)
	switch {
	case savings.Append >= excess:
		return fmt.Sprintf("merging headings would be enough: <!-- omh:append --> on each repeat of %s saves %d bytes",
			headings, savings.Append)
	case savings.Overwrite >= excess:
		return fmt.Sprintf(
			"merging headings would be enough if the earlier text can go: "+
				"<!-- omh:overwrite --> on each repeat of %s saves %d bytes",
			headings,
			savings.Overwrite,
		)
	default:
		return fmt.Sprintf(
			"merging headings would not be enough, as it saves %d bytes at most: "+
				"cut %d, move text into skills, or drop a scope",
			savings.Overwrite,
			excess,
		)
	}
}

// Duplicates names each paragraph of a repository's rules that the user's rules have too.
func (p *Profile) Duplicates(project markdown.Document) []notice.Notice {
	if len(p.written) == 0 || project.Text == "" {
		return nil
	}
	var composed string
	var notices []notice.Notice
	for _, d := range markdown.Duplicates(p.written, project) {
		if composed == "" {
			composed = strings.Join(strings.Fields(strings.ReplaceAll(Concat(p.UsersRules()), "\n>", "\n")), " ")
		}
		// Lines come from the files as written, where a paragraph may since have been overwritten.
		if strings.Contains(composed, d.First.Text) {
			first, second := notice.Place(d.First.File, d.First.Line), notice.Place(d.Second.File, d.Second.Line)
			notices = append(notices, notice.New(Duplicated, "%s repeats %s", second, first).
				Showing(fmt.Sprintf("%.100s", d.First.Text)).
				Hinting("keep the paragraph in one of them"))
		}
	}
	return notices
}
