package compose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose/plugin"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Plugin is a folder that is staged whole. Its servers are among the profile's.
type Plugin struct {
	// Contents.Name is what the plugin calls itself, and Name what the catalogue does.
	plugin.Contents
	Name, Dir string
	// Release says which version it is, if it was imported or added.
	Release string
	// Scripts are those of its hooks that any harness can run. Lost names the parts that only its own can use.
	Scripts []hooks.Hook
	Lost    []string
	// Overlay holds files that take the place of its own, so that its harness doesn't start its servers again.
	Overlay map[string]string
}

// PluginDir is where a plugin goes, below the folder that a profile is staged in.
func PluginDir(profileDir, name string) string { return path.Join(profileDir, string(Plugins), name) }

func (c *composer) addPlugin(o offer) error {
	p := Plugin{Name: o.name, Dir: filepath.Join(c.Home.Dir, string(Plugins), o.name)}
	var err error
	if p.Contents, err = plugin.Read(p.Dir, c.Home.Label(p.Dir)); err != nil {
		// It is someone else's work, so its faults stop a check and not a launch.
		c.Dormant = append(c.Dormant, err)
		c.notify(notice.New("bad-plugin", "the plugin %s is left out: %v", p.Name, notice.Faults(err)[0]).
			Hinting("correct it, or run %s", notice.Command("git", "omh", "unuse", string(Plugins), p.Name)))
		return nil
	}
	origin, err := readOrigin(c.Home, Plugins, o.name)
	if err != nil {
		return err
	}
	p.Release, p.Lost = origin.Release, slices.Clone(p.Others)
	for i, hook := range p.Hooks {
		if script, err := hook.Script(fmt.Sprintf("plugin-%s-%d", p.Name, i+1)); err != nil {
			p.Lost = append(p.Lost, err.Error())
		} else {
			p.Scripts = append(p.Scripts, script)
		}
	}
	var kept []plugin.Server
	for _, written := range p.Servers {
		if server, isUsable := p.server(written); isUsable {
			c.Servers = append(c.Servers, server)
		} else {
			kept, p.Lost = append(kept, written), append(p.Lost, "the server "+written.Name)
		}
	}
	if len(kept) < len(p.Servers) {
		p.Overlay, err = p.OnlyServers(kept)
	}
	p.Lost = slices.Compact(p.Lost)
	c.Plugins = append(c.Plugins, p)
	return err
}

// server makes one of the plugin's servers omh's to start, so that its secrets stay out of the agent's
// container. It keeps the name that the plugin's own harness gives it, since the plugin's text uses that.
func (p Plugin) server(written plugin.Server) (server Server, isUsable bool) {
	if json.Unmarshal(written.JSON, &server) != nil || written.NeedsOptions() {
		return server, false
	}
	server.Plugin = p.Name
	server.Name = plainName("plugin_"+p.ownName()+"_"+written.Name, '_')
	return server, server.Check() == nil
}

// PluginPlaces say where plugins are, once they are staged.
type PluginPlaces struct {
	// Profile is the folder that the profile is staged in, and Data the one that the plugin {{name}} may write to.
	Profile, Data string
}

// Variables are what the plugin's programs are told.
func (p Plugin) Variables(at PluginPlaces) map[string]string {
	return map[string]string{
		plugin.RootVariable: PluginDir(at.Profile, p.Name),
		plugin.DataVariable: strings.ReplaceAll(at.Data, "{{name}}", plainName(p.ownName(), '-')),
	}
}

// ownName is the one that the plugin's own harness knows it by.
func (p Plugin) ownName() string { return cmp.Or(p.Contents.Name, p.Name) }

// plainName puts other in place of all but letters, digits, dashes and underscores.
func plainName(name string, other rune) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return other
	}, name)
}

// Plugin returns the selected plugin of a name.
func (p *Profile) Plugin(name string) (found Plugin) {
	for _, other := range p.Plugins {
		if other.Name == name {
			found = other
		}
	}
	return found
}

// Filler returns what puts values in place of ${NAME}.
func Filler(variables map[string]string) func(string) string {
	var pairs []string
	for name, value := range variables {
		pairs = append(pairs, "${"+name+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace
}

// PlacedServers returns the servers, with the folders of those from plugins filled in.
func (p *Profile) PlacedServers(at PluginPlaces, projectDir string) []Server {
	servers := slices.Clone(p.Servers)
	for i, s := range servers {
		if s.Plugin == "" || s.Command == "" {
			continue
		}
		variables := p.Plugin(s.Plugin).Variables(at)
		variables[hooks.ProjectVariable()] = projectDir
		fill := Filler(variables)
		s.Command, s.Args = fill(s.Command), slices.Clone(s.Args)
		for i, arg := range s.Args {
			s.Args[i] = fill(arg)
		}
		for name, value := range s.Env {
			variables[name] = fill(value)
		}
		s.Env = variables
		servers[i] = s
	}
	return servers
}

// Programs says what the plugin runs without being asked, or nothing if it runs none.
func (p Plugin) Programs() string {
	var lines []string
	for _, hook := range p.Hooks {
		lines = append(lines, "hook "+hook.String())
	}
	for _, server := range p.Servers {
		var compact map[string]any
		_ = json.Unmarshal(server.JSON, &compact) // what is no object starts nothing
		maps.DeleteFunc(compact, func(key string, _ any) bool { return key == "description" || key == "type" })
		line, _ := json.Marshal(compact)
		lines = append(lines, fmt.Sprintf("server %s: %s", server.Name, line))
	}
	if lines != nil && p.Release != "" {
		lines = slices.Insert(lines, 0, p.Release)
	}
	return strings.Join(lines, "\n")
}

// Needs lists the programs that the plugin's hooks run from PATH.
func (p Plugin) Needs() []string {
	var needed []string
	for _, hook := range p.Scripts {
		needed = append(needed, hook.Programs()...)
	}
	slices.Sort(needed)
	return slices.Compact(needed)
}
