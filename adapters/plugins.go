package adapters

import (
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
		if r.adapter.Plugins == nil {
			r.unpack(p)
			continue
		}
		args = append(args, strings.ReplaceAll(r.adapter.Plugins.Argument, "{{dir}}", dir))
		for _, file := range slices.Sorted(maps.Keys(p.Overlay)) {
			r.file(path.Join(dir, file), p.Overlay[file])
		}
	}
	return args
}

func (r *renderer) unpack(p compose.Plugin) {
	variables := compose.PluginVariables(p.Name, r.target.Profile, r.target.Home)
	fill := compose.Filler(variables)
	for _, folder := range p.Skills {
		s := compose.Skill{Name: path.Base(path.Join(p.Name, folder)), Dir: filepath.Join(p.Dir, folder), Plugin: p.Name}
		if slices.ContainsFunc(r.profile.Skills, func(other compose.Skill) bool { return other.Name == s.Name }) {
			s.Name, s.Renamed = p.Name+"-"+s.Name, true
		}
		r.profile.Skills, r.parts[part{compose.Skills, s.Name}] = append(r.profile.Skills, s), p.Name
	}
	add := func(kind compose.Kind, to []compose.Document, parts []plugin.Document) []compose.Document {
		for _, written := range parts {
			d := compose.Document{Name: written.Name, File: written.File, Text: fill(written.Text)}
			d.Origin.Harness = catalogueHarness
			if slices.ContainsFunc(to, func(other compose.Document) bool { return other.Name == d.Name }) {
				d.Name, d.Renamed = p.Name+"-"+d.Name, true
			}
			r.parts[part{kind, d.Name}] = p.Name
			if err := compose.CheckName(d.Name); err != nil {
				r.drop(kind, d.Name, "%v", err)
				continue
			}
			to = append(to, d)
		}
		return to
	}
	r.profile.Commands = add(compose.Commands, r.profile.Commands, p.Commands)
	r.profile.Subagents = add(compose.Subagents, r.profile.Subagents, p.Subagents)
	for _, hook := range p.Scripts {
		hook.Env, r.parts[part{compose.Hooks, hook.Name}] = variables, p.Name
		r.profile.Hooks = append(r.profile.Hooks, hook)
	}
	if p.Programs() != "" {
		r.Seeds = append(r.Seeds, File{Path: path.Join(variables[plugin.DataVariable], ".keep")})
	}
	r.lose(compose.Plugins, p.Name, p.Lost)
}

// notePluginLosses gives one notice for each plugin that loses a part. It returns the other losses.
func (r *renderer) notePluginLosses() (others []Dropped) {
	lines := map[string][]string{}
	for _, d := range r.Dropped {
		owner := r.parts[part{d.Kind, d.Name}]
		if owner == "" {
			others = append(others, d)
			continue
		}
		what := "the " + d.Kind.Noun() + " " + d.Name
		if d.Partial {
			what = "part of " + what
		}
		lines[owner] = append(lines[owner], notice.EscapeLine(what+": "+d.Reason))
	}
	for _, name := range slices.Sorted(maps.Keys(lines)) {
		r.Notices = append(r.Notices, notice.New("dropped", "%s drops part of the plugin %s", r.adapter.Name, name).
			Showing(strings.Join(lines[name], "\n")).
			Hinting("launch %s for it, or leave it out with %s", catalogueHarness,
				notice.Command("git", "omh", "unuse", "--local", string(compose.Plugins), name)))
	}
	return others
}
