package adapters

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/compose/plugin"
	"github.com/git-omh/git-omh/internal/notice"
)

// PluginsBinding is for a harness that loads the catalogue's plugins as they are.
type PluginsBinding struct {
	// Argument makes it load the one in {{dir}}.
	Argument string `toml:"argument"`
	// Data is the folder below ~/ that it gives the plugin {{name}}. The servers that omh starts must have the same.
	Data string `toml:"data"`
}

// PluginPlaces says where the harness has plugins, given the folders of the profile and of its home.
func (a *Adapter) PluginPlaces(profileDir, homeDir string) compose.PluginPlaces {
	data := "~/.local/share/omh/plugins/{{name}}"
	if a.Plugins != nil {
		data = cmp.Or(a.Plugins.Data, data)
	}
	return compose.PluginPlaces{Profile: profileDir, Data: path.Join(homeDir, strings.TrimPrefix(data, "~/"))}
}

// A part is an entry that came out of a plugin.
type part struct {
	kind compose.Kind
	name string
}

// plugins stages each plugin whole. A harness that can't load one gets its parts as entries of their own kinds.
// It returns the arguments that the harness needs.
func (r *renderer) plugins() (args []string) {
	r.parts = map[part]string{}
	for _, p := range r.profile.Plugins {
		dir := compose.PluginDir(r.target.Profile, p.Name)
		r.Folders = append(r.Folders, Folder{dir, p.Dir})
		r.staged(compose.Plugins, p.Name, dir)
		for _, file := range slices.Sorted(maps.Keys(p.Overlay)) {
			r.file(path.Join(dir, file), p.Overlay[file])
		}
		if p.Programs() != "" {
			r.Seeds = append(r.Seeds, File{Path: path.Join(r.pluginVariables(p.Name)[plugin.DataVariable], ".keep")})
		}
		if r.adapter.Plugins != nil {
			args = append(args, strings.ReplaceAll(r.adapter.Plugins.Argument, "{{dir}}", dir))
		}
	}
	if r.adapter.Plugins != nil {
		return args
	}
	// Every skill has its name before any command does, since some harnesses keep commands as skills.
	for _, p := range r.profile.Plugins {
		r.unpackSkills(p)
	}
	for _, p := range r.profile.Plugins {
		r.unpackDocuments(p, compose.Commands)
		r.unpackDocuments(p, compose.Subagents)
		r.unpackHooks(p)
		r.lose(compose.Plugins, p.Name, p.Lost)
	}
	return nil
}

func (r *renderer) pluginVariables(name string) map[string]string {
	return r.profile.Plugin(name).Variables(r.adapter.PluginPlaces(r.target.Profile, r.target.Home))
}

func (r *renderer) hasSkill(name string) bool {
	return slices.ContainsFunc(r.profile.Skills, func(s compose.Skill) bool { return s.Name == name })
}

// unpackSkills puts the plugin's name before one that is taken, as unpackDocuments does.
func (r *renderer) unpackSkills(p compose.Plugin) {
	for _, folder := range p.Skills {
		name := path.Base(path.Join(p.Name, folder)) // a plugin may be one skill, in its own folder
		s := compose.Skill{Name: name, Dir: filepath.Join(p.Dir, folder), Plugin: p.Name}
		if r.hasSkill(s.Name) {
			s.Name, s.Renamed = r.qualify(p, compose.Skills, s.Name), true
		}
		r.parts[part{compose.Skills, s.Name}] = p.Name
		r.profile.Skills = append(r.profile.Skills, s)
	}
}

func (r *renderer) unpackDocuments(p compose.Plugin, kind compose.Kind) {
	from, to := p.Commands, &r.profile.Commands
	if kind == compose.Subagents {
		from, to = p.Subagents, &r.profile.Subagents
	}
	fill := compose.Filler(r.pluginVariables(p.Name))
	asSkills := kind == compose.Commands && r.adapter.Commands != nil && r.adapter.Commands.areSkills()
	for _, written := range from {
		d := compose.Document{Name: written.Name, File: written.File, Text: fill(written.Text)}
		d.Origin.Harness = catalogueHarness
		d.Name = calledName(kind, d)
		sameName := func(other compose.Document) bool { return calledName(kind, other) == d.Name }
		if slices.ContainsFunc(*to, sameName) || asSkills && r.hasSkill(d.Name) {
			d.Name, d.Renamed = r.qualify(p, kind, d.Name), true
		}
		r.parts[part{kind, d.Name}] = p.Name
		if err := compose.CheckName(d.Name); err != nil {
			r.drop(kind, d.Name, "%v", err)
			continue
		}
		*to = append(*to, d)
	}
}

// calledName is the name that a harness knows a document by.
func calledName(kind compose.Kind, document compose.Document) string {
	if kind != compose.Subagents {
		return document.Name
	}
	e, _ := readEntry(kind, document) // rendering it reports a fault
	return e.name
}

func (r *renderer) qualify(p compose.Plugin, kind compose.Kind, name string) string {
	qualified := p.Name + "-" + name
	r.qualified = append(r.qualified, fmt.Sprintf("the %s %s", kind.Noun(), qualified))
	return qualified
}

func (r *renderer) unpackHooks(p compose.Plugin) {
	variables := r.pluginVariables(p.Name)
	for _, hook := range p.Scripts {
		hook.Env = variables
		r.parts[part{compose.Hooks, hook.Name}] = p.Name
		r.profile.Hooks = append(r.profile.Hooks, hook)
	}
}

// notePlugins gives one notice for each plugin that loses a part. It returns the other losses.
func (r *renderer) notePlugins() (others []Dropped) {
	if r.qualified != nil {
		r.Notices = append(r.Notices, notice.New("renamed",
			"these have their plugin's name in front, since another entry has theirs: %s", notice.Some(r.qualified, 8)))
	}
	losses := map[string][]Dropped{}
	for _, d := range r.Dropped {
		owner := r.parts[part{d.Kind, d.Name}]
		if owner == "" {
			others = append(others, d)
		} else {
			losses[owner] = append(losses[owner], d)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(losses)) {
		var lines []string
		for _, group := range byCause(losses[name]) {
			lines = append(lines, notice.EscapeLine(group.String()))
		}
		r.Notices = append(r.Notices, notice.New("dropped", "%s drops part of the plugin %s", r.adapter.Name, name).
			Showing(strings.Join(lines, "\n")).
			Hinting("launch %s for it, or leave it out with %s", catalogueHarness,
				notice.Command("git", "omh", "unuse", "--local", string(compose.Plugins), name)))
	}
	return others
}
