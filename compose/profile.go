// Package compose resolves the catalogue, a repository's selection, its hooks and
// rules, and omh's manifest into a Profile. It knows no harness.
package compose

import (
	"slices"
	"strings"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/markdown"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/scoped"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A Profile is everything that an agent is given, in no harness's terms.
type Profile struct {
	Rules     []Rule
	Skills    []Skill
	Commands  []Document
	Subagents []Document
	Hooks     []hooks.Hook
	Servers   []Server
	Plugins   []Plugin

	// Owner has the catalogue, whose scripts and harness settings are read for the harness that uses them.
	Owner home.Home

	// NoteKeys is the repository's memory.toml, or empty if it has none.
	NoteKeys string

	// Project says where the project's rules were found, once AddProjectRules has looked.
	Project ProjectRules
	// RepoSkills and RepoFiles are what else it found there for agents.
	RepoSkills []RepoSkill
	RepoFiles  []RepoFile
	// Entries accounts for every entry, used or not, and Features for every feature.
	Entries  []Entry
	Features []Feature
	Notices  []notice.Notice
	// Dormant are faults in entries that aren't selected. They stop a check, not a launch.
	Dormant []error
	// Scoped holds the AGENTS.COMPOSE.md files that were found, in scope or not.
	Scoped scoped.Result

	// written holds the user's rules as their files have them, before any heading is merged.
	written []markdown.Document
}

// A Tier is who supplied an entry.
type Tier string

// The tiers.
const (
	FromSource    Tier = "source"
	FromCatalogue Tier = "catalogue"
	FromProject   Tier = "project"
	FromOmh       Tier = "omh"
)

// A State is whether an entry is in the profile.
type State string

// The states. Missing is a selected name that nobody supplies.
const (
	On      State = "on"
	Off     State = "off"
	Missing State = "missing"
)

// An Entry is one name in the catalogue, the project or the manifest, with what became of it.
type Entry struct {
	Kind  Kind   `json:"kind"`
	Name  string `json:"name"`
	Tier  Tier   `json:"tier,omitempty"`
	State State  `json:"state"`
	// File is where the entry is kept, as the user would type it.
	File      string          `json:"file,omitempty"`
	Reason    string          `json:"reason"`
	DecidedBy settings.Origin `json:"decided_by"`
	// Scoped marks a rule for some machines only, whose name must stay out of committed files.
	Scoped bool `json:"scoped,omitempty"`
}

// A Feature is one of omh's features, with the place that switched it.
type Feature struct {
	Name      string          `json:"name"`
	State     State           `json:"state"`
	DecidedBy settings.Origin `json:"decided_by"`
}

// A Rule is one section of the agent's instructions.
type Rule struct {
	Name string `json:"name"`
	Tier Tier   `json:"tier"`
	// From completes the sentence "Rules from …".
	From string `json:"from"`
	Text string `json:"text"`
	// Paths are the patterns of the files that it is for. None means all.
	Paths []string `json:"paths,omitempty"`

	// Places are where a harness may find one of the project's rules by itself.
	Places []Place `json:"-"`
	// Untracked marks one that is in the user's checkout alone.
	Untracked bool `json:"-"`
}

// MarkerPrefix starts the line that says where a composed rule came from.
const MarkerPrefix = "> Rules from "

// Marked returns the rule under its marker. The marker is visible text, since
// some harnesses strip comments.
func (r Rule) Marked() string {
	marked := MarkerPrefix + r.From
	if r.Paths != nil {
		marked += ", only for the files " + strings.Join(r.Paths, ", ")
	}
	marked += "\n\n" + strings.Trim(r.Text, "\n") + "\n"
	if r.Tier == FromSource {
		marked += "\n> End of the rules from " + r.Name + ". Where later rules differ, they win.\n"
	}
	return marked
}

// Concat joins rules, each under its marker.
func Concat(rules []Rule) string {
	marked := make([]string, len(rules))
	for i, rule := range rules {
		marked[i] = rule.Marked()
	}
	return strings.Join(marked, "\n")
}

// A Skill is a folder that is staged whole.
type Skill struct {
	Name, Dir string
	// Renamed says that Name takes the place of the one in its front matter.
	Renamed bool
	// Plugin is the one that it is a part of, if any.
	Plugin string
}

// SkillFile is the file that makes a folder a skill.
const SkillFile = "SKILL.md"

// ManualField is the front matter that keeps the model from starting a skill or a command.
const ManualField = "disable-model-invocation"

// A Document is a command or a subagent: Markdown with front matter.
type Document struct {
	Name, File, Text string
	Origin           Origin
	// Renamed says that Name takes the place of the one in its front matter.
	Renamed bool
}

// Has reports whether one of omh's features is on.
func (p *Profile) Has(feature string) bool {
	return slices.ContainsFunc(p.Features, func(f Feature) bool { return f.Name == feature && f.State == On })
}

// ProjectHooks returns the selected hooks that the repository supplies.
func (p *Profile) ProjectHooks() []hooks.Hook {
	return slices.DeleteFunc(slices.Clone(p.Hooks), func(h hooks.Hook) bool {
		return !slices.ContainsFunc(p.Entries, func(e Entry) bool {
			return e.Kind == Hooks && e.Name == h.Name && e.Tier == FromProject && e.State == On
		})
	})
}

func (p *Profile) notify(n notice.Notice) { p.Notices = append(p.Notices, n) }

// Clone returns a copy whose lists can be changed.
func (p *Profile) Clone() *Profile {
	c := *p
	c.Rules, c.Skills, c.Hooks = slices.Clone(p.Rules), slices.Clone(p.Skills), slices.Clone(p.Hooks)
	c.Commands, c.Subagents = slices.Clone(p.Commands), slices.Clone(p.Subagents)
	c.Servers, c.Notices = slices.Clone(p.Servers), slices.Clone(p.Notices)
	c.Plugins, c.RepoFiles = slices.Clone(p.Plugins), slices.Clone(p.RepoFiles)
	return &c
}
