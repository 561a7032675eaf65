package prefs

import (
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/keyed"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// maxValue is the size of the largest value that a person can be asked to read.
const maxValue = 4096

// A Change is a setting that a session has otherwise than it was given. The agent may have made it.
type Change struct {
	Harness string `json:"harness"`
	// File is the catalogue's file, as the user would type it.
	File string `json:"file"`
	Key  string `json:"key"`
	// Was is the catalogue's value, and Value the session's. Either is absent for a key that isn't set.
	Was   json.RawMessage `json:"was,omitempty"`
	Value json.RawMessage `json:"value,omitempty"`
	// Refusal says why it can't be kept.
	Refusal string `json:"refusal,omitempty"`

	key  keyed.Key
	path string
}

// Changes lists what the session has changed in a harness's settings, and the catalogue doesn't have yet.
func Changes(s *session.Session, adapter *adapters.Adapter) ([]Change, error) {
	given, err := readRecord(s)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, file := range adapter.Settings {
		if file.Keep == nil {
			continue
		}
		name := strings.TrimPrefix(file.Path, "~/")
		now, err := readSettings(s, name, file.Whole)
		if err != nil {
			return nil, notice.Errorf("the settings of %s: %w", s.Name, err).Hinting("%s", removalHint(s, name))
		} else if !s.AgentHome().Has(name) {
			continue
		}
		held, label, err := adapter.ReadSettings(s.Store.Home, file)
		if err != nil {
			return nil, err
		}
		beside, err := heldBeside(s, adapter, file)
		if err != nil {
			return nil, err
		}
		seeded := seedOf(adapter, file)
		for _, setting := range now.Since(given.Files[name]) {
			was := held.Get(setting.Key)
			if was == nil && setting.Value != nil {
				was = slices.Concat(beside, seeded).Get(setting.Key)
			}
			// A harness drops from its state any preference that has the default value.
			bookkeeping := file.State && (setting.Value == nil || !file.Keep.Cover(setting.Key))
			if bookkeeping || keyed.Same(was, setting.Value) {
				continue
			}
			change := Change{
				Harness: adapter.Name,
				File:    label,
				Key:     setting.Key.String(),
				Refusal: refusal(file, setting),
				key:     setting.Key,
				path:    filepath.Join(adapter.SettingsDir(s.Store.Home), file.Name),
			}
			if change.Refusal == "" {
				change.Was, change.Value = was, setting.Value
			}
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// heldBeside returns the preferences that the catalogue has in the harness's files of state, other than file.
// Claude Code copies those into its settings, which is no change of the user's.
func heldBeside(s *session.Session, adapter *adapters.Adapter, file adapters.SettingsFile) (keyed.Settings, error) {
	var all keyed.Settings
	for _, other := range adapter.Settings {
		if !other.State || other.Name == file.Name {
			continue
		}
		held, _, err := adapter.ReadSettings(s.Store.Home, other)
		if err != nil {
			return nil, err
		}
		all = append(all, held...)
	}
	return all, nil
}

// seedOf returns what omh itself puts in the file of a new session.
func seedOf(adapter *adapters.Adapter, file adapters.SettingsFile) keyed.Settings {
	for _, seed := range adapter.Files {
		if seed.Seed && seed.Path == file.Path {
			settings, _ := keyed.Parse(seed.Content, seed.Path, file.Whole) // a template may not parse
			return settings
		}
	}
	return nil
}

func readSettings(s *session.Session, name string, whole keyed.Patterns) (keyed.Settings, error) {
	raw, err := read(s, name)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Decode(raw, "~/"+name)
	if err != nil {
		return nil, err
	}
	return keyed.Parse(text, "~/"+name, whole)
}

// refusal lets through only a preference. Any other setting may run a program or lift a limit in every session.
func refusal(file adapters.SettingsFile, setting keyed.Setting) string {
	switch reason := file.Refusal(setting); {
	case reason != "":
		return reason
	case !file.Keep.Cover(setting.Key) || hooks.ScriptsIn(string(setting.Value)) != nil:
		return "omh keeps only preferences that it knows; set it yourself if you want it"
	case len(setting.Value)+len(setting.Key.String()) > maxValue:
		return "it is too long to review"
	}
	return ""
}

// AllChanges is Changes for every harness, since a session may have run several.
func AllChanges(s *session.Session) ([]Change, error) {
	all, err := adapters.All(s.Store.Home)
	if err != nil {
		return nil, err
	}
	changes := []Change{}
	for _, adapter := range all {
		// An adapter shares its files with the one that it extends, and the session's own speaks for both.
		shares := func(other *adapters.Adapter) bool {
			return other.Name == s.Launch.Harness && other.Extends == adapter.Name
		}
		if adapter.Extends != "" && adapter.Name != s.Launch.Harness || slices.ContainsFunc(all, shares) {
			continue
		}
		more, err := Changes(s, adapter)
		if err != nil {
			return nil, err
		}
		changes = append(changes, more...)
	}
	return changes, nil
}

// Keepable returns the changes that are not refused.
func Keepable(changes []Change) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Refusal != "" })
}

// Keep writes changes into the catalogue. It doesn't read the session again, so the user gets what they were shown.
func Keep(ctx context.Context, h home.Home, changes []Change) error {
	byFile := map[string]keyed.Settings{}
	for _, change := range Keepable(changes) {
		byFile[change.path] = append(byFile[change.path], keyed.Setting{Key: change.key, Value: change.Value})
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		if err := catalogue.ChangeSettings(ctx, h, path, byFile[path]...); err != nil {
			return err
		}
	}
	return nil
}
