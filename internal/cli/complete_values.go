package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// valuesOf lists what an argument can be, by its predict tag. It changes nothing, and a fault only shortens the list.
func valuesOf(env *Env, value *kong.Value, earlier []string) []candidate {
	var found []candidate
	switch value.Tag.Get("predict") {
	case "harness":
		return plain(adapters.Names(env.Home))
	case "harness-or-editor":
		return plain(adapters.NamesWithEditors(env.Home))
	case "model":
		if personal, _, _ := workspace.Personal(env.Home); personal != nil {
			return plain(slices.Sorted(maps.Keys(personal.Models)))
		}
	case "workflow":
		personal, _ := workspace.PersonalSettings(env.Home)
		for _, defined := range personal.Workflows() {
			found = append(found, candidate{defined.Name, defined.Description})
		}
	case "feature":
		return plain(base.FeatureNames())
	case "session":
		return sessionNames(env, session.Ready)
	case "removed":
		return sessionNames(env, session.Removed)
	case "entry":
		return entryNames(env, earlier)
	case "kind":
		for _, kind := range compose.Kinds() {
			found = append(found, candidate{word: string(kind)})
		}
	case "setting":
		for _, d := range settings.Definitions() {
			if !strings.Contains(d.Key, "*") {
				found = append(found, candidate{d.Key, d.Doc})
			}
		}
	default:
		if value.Enum != "" {
			return plain(value.EnumSlice())
		}
	}
	return found
}

func plain(words []string) []candidate {
	found := make([]candidate, len(words))
	for i, word := range words {
		found[i].word = word
	}
	return found
}

func sessionNames(env *Env, phase session.Phase) []candidate {
	place, err := env.Place()
	if err != nil {
		return nil
	}
	var found []candidate
	all, _ := place.Sessions.All()
	for _, s := range all {
		if s.Phase == phase {
			found = append(found, candidate{s.Name, s.Launch.Harness + ", from " + s.BaseBranch})
		}
	}
	return found
}

// entryNames lists the user's entries of the kind that was just given. With no kind it lists all that has a name.
func entryNames(env *Env, earlier []string) []candidate {
	var profile *compose.Profile
	if w, _ := env.Workspace(); w != nil {
		profile = w.Profile
	} else {
		_, profile, _ = workspace.Personal(env.Home)
	}
	var kind compose.Kind
	var found []candidate
	if len(earlier) == 0 || kind.UnmarshalText([]byte(earlier[0])) != nil {
		kind, found = "", plain(base.FeatureNames())
	}
	for _, entry := range profile.Entries {
		listed := slices.ContainsFunc(found, func(c candidate) bool { return c.word == entry.Name })
		if !listed && (kind == "" || kind == entry.Kind && entry.Tier != compose.FromOmh) {
			found = append(found, candidate{entry.Name, entry.Kind.Noun() + ", " + string(entry.State)})
		}
	}
	return found
}
