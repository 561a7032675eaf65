package compose

import (
	"slices"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// switchFeatures applies [omh].
func (c *composer) switchFeatures() {
	for _, file := range c.Settings.Files {
		for _, a := range file.Assignments {
			if !a.Key.Under("omh") {
				continue
			}
			err := CheckFeature(a.Key[1])
			if _, isEntry := base.FindEntry(a.Key[1]); err != nil && isEntry {
				c.fail(err.At(a.File, a.Line))
			} else if err != nil {
				c.notify(notice.New("unknown-setting", "%s: %v, and is ignored", a.Origin, err).Hinting("%s", err.Hint))
			}
		}
	}
	for _, name := range base.FeatureNames() {
		feature := Feature{Name: name, State: On, DecidedBy: settings.Origin{Layer: settings.Default}}
		if a, isSet := c.Settings.Lookup("omh", name); isSet {
			feature.DecidedBy = a.Origin
			if !a.Value.On() {
				feature.State = Off
			}
		}
		if name == "guard" && feature.State == Off && c.byRepository(feature.DecidedBy) {
			c.notify(notice.New("protection-off", "%s: this repository turns off guard", feature.DecidedBy).
				Hinting("git omh repo enable --local guard"))
		}
		c.Features = append(c.Features, feature)
	}
}

// CheckFeature refuses a name that [omh] doesn't take.
func CheckFeature(name string) *notice.Error {
	if _, ok := base.FindFeature(name); ok {
		return nil
	}
	if entry, ok := base.FindEntry(name); ok {
		return notice.Errorf("%s is a %s of the feature %s, and [omh] takes features",
			name, Kind(entry.Kind).Noun(), entry.Feature).
			Hinting("%s", entry.Remove)
	}
	known := base.FeatureNames()
	return notice.Errorf("%s is not a feature", name).
		Hinting("%s", notice.Suggest(name, known, "the features are "+notice.Some(known, len(known))))
}

// addFeatures generates omh's own content. Its hooks go first, and its rules last.
func (c *composer) addFeatures() {
	facts := base.Facts{Git: c.Settings.Git, Remotes: c.Remotes, DenyCommands: c.Settings.DenyCommands}
	var own []hooks.Hook
	for i, feature := range base.Features() {
		switched := c.Features[i]
		for _, entry := range feature.Entries {
			kind := Kind(entry.Kind)
			c.Entries = append(c.Entries, Entry{Kind: kind, Name: entry.Name, Tier: FromOmh, State: switched.State,
				Reason: "part of the feature " + feature.Name, DecidedBy: switched.DecidedBy})
			if switched.State == Off || c.RepoOnly {
				continue
			}
			content, err := feature.Render(entry, facts)
			switch {
			case err != nil:
				c.fail(err)
			case kind == Rules:
				c.Rules = append(c.Rules, Rule{
					Name: entry.Name,
					Tier: FromOmh,
					From: "omh: " + entry.Name,
					Text: content.Text,
				})
			case kind == MCP:
				c.Servers = append(c.Servers, Server{
					Name:    entry.Name,
					Own:     true,
					Command: content.Server[0],
					Args:    content.Server[1:],
				})
			default:
				own = append(own, content.Hooks...)
			}
		}
	}
	c.Hooks = slices.Concat(own, c.Hooks)
}
