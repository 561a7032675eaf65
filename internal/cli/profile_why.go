package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue/curate"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

type whyCmd struct {
	Name string `arg:"" predict:"entry" help:"A feature, an entry or a setting."`
}

type whyReport struct {
	curate.Explanation
}

func (c *whyCmd) Run(env *Env) error {
	resolved, profile, faults := env.resolveHere()
	explanation, err := curate.Explain(resolved, profile, c.Name)
	if err != nil {
		return cmp.Or(faults, err)
	}
	return cmp.Or(env.Report(whyReport{explanation}), faults)
}

func (r whyReport) print(p *printer) {
	var sections []func()
	if f := r.Feature; f != nil {
		sections = append(sections, func() {
			p.heading(fmt.Sprintf("the feature %s is %s here (%s)", f.Name, f.State, f.DecidedBy))
			p.line("%s", f.Summary)
		})
		for _, entry := range f.Entries {
			sections = append(sections, func() { printOwnEntry(p, entry) })
		}
	}
	if r.Editor != nil {
		sections = append(sections, func() {
			p.heading("only an editor gets this, from git omh eject or git omh global")
			p.line("%s", base.Editor().Summary)
		})
	}
	for _, entry := range r.Editor {
		sections = append(sections, func() { printOwnEntry(p, entry) })
	}
	for _, entry := range r.Entries {
		sections = append(sections, func() { printEntry(p, entry) })
	}
	if r.Setting != nil {
		sections = append(sections, func() { printSetting(p, *r.Setting) })
	}
	for i, section := range sections {
		if i > 0 {
			p.line("")
		}
		section()
	}
}

func printOwnEntry(p *printer, entry base.Entry) {
	p.heading(fmt.Sprintf("the %s %s", compose.Kind(entry.Kind).Noun(), entry.Name))
	printFacts(p, [][]string{
		{"because", entry.Because},
		{"cost", contextCost(entry.Measured)},
		{"instead of", entry.InsteadOf},
		{"to remove", entry.Remove},
	})
}

func contextCost(m base.Measured) string {
	when := map[string]string{
		"always": "in every request", "start": "at each session start", "call": "each time it fires",
	}[m.Paid]
	if when == "" {
		return "no context. " + m.Note
	}
	return fmt.Sprintf("at most %d bytes of context %s. %s", m.Bytes, when, m.Note)
}

func printEntry(p *printer, entry curate.EntryCase) {
	p.heading(fmt.Sprintf("the %s %s is %s here", entry.Kind.Noun(), entry.Name, entry.State))
	facts := [][]string{{"because", entry.Reason}, {"decided by", entry.DecidedBy.String()}, {"kept in", entry.File}}
	if entry.Bytes > 0 {
		facts = append(facts, []string{"cost", fmt.Sprintf("%d bytes of context in every request", entry.Bytes)})
	}
	for _, override := range entry.Overrides {
		facts = append(facts, []string{"overridden", override.Key + ", by " + override.DecidedBy.String()})
	}
	printFacts(p, append(facts, []string{either(entry.State == compose.On, "to remove", "to get it"), entry.Remedy}))
}

func printSetting(p *printer, setting curate.SettingCase) {
	p.heading("the setting " + setting.Values[0].Key)
	facts := [][]string{{"meaning", setting.Doc}}
	for _, row := range setting.Values {
		facts = append(facts, []string{
			either(row.Ignored, "ignored", "value"),
			fmt.Sprintf("%s (%s)", cmp.Or(row.Spelt, "none"), row.DecidedBy),
		})
	}
	printFacts(p, append(facts, []string{"example", setting.Example}, []string{"set by", map[settings.Class]string{
		settings.Free:         "you, or a repository",
		settings.NeedsTrust:   "you, or a repository once git omh trust has accepted it",
		settings.OnlyStricter: "you; a repository can only make it stricter",
		settings.PersonalOnly: "your personal settings alone",
	}[setting.Class]}))
}

// printFacts lists labelled sentences, wrapped to fit a terminal. An empty one is left out.
func printFacts(p *printer, facts [][]string) {
	const width = 86
	for _, fact := range slices.DeleteFunc(facts, func(fact []string) bool { return fact[1] == "" }) {
		label, line := fact[0], ""
		for word := range strings.FieldsSeq(fact[1]) {
			if line != "" && len(line)+len(word) >= width && !strings.HasPrefix(label, "to ") {
				p.line("  %-11s%s", label, line)
				label, line = "", ""
			}
			line += " " + word
		}
		p.line("  %-11s%s", label, line)
	}
}
