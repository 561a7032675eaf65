package compose

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/markdown"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

func (c *composer) addCatalogueRule(o offer, text string) error {
	applies := WhenApplies(o.file, text)
	if applies.OnRequest {
		c.notify(notice.New("rule-on-request", "%s is left out: it is neither always on nor for some paths", o.file).
			Hinting("give it paths, or alwaysApply: true, or make it a skill"))
		return nil
	}
	_, body := textfile.SplitFrontMatter(text)
	rule := Rule{Name: o.name, Tier: FromCatalogue, From: "the user's catalogue: " + o.name, Paths: applies.Paths}
	c.addRule(rule,
		markdown.Document{File: o.file, Skipped: strings.Count(text[:len(text)-len(body)], "\n"), Text: body})
	if markdown.Includes(body) == nil {
		return nil
	}
	// What an imported rule includes was made a rule of its own.
	origin, err := readOrigin(c.Home, Rules, o.name)
	if origin.Version == 0 {
		c.addIncluded(rule, Rules.File(o.name), body, map[string]bool{})
	}
	return err
}

// addIncluded follows the @ includes of a rule in a file of the catalogue. A rule may be from a
// stranger, so it can include only the Markdown in the catalogue's folder for that.
func (c *composer) addIncluded(rule Rule, file, text string, seen map[string]bool) {
	for _, include := range markdown.Includes(text) {
		full := c.Home.Expand(include)
		if !filepath.IsAbs(full) {
			full = filepath.Join(c.Home.Dir, filepath.Dir(file), include)
		}
		target, _ := filepath.Rel(c.Home.Dir, full)
		if info, err := os.Stat(full); err != nil || info.IsDir() || seen[target] {
			continue
		}
		seen[target] = true
		if filepath.Dir(target) == string(Rules) {
			continue // it is a rule already, and [use] decides on it
		}
		label := c.Home.Label(full)
		if !strings.HasPrefix(target, IncludesDir+"/") || filepath.Ext(target) != ".md" {
			c.notify(notice.New("include-outside", "the rule %s includes %s, which is not given", rule.Name, label).
				Hinting("keep it as %s, and include it from there",
					c.Home.Label(filepath.Join(c.Home.Dir, IncludesDir, "NAME.md"))))
			continue
		}
		text, err := textfile.Read(full, label)
		c.fail(err)
		included := rule
		included.From = "the user's catalogue: " + target
		c.addRule(included, markdown.Document{File: label, Text: text})
		c.addIncluded(rule, target, text, seen)
	}
}

// IncludesDir is the catalogue's folder of files that rules include.
const IncludesDir = "includes"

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
