package curate

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/tomledit"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// Switch turns a feature on or off.
func (e Editor) Switch(ctx context.Context, feature string, on bool) (Change, error) {
	if err := e.checkFeature(feature, on); err != nil {
		return Change{}, err
	}
	key := settings.Key{"omh", feature}
	change, err := e.edit(ctx, []settings.Key{key}, func(doc *tomledit.Document) error { return doc.Set(key, on) })
	change.Summary = "the feature " + feature + " is off"
	if on {
		change.Summary = "the feature " + feature + " is on"
	}
	return change, err
}

func (e Editor) checkFeature(name string, on bool) error {
	err := compose.CheckFeature(name)
	if err == nil {
		return nil
	}
	at := slices.IndexFunc(e.Profile.Entries, func(entry compose.Entry) bool {
		return entry.Name == name && entry.Tier != compose.FromOmh
	})
	if at < 0 {
		return err
	}
	kind, verb := e.Profile.Entries[at].Kind, "unuse"
	if on {
		verb = "use"
	}
	return notice.Errorf("%s is a %s, and not one of omh's features", name, kind.Noun()).
		Hinting("%s", notice.Command("git", "omh", verb, string(kind), name))
}

// Set gives a setting the value that was typed as words.
func (e Editor) Set(ctx context.Context, name string, words []string) (Change, error) {
	key, err := parseKey(name)
	if err != nil {
		return Change{}, err
	}
	definition, known := settings.Define(key)
	if !known {
		return Change{}, unknown(key)
	}
	a := settings.Assignment{Key: key}
	if a.Value, err = definition.Typed(key, words); err != nil {
		return Change{}, err
	}
	if err := e.admit(definition, a); err != nil {
		return Change{}, err
	}
	change, err := e.edit(ctx, []settings.Key{key}, func(doc *tomledit.Document) error {
		return doc.Set(key, a.Value.Native())
	})
	change.Summary = fmt.Sprintf("%s = %s", key, a.Shown())
	return change, err
}

// admit refuses an assignment that the layer would ignore, fail on or leak.
func (e Editor) admit(definition settings.Definition, a settings.Assignment) error {
	switch {
	case definition.Class == settings.PersonalOnly && e.Layer != settings.Personal:
		return notice.Errorf("only your personal settings can set %s", a.Key).
			Hinting("git omh config set %s VALUE", a.Key)
	case e.shared() && a.Secret():
		return notice.Errorf("the value of %s looks like a secret, and %s is committed", a.Key, e.file().Name()).
			Hinting("keep it in an untracked %s, with git omh repo set; or share a reference such as '${NAME}'",
				settings.LocalFile)
	case a.Key.Under("omh"):
		return e.checkFeature(a.Key[1], a.Value.On())
	case a.Key.Under("use"):
		for _, name := range without(a.Value.Words, []string{compose.Everything}) {
			if err := compose.CheckSelectable(compose.Kind(a.Key[1]), name); err != nil {
				return err
			}
		}
	}
	return nil
}

// Unset removes a key or a table, even one that omh doesn't know.
func (e Editor) Unset(ctx context.Context, name string) (Change, error) {
	key, err := parseKey(name)
	if err != nil {
		return Change{}, err
	}
	change, err := e.edit(ctx, nil, func(doc *tomledit.Document) error {
		if !doc.Has(key) && !settings.Known(key) {
			return unknown(key)
		}
		return doc.Unset(key)
	})
	change.Summary = fmt.Sprintf("%s is not set", key)
	for _, file := range slices.Backward(e.Settings.Files) {
		at := slices.IndexFunc(file.Assignments, func(a settings.Assignment) bool {
			return slices.Equal(a.Key, key) || a.Key.Under(key...)
		})
		if at >= 0 && file.Layer != e.Layer {
			a := settings.Assignment{Key: key, Origin: file.Assignments[at].Origin}
			change.Notices = append(change.Notices, notice.New("still-set", "%s still sets %s", a.Origin, key).
				Hinting("%s", unsetCommand(a)))
			break
		}
	}
	return change, err
}

func parseKey(name string) (settings.Key, error) { return tomledit.ParseKey(name) }

func unknown(key settings.Key) error {
	hint := "git omh config lists them"
	if miss := settings.NearMiss(key); miss != "" {
		hint = "did you mean " + miss + "? " + hint
	}
	return notice.Usagef("%s is not a setting", key).Hinting("%s", hint)
}
