package cost

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// Paid says when an entry's text enters the context, in the manifest's words.
type Paid string

// When text is paid for: in every request, at each session start, or each time a hook fires or an entry is used.
const (
	Always Paid = "always"
	Start  Paid = "start"
	Call   Paid = "call"
)

// A Charge is what something adds at each of the three times.
type Charge struct {
	Always Size `json:"always"`
	Start  Size `json:"start"`
	Call   Size `json:"call"`
}

func free() Charge { return Charge{sized(Exactly, 0), sized(Exactly, 0), sized(Exactly, 0)} }

func charge(paid Paid, size Size) Charge {
	c := free()
	switch paid {
	case Always:
		c.Always = size
	case Start:
		c.Start = size
	case Call:
		c.Call = size
	}
	return c
}

func (c Charge) plus(other Charge) Charge {
	return Charge{c.Always.Plus(other.Always), c.Start.Plus(other.Start), c.Call.Plus(other.Call)}
}

// An Entry is one entry of the profile, with its charge.
type Entry struct {
	Kind compose.Kind `json:"kind"`
	Name string       `json:"name"`
	// Feature is empty for the user's and the project's own entries.
	Feature string `json:"feature,omitempty"`
	Charge
}

// A Feature is the sum of one of omh's features.
type Feature struct {
	Name string `json:"name"`
	Charge
}

// Context is all that a profile puts into the model's context.
type Context struct {
	Entries  []Entry   `json:"entries"`
	Features []Feature `json:"features"`
	Total    Charge    `json:"total"`
}

// Of measures a profile, leaving out what a harness drops whole.
func Of(profile *compose.Profile, dropped []adapters.Dropped) Context {
	c := Context{Entries: []Entry{}, Features: []Feature{}, Total: free()}
	for _, entry := range entriesOf(profile) {
		if slices.ContainsFunc(dropped, func(d adapters.Dropped) bool {
			return d.Kind == entry.Kind && d.Name == entry.Name && !d.Partial
		}) {
			continue
		}
		c.Entries, c.Total = append(c.Entries, entry), c.Total.plus(entry.Charge)
		if at := slices.IndexFunc(c.Features, func(f Feature) bool { return f.Name == entry.Feature }); at >= 0 {
			c.Features[at].Charge = c.Features[at].plus(entry.Charge)
		} else if entry.Feature != "" {
			c.Features = append(c.Features, Feature{entry.Feature, entry.Charge})
		}
	}
	slices.SortFunc(c.Features, func(a, b Feature) int { return cmp.Compare(a.Name, b.Name) })
	return c
}

func entriesOf(profile *compose.Profile) []Entry {
	var entries []Entry
	add := func(kind compose.Kind, name string, c Charge) {
		entry := Entry{Kind: kind, Name: name, Charge: c}
		if own, ok := findOwn(profile, kind, name); ok {
			// A rule's text is at hand. What a hook captures or a server offers is known from the manifest.
			entry.Feature = own.Feature
			if kind != compose.Rules {
				entry.Charge = charge(Paid(own.Measured.Paid), sized(AtMost, own.Measured.Bytes))
			}
		}
		entries = append(entries, entry)
	}
	for _, rule := range profile.Rules {
		paid := Always
		if rule.Paths != nil {
			paid = Call
		}
		add(compose.Rules, rule.Name, charge(paid, sized(Exactly, len(rule.Marked()))))
	}
	for _, skill := range profile.Skills {
		add(compose.Skills, skill.Name, ofSkill(skill.Name, skill.Dir))
	}
	for _, command := range profile.Commands {
		add(compose.Commands, command.Name, listed(command.Name, command.Text))
	}
	for _, subagent := range profile.Subagents {
		add(compose.Subagents, subagent.Name, listed(subagent.Name, subagent.Text))
	}
	// One of omh's entries may be several hooks in a row.
	for _, hook := range slices.CompactFunc(slices.Clone(profile.Hooks), func(a, b hooks.Hook) bool {
		return a.Name == b.Name
	}) {
		add(compose.Hooks, hook.Name, spoken(hook))
	}
	for _, server := range profile.Servers {
		// Only running a server would tell how long its tools' descriptions are.
		add(compose.MCP, server.Name, charge(Always, Size{Bound: Unknown}))
	}
	for _, plugin := range profile.Plugins {
		add(compose.Plugins, plugin.Name, ofPlugin(plugin))
	}
	return entries
}

// findOwn returns the manifest's entry. The names of an editor's are not reserved, so the profile says whose one is.
func findOwn(profile *compose.Profile, kind compose.Kind, name string) (base.Entry, bool) {
	own, found := base.FindEntry(name)
	forEditor := slices.ContainsFunc(profile.Servers, func(s compose.Server) bool {
		return s.Own && s.Name == base.EditorServer
	})
	if !found && forEditor {
		own, found = base.FindEditorEntry(name)
	}
	return own, found && own.Kind == string(kind)
}

func ofSkill(name, dir string) Charge {
	text, err := textfile.Read(filepath.Join(dir, compose.SkillFile), name)
	if err != nil {
		return charge(Always, Size{Bound: Unknown}).plus(charge(Call, Size{Bound: Unknown}))
	}
	return listed(name, text)
}

// ofPlugin adds up its parts, apart from its servers, which are among the profile's.
func ofPlugin(plugin compose.Plugin) Charge {
	sum := free()
	for _, folder := range plugin.Skills {
		dir := filepath.Join(plugin.Dir, folder)
		sum = sum.plus(ofSkill(filepath.Base(dir), dir))
	}
	for _, document := range slices.Concat(plugin.Commands, plugin.Subagents) {
		sum = sum.plus(listed(document.Name, document.Text))
	}
	for _, hook := range plugin.Scripts {
		sum = sum.plus(spoken(hook))
	}
	return sum
}

// listed is the charge of an entry that the model knows by its name and description, and reads when it is used.
func listed(name, text string) Charge {
	front, body := textfile.SplitFrontMatter(text)
	listing := Size{Bound: Unknown}
	if fields, err := textfile.FrontMatterFields(front, name); err == nil {
		description, _ := fields["description"].(string)
		listing = sized(Exactly, len(name)+len(description))
	}
	return charge(Always, listing).plus(charge(Call, sized(Exactly, len(body))))
}

// checkOutput is about what a failed check says: the end of its output, after one sentence.
const checkOutput = 3100

func spoken(hook hooks.Hook) Charge {
	paid := Call
	if hook.On == hooks.SessionStart {
		paid = Start
	}
	switch hook.Action {
	case hooks.Run:
		return free()
	case hooks.Check:
		return charge(paid, sized(AtMost, checkOutput))
	case hooks.Inject, hooks.Refuse:
		return charge(paid, OfText(hook.Body))
	}
	return charge(paid, Size{Bound: Unknown})
}

// OfText measures the text of an inject or a refuse, whose variables are unknown.
func OfText(text string) Size {
	fixed, whole := hooks.FixedText(text)
	size := sized(Exactly, len(fixed))
	if !whole {
		return size.Plus(Size{Bound: Unknown})
	}
	return size
}
