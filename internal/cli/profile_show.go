package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A profileReport accounts for everything that could be on.
type profileReport struct {
	Entries  []compose.Entry   `json:"entries"`
	Features []compose.Feature `json:"features"`
	Settings []settings.Row    `json:"settings"`
}

func newProfileReport(resolved *settings.Settings, profile *compose.Profile) profileReport {
	entries := append([]compose.Entry{}, profile.Entries...)
	slices.SortStableFunc(entries, func(a, b compose.Entry) int {
		return slices.Index(compose.Kinds(), a.Kind) - slices.Index(compose.Kinds(), b.Kind)
	})
	return profileReport{entries, profile.Features, resolved.Rows()}
}

func (r profileReport) print(p *printer) {
	var entries, features, values [][]string
	for _, e := range r.Entries {
		entries = append(entries, []string{
			string(e.Kind),
			e.Name,
			string(e.State),
			cmp.Or(string(e.Tier), "-"),
			e.DecidedBy.String(),
			e.Reason,
		})
	}
	for _, f := range r.Features {
		features = append(features, []string{f.Name, string(f.State), f.DecidedBy.String()})
	}
	for _, row := range r.Settings {
		values = append(values, []string{
			row.Key,
			row.DecidedBy.String() + either(row.Ignored, ", ignored", ""),
			cmp.Or(row.Spelt, "-"),
		})
	}
	p.table([]string{"KIND", "NAME", "STATE", "FROM", "DECIDED BY", "WHY"}, entries)
	p.line("")
	p.table([]string{"FEATURE", "STATE", "DECIDED BY"}, features)
	p.line("")
	p.table([]string{"SETTING", "DECIDED BY", "VALUE"}, values)
}

type repoShowCmd struct{}

type repoReport struct {
	profileReport
	// Rules are in the order of composition.
	Rules []ruleSource `json:"rules"`
}

// Run reports whatever is sound before it fails on a fault, since this is where people come to look for one.
func (c *repoShowCmd) Run(env *Env) error {
	w, faults := env.Workspace()
	if w == nil {
		return faults
	}
	s, err := w.Viewed(env.Ctx)
	if err != nil {
		return err
	}
	profile, err := w.ProfileFor(env.Ctx, s)
	r := repoReport{newProfileReport(w.Settings, profile), []ruleSource{}}
	for _, rule := range profile.Rules {
		r.Rules = append(r.Rules, ruleSource{Name: rule.Name, Tier: rule.Tier, From: rule.From})
	}
	env.NotifyAll(append(w.Notices(), notInTable(profile.Notices)...))
	return errors.Join(env.Report(r), faults, err)
}

// notInTable leaves out the notice that would only repeat the report's rows.
func notInTable(notices []notice.Notice) []notice.Notice {
	return slices.DeleteFunc(slices.Clone(notices), func(n notice.Notice) bool { return n.Code == "unselected" })
}

func (r repoReport) print(p *printer) {
	r.profileReport.print(p)
	var rows [][]string
	for _, rule := range r.Rules {
		rows = append(rows, []string{rule.Name, rule.From})
	}
	if rows != nil {
		p.line("")
		p.table([]string{"RULE", "FROM"}, rows)
	}
}

type configShowCmd struct{}

type configReport struct {
	Catalogue string `json:"catalogue"`
	profileReport
}

func (c *configShowCmd) Run(env *Env) error {
	resolved, profile, faults := workspace.Personal(env.Home)
	env.NotifyAll(slices.Concat(resolved.Notices, notInTable(profile.Notices)))
	return errors.Join(env.Report(configReport{env.Home.Dir, newProfileReport(resolved, profile)}), faults)
}

func (r configReport) print(p *printer) {
	p.line("your catalogue is %s", r.Catalogue)
	p.line("")
	r.profileReport.print(p)
}
