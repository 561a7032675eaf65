package compose

import (
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/markdown"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

func (c *composer) addCatalogueRule(o offer, text string) {
	_, body := textfile.SplitFrontMatter(text)
	c.addRule(Rule{Name: o.name, Tier: FromCatalogue, From: "the user's catalogue: " + o.name},
		markdown.Document{File: o.file, Skipped: strings.Count(text[:len(text)-len(body)], "\n"), Text: body})
}

// addRule keeps Rules and written in step, for mergeHeadings.
func (c *composer) addRule(rule Rule, doc markdown.Document) {
	rule.Text = doc.Text
	c.Rules, c.written = append(c.Rules, rule), append(c.written, doc)
}

// mergeHeadings applies the marks in sources and catalogue rules. The project's
// rules take no part, since a harness may read those by itself.
func (c *composer) mergeHeadings() {
	merged, err := markdown.Merge(c.written)
	c.fail(err)
	for i, doc := range merged {
		c.Rules[i].Text = doc.Text
	}
	c.Rules = slices.DeleteFunc(c.Rules, func(r Rule) bool { return strings.TrimSpace(r.Text) == "" })
}

// UsersRules returns the rules from sources and the catalogue, which hold outside any pod and any project.
func (p *Profile) UsersRules() []Rule {
	return slices.DeleteFunc(slices.Clone(p.Rules), func(r Rule) bool {
		return r.Tier != FromSource && r.Tier != FromCatalogue
	})
}
