package curate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/tomledit"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

func useKey(kind compose.Kind) settings.Key { return settings.Key{"use", string(kind)} }

// Use selects entries. A list that takes everything stays as it is.
func (e Editor) Use(ctx context.Context, kind compose.Kind, names []string) (Change, error) {
	for _, name := range names {
		if err := e.checkUsable(kind, name); err != nil {
			return Change{}, err
		}
	}
	return e.Extend(ctx, kind, names)
}

// Extend is Use for entries that have only just been made, and that the profile doesn't know.
func (e Editor) Extend(ctx context.Context, kind compose.Kind, names []string) (Change, error) {
	summary := "using " + describe(kind, names)
	change, err := e.edit(ctx, []settings.Key{useKey(kind)}, func(doc *tomledit.Document) error {
		list := e.list(doc, kind)
		if slices.Contains(list, compose.Everything) {
			summary += ", since [use] takes all " + string(kind)
			return nil
		}
		return setList(doc, kind, union(list, names))
	})
	change.Summary = summary
	return change, err
}

// Unuse deselects entries. Where the list takes everything, it spells out the rest.
func (e Editor) Unuse(ctx context.Context, kind compose.Kind, names []string) (Change, error) {
	change, err := e.edit(ctx, []settings.Key{useKey(kind)}, func(doc *tomledit.Document) error {
		list := e.spellOut(e.list(doc, kind), kind)
		for _, name := range names {
			if !slices.Contains(list, name) {
				if err := e.checkUsable(kind, name); err != nil {
					return err
				}
			}
		}
		return setList(doc, kind, without(list, names))
	})
	change.Summary = "not using " + describe(kind, names)
	return change, err
}

// UseAll lists every entry of the kinds, after those that are listed already.
func (e Editor) UseAll(ctx context.Context, kinds []compose.Kind) (Change, error) {
	var keys []settings.Key
	var counts []string
	for _, kind := range kinds {
		keys = append(keys, useKey(kind))
		if len(e.offered(kind)) > 0 {
			counts = append(counts, notice.Count(len(e.offered(kind)), kind.Noun()))
		}
	}
	change, err := e.edit(ctx, keys, func(doc *tomledit.Document) error {
		for _, kind := range kinds {
			list := e.list(doc, kind)
			if len(e.offered(kind)) == 0 || doc.Has(useKey(kind)) && slices.Contains(list, compose.Everything) {
				continue
			}
			if err := setList(doc, kind, union(e.spellOut(list, kind), e.offered(kind))); err != nil {
				return err
			}
		}
		return nil
	})
	change.Summary = "using everything: " + strings.Join(counts, ", ")
	if counts == nil {
		change.Summary = "there is nothing to select"
	}
	return change, err
}

// list returns a kind's list as this layer has it, or else as it inherits it.
// It is read under the file's lock, so that commands at once lose nothing.
func (e Editor) list(doc *tomledit.Document, kind compose.Kind) []string {
	if own, isSet := doc.Strings(useKey(kind)); isSet {
		return own
	}
	inherited := []string{compose.Everything}
	for _, file := range e.Settings.Files {
		for _, a := range file.Assignments {
			if rank(file.Layer) < rank(e.Layer) && slices.Equal(a.Key, useKey(kind)) {
				inherited = a.Value.Words
			}
		}
	}
	if !slices.Contains(inherited, compose.Everything) && e.Layer == settings.Local {
		// Scoped rules pass a committed list, so a local one that starts from it has to name them.
		inherited = union(inherited,
			e.names(kind, func(entry compose.Entry) bool { return entry.Scoped && entry.State == compose.On }))
	}
	return without(inherited, e.private(kind))
}

// setList leaves a lone string, such as skills = "one", alone when it already says the same.
func setList(doc *tomledit.Document, kind compose.Kind, list []string) error {
	if have, isSet := doc.Strings(useKey(kind)); isSet && slices.Equal(have, list) {
		return nil
	}
	return doc.Set(useKey(kind), append([]string{}, list...))
}

// spellOut puts names in the place of "*", which keeps the order of composition.
func (e Editor) spellOut(list []string, kind compose.Kind) []string {
	at := slices.Index(list, compose.Everything)
	if at < 0 {
		return list
	}
	return without(slices.Concat(list[:at], without(e.offered(kind), list), list[at:]), []string{compose.Everything})
}

// offered returns the names that this layer may list, in name order.
func (e Editor) offered(kind compose.Kind) []string {
	return without(e.supplied(kind), e.private(kind))
}

func (e Editor) supplied(kind compose.Kind) []string {
	return e.names(kind, func(entry compose.Entry) bool {
		return entry.Tier != compose.FromOmh && entry.State != compose.Missing
	})
}

// private returns the names that this layer must not hold.
func (e Editor) private(kind compose.Kind) []string {
	shared := e.shared()
	return e.names(kind, func(entry compose.Entry) bool { return entry.Scoped && shared })
}

func (e Editor) names(kind compose.Kind, wanted func(compose.Entry) bool) []string {
	var names []string
	for _, entry := range e.Profile.Entries {
		if entry.Kind == kind && entry.Tier != compose.FromSource && wanted(entry) {
			names = append(names, entry.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (e Editor) checkUsable(kind compose.Kind, name string) error {
	if slices.ContainsFunc(e.Profile.Entries,
		func(entry compose.Entry) bool { return entry.Tier == compose.FromSource && entry.Name == name }) {
		return notice.Errorf("%s is a source, which this machine's scopes select and [use] doesn't", name).
			Hinting("%s", notice.Command("git", "omh", "why", name))
	}
	if err := compose.CheckName(name); err != nil {
		return err
	}
	if slices.Contains(e.private(kind), name) {
		return notice.Errorf("the rule %s is for some machines only, so its name stays out of committed files", name).
			Hinting("add --local")
	}
	supplied := e.supplied(kind)
	if slices.Contains(supplied, name) {
		return nil
	}
	feature := name
	if entry, isOwn := base.FindEntry(name); isOwn {
		feature = entry.Feature
	}
	if _, isFeature := base.FindFeature(feature); isFeature {
		return notice.Errorf("%s is omh's own, and goes with the feature %s, which [omh] switches and [use] doesn't",
			name, feature).
			Hinting("git omh repo enable %s, or git omh repo disable %[1]s", feature)
	}
	err := notice.Errorf("there is no %s named %s", kind.Noun(), name)
	for _, other := range compose.Kinds() {
		if slices.Contains(e.supplied(other), name) {
			return err.Hinting("it is one of your %s", other)
		}
	}
	if supplied == nil {
		return err.Hinting("%s writes one, and git omh import brings yours in",
			notice.Command("git", "omh", "config", "edit", string(kind), name))
	}
	return err.Hinting("%s", notice.Suggest(name, supplied, "git omh repo lists them all"))
}

func describe(kind compose.Kind, names []string) string {
	if len(names) == 1 {
		return fmt.Sprintf("the %s %s", kind.Noun(), names[0])
	}
	return fmt.Sprintf("the %ss %s", kind.Noun(), notice.Some(names, 8))
}
