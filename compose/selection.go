package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// Everything in a [use] list stands for each entry that the list doesn't name.
const Everything = "*"

const notListed = "not listed in [use]"

// Unlisted reports whether the entry is off only because a [use] list leaves it out.
func (e Entry) Unlisted() bool { return e.Reason == notListed }

// choose applies [use] to a kind's offers, accounts for each, and returns the chosen in order.
func (c *composer) choose(kind Kind, offers []offer) []offer {
	use, explicit := c.Settings.Lookup("use", string(kind))
	reason := "listed in [use]"
	if !explicit {
		use.Layer, use.Value.Words = settings.Default, []string{Everything}
	}
	if slices.Contains(use.Value.Words, Everything) {
		reason = "[use] takes all " + string(kind)
	}
	winners := map[string]offer{}
	for _, o := range offers {
		if loser, shadowed := winners[o.name]; shadowed {
			c.account(kind, loser, Off, "replaced by "+o.file, settings.Origin{Layer: settings.Committed, File: o.file})
		}
		winners[o.name] = o
	}
	var chosen []offer
	for _, name := range c.wanted(use, offers) {
		if o, offered := winners[name]; offered {
			chosen = append(chosen, o)
			c.account(kind, o, On, reason, use.Origin)
			delete(winners, name)
		} else if !c.RepoOnly {
			c.noteMissing(kind, name, use.Origin)
		}
	}
	for _, o := range offers {
		if winners[o.name].file == o.file {
			c.account(kind, o, Off, notListed, use.Origin)
		}
	}
	return chosen
}

// wanted spells a [use] list out, with each name once.
func (c *composer) wanted(use settings.Assignment, offers []offer) []string {
	listed, seen := map[string]bool{}, map[string]bool{}
	for _, name := range use.Value.Words {
		listed[name] = true
	}
	var names []string
	for _, name := range use.Value.Words {
		if name != Everything {
			if err := CheckSelectable(Kind(use.Key[1]), name); err != nil {
				c.fail(err.At(use.File, use.Line))
			} else {
				names = append(names, name)
			}
			continue
		}
		for _, o := range slices.SortedStableFunc(slices.Values(offers), byName) {
			if !listed[o.name] {
				names = append(names, o.name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
}

// CheckSelectable refuses a name that has no place in a [use] list.
func CheckSelectable(kind Kind, name string) *notice.Error {
	if err := CheckName(name); err != nil {
		return err
	}
	if CheckOwnName(kind, name) == nil {
		return nil
	}
	entry, _ := base.FindEntry(name)
	return notice.Errorf("%s is a %s of the feature %s, which [omh] switches and [use] doesn't",
		name, Kind(entry.Kind).Noun(), entry.Feature).
		Hinting("take it out of [use]; to turn the feature off, run %s", entry.Remove)
}

func (c *composer) account(kind Kind, o offer, state State, reason string, by settings.Origin) {
	c.Entries = append(c.Entries, Entry{
		Kind:      kind,
		Name:      o.name,
		Tier:      o.tier,
		State:     state,
		File:      o.file,
		Reason:    reason,
		DecidedBy: by,
	})
	if state != Off || kind != Hooks {
		return
	}
	hook, err := o.hook()
	if err != nil {
		c.Dormant = append(c.Dormant, err)
	} else if o.tier == FromCatalogue && hook.MayRefuse() && c.byRepository(by) {
		c.notify(notice.New("protection-off", "%s: this repository turns off your refusing hook %s", by, o.name).
			Hinting("%s", keepHookHint(o.name, reason)))
	}
}

func keepHookHint(name, reason string) string {
	if reason == notListed {
		return notice.Command("git", "omh", "use", "--local", "hooks", name)
	}
	return "rename your hook, so that both run"
}

// byRepository reports whether a decision came with the clone.
func (c *composer) byRepository(by settings.Origin) bool {
	return by.Layer == settings.Committed ||
		slices.ContainsFunc(c.Settings.Files, func(f *settings.File) bool { return f.Layer == by.Layer && !f.Believed })
}

func (c *composer) noteMissing(kind Kind, name string, by settings.Origin) {
	c.Entries = append(c.Entries, Entry{
		Kind:      kind,
		Name:      name,
		State:     Missing,
		Reason:    "listed in [use], but not in the catalogue",
		DecidedBy: by,
	})
	c.notify(notice.New("missing-entry", "%s: the %s %s is not in your catalogue", by, kind.Noun(), name).
		Hinting("%s", InstallHint(c.Settings, kind, name)))
}

// InstallHint is the command that would bring a missing entry into the catalogue.
func InstallHint(s *settings.Settings, kind Kind, name string) string {
	switch {
	case kind == MCP:
		return notice.Command("git", "omh", "config", "mcp", "add", name) + " COMMAND"
	case kind != Hooks && len(s.Sources) > 0:
		return "git omh sync"
	default:
		edit := notice.Command("git", "omh", "config", "edit", string(kind), name)
		return edit + " writes it; git omh import or git omh add URL brings it in"
	}
}

func (c *composer) noteUnselected() {
	var groups []string
	var first Entry
	for _, kind := range Kinds() {
		var names []string
		for _, entry := range c.Entries {
			if entry.Kind == kind && entry.Unlisted() {
				names = append(names, entry.Name)
				if first.Name == "" {
					first = entry
				}
			}
		}
		if names != nil {
			groups = append(groups, fmt.Sprintf("%s %s", kind, strings.Join(names, ", ")))
		}
	}
	if groups != nil {
		c.notify(notice.New("unselected", "not selected here: %s", strings.Join(groups, "; ")).
			Hinting("%s, or git omh use --all", notice.Command("git", "omh", "use", string(first.Kind), first.Name)))
	}
}
