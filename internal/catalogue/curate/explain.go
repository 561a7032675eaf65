package curate

import (
	"slices"
	"strings"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// An Explanation covers everything that goes by one name.
type Explanation struct {
	Name string `json:"name"`
	// Feature is the feature of that name with all its entries, or the feature of omh's entry with that one.
	Feature *FeatureCase `json:"feature,omitempty"`
	// Editor holds those of an editor's entries that have the name, or all of them for "editor".
	Editor  []base.Entry `json:"editor,omitempty"`
	Entries []EntryCase  `json:"entries"`
	Setting *SettingCase `json:"setting,omitempty"`
}

// A FeatureCase is a feature's state here, and the manifest's case for it.
type FeatureCase struct {
	compose.Feature
	Summary string       `json:"summary"`
	Entries []base.Entry `json:"entries"`
}

// An EntryCase is why an entry of the catalogue or the project is or isn't here.
type EntryCase struct {
	compose.Entry
	// Bytes is the size of a composed rule.
	Bytes int `json:"bytes,omitempty"`
	// Overrides are the settings that change a server's environment.
	Overrides []settings.Row `json:"overrides,omitempty"`
	// Remedy is the command that turns the entry's state round, if one does.
	Remedy string `json:"remedy,omitempty"`
}

// A SettingCase is what a setting means, and what it is here.
type SettingCase struct {
	Doc     string         `json:"doc"`
	Example string         `json:"example"`
	Class   settings.Class `json:"-"`
	Values  []settings.Row `json:"values"`
}

// Explain looks name up among the features, the entries and the settings.
func Explain(resolved *settings.Settings, profile *compose.Profile, name string) (Explanation, error) {
	x := Explanation{Name: name, Feature: explainFeature(profile, name), Entries: []EntryCase{}}
	known := base.FeatureNames()
	for _, entry := range base.Editor().Entries {
		if strings.EqualFold(name, entry.Name) || strings.EqualFold(name, entry.Feature) {
			x.Editor = append(x.Editor, entry)
		}
	}
	for _, entry := range profile.Entries {
		known = append(known, entry.Name)
		if strings.EqualFold(entry.Name, name) && entry.Tier != compose.FromOmh {
			x.Entries = append(x.Entries, explainEntry(resolved, profile, entry))
		}
	}
	key, _ := parseKey(name)
	if d, isSetting := settings.Define(key); isSetting {
		x.Setting = &SettingCase{d.Doc, d.Example, d.Class, resolved.RowsOf(key)}
	}
	if x.Feature == nil && x.Editor == nil && len(x.Entries) == 0 && x.Setting == nil {
		for _, row := range resolved.Rows() {
			known = append(known, row.Key)
		}
		return x, notice.Errorf("%s is not a feature, an entry or a setting here", name).
			Hinting("%s", notice.Suggest(name, known, "git omh repo lists them all"))
	}
	return x, nil
}

func explainFeature(profile *compose.Profile, name string) *FeatureCase {
	feature, found := base.FindFeature(strings.ToLower(name))
	if entry, isEntry := base.FindEntry(name); isEntry && !found {
		feature, found = base.FindFeature(entry.Feature)
		feature.Entries = []base.Entry{entry}
	}
	if !found {
		return nil
	}
	at := slices.IndexFunc(profile.Features, func(f compose.Feature) bool { return f.Name == feature.Name })
	return &FeatureCase{profile.Features[at], feature.Summary, feature.Entries}
}

func explainEntry(resolved *settings.Settings, profile *compose.Profile, entry compose.Entry) EntryCase {
	c := EntryCase{Entry: entry}
	words := []string{string(entry.Kind), entry.Name}
	if entry.DecidedBy.Layer == settings.Local || entry.Scoped {
		words = slices.Insert(words, 0, "--local")
	}
	switch {
	case entry.State == compose.Missing:
		c.Remedy = compose.InstallHint(resolved, entry.Kind, entry.Name)
	case entry.ByScopes() && (entry.Tier == compose.FromSource || entry.State == compose.Off):
		c.Remedy = "git omh config set scopes TAG…, with all of this machine's tags"
	case entry.Tier == compose.FromSource:
		c.Remedy = "edit its front matter, or move its checkout out of compose_roots"
	case entry.State == compose.On:
		c.Remedy = "git omh unuse " + notice.Command(words...)
	case entry.Unlisted():
		c.Remedy = "git omh use " + notice.Command(words...)
	}
	for _, rule := range profile.Rules {
		if entry.Kind == compose.Rules && rule.Name == entry.Name && rule.Tier == entry.Tier {
			c.Bytes = len(rule.Marked())
		}
	}
	for _, a := range resolved.Under(string(entry.Kind), entry.Name) {
		c.Overrides = append(c.Overrides, settings.Row{Key: a.Key.String(), DecidedBy: a.Origin})
	}
	return c
}
