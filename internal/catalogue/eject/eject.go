// Package eject writes a profile as a harness's own files, which need neither omh nor a pod.
package eject

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
)

// An Ejection is a profile, planned for a folder.
type Ejection struct {
	Harness string `json:"harness"`
	Dir     string `json:"dir"`
	// Start is the shell command that runs the harness on the folder.
	Start   string             `json:"start,omitempty"`
	Entries []adapters.Staged  `json:"entries"`
	LeftOut []adapters.Dropped `json:"left_out"`
	Notices []notice.Notice    `json:"-"`
	// Tier is set for an editor.
	Tier string `json:"tier,omitempty"`

	profile      *compose.Profile
	plan         *adapters.Plan
	inRepository bool
}

// Plan works out the files for dir, which is absolute. checkout is the repository that the profile is of.
func Plan(profile *compose.Profile, adapter *adapters.Adapter, checkout compose.OnDisk, dir string) (*Ejection, error) {
	layout, err := layoutOf(adapter)
	if err != nil {
		return nil, err
	}
	e := &Ejection{Harness: adapter.Name, Dir: dir, Start: layout.start(dir), LeftOut: []adapters.Dropped{}}
	below, err := filepath.Rel(string(checkout), dir)
	e.inRepository = err == nil && filepath.IsLocal(below)
	own := e.withoutOmh(profile, adapter.Editor != nil)
	profileDir := filepath.Join(dir, strings.TrimPrefix(layout.Scripts, "~/"))
	own.Servers = own.PlacedServers(adapter.PluginPlaces(profileDir, dir), string(checkout))
	if adapter.Plugins != nil {
		keepPluginsWhole(own)
	}
	passed := e.translateServers(own, layout)
	if adapter.Editor != nil {
		e.addOmh(own, adapter.Editor)
	}
	e.profile = own
	native := layout.native(adapter)
	hooked := adapter.Hooks != nil && needsHooks(own, adapter)
	if !hooked {
		native.Hooks = nil
	}
	e.plan, err = native.Render(own, adapters.Target{
		Home: dir, Project: string(checkout), Profile: profileDir,
		Worktree: checkout, Ejected: true,
	})
	if err != nil {
		return nil, err
	}
	if e.Start != "" && len(own.Plugins) > 0 && adapter.Plugins != nil {
		e.Start += " " + notice.Command(e.plan.Argv...)
	}
	e.Entries, e.LeftOut = e.plan.Staged, append(e.LeftOut, e.plan.Dropped...)
	e.Notices = slices.DeleteFunc(e.plan.Notices, func(n notice.Notice) bool { return n.Code == "dropped" })
	if adapter.Editor != nil {
		e.Notices = append(e.Notices, editorNotices(adapter)...)
	}
	if hooked {
		e.Notices = append(e.Notices, notice.New("hooks-on-host",
			"with no pod, the hooks run on your machine; they need jq, and the folder must stay where it is"))
		if layout.HooksNote != "" {
			e.Notices = append(e.Notices, notice.New("hooks-need-trust", "%s", layout.HooksNote))
		}
	}
	return e, e.passVariables(passed, layout.Passes, native.MCP)
}

// needsHooks counts those that stand in for a harness's own plugins and rules for some paths.
func needsHooks(profile *compose.Profile, adapter *adapters.Adapter) bool {
	forPaths := slices.ContainsFunc(profile.Rules, func(r compose.Rule) bool { return r.Paths != nil })
	inPlugins := slices.ContainsFunc(profile.Plugins, func(p compose.Plugin) bool { return p.Scripts != nil })
	return len(profile.Hooks) > 0 || inPlugins && adapter.Plugins == nil ||
		forPaths && adapter.Rules != nil && !adapter.Rules.KnowsPaths()
}

// keepPluginsWhole leaves their servers to the harness, since there is no gateway to put them behind.
func keepPluginsWhole(profile *compose.Profile) {
	profile.Servers = slices.DeleteFunc(profile.Servers, func(s compose.Server) bool { return s.Plugin != "" })
	profile.Plugins = slices.Clone(profile.Plugins)
	for i := range profile.Plugins {
		profile.Plugins[i].Overlay = nil
	}
}

func (l layout) start(dir string) string {
	words := make([]string, len(l.Start))
	for i, word := range l.Start {
		if name, value, isAssignment := strings.Cut(word, "="); isAssignment {
			word = name + "=" + notice.Command(strings.ReplaceAll(value, "{{dir}}", dir))
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}

// withoutOmh returns a copy of the profile with only what the user and the project supply.
func (e *Ejection) withoutOmh(profile *compose.Profile, forEditor bool) *compose.Profile {
	private := map[string]bool{}
	for _, entry := range profile.Entries {
		switch {
		case entry.State != compose.On:
		case entry.Tier == compose.FromOmh && forEditor:
			e.leaveOutOfEditor(profile, entry)
		case entry.Tier == compose.FromOmh:
			e.leaveOut(entry.Kind, entry.Name, "it is omh's own, and needs omh")
		case entry.Scoped && e.inRepository:
			private[entry.Name] = true
			e.leaveOut(entry.Kind, entry.Name, "it is scoped, and could be committed from this folder")
		}
	}
	for _, rule := range profile.Rules {
		if rule.Untracked {
			private[rule.Name] = true
			e.leaveOut(compose.Rules, rule.Name, "git doesn't track it, so it is for this checkout alone")
		}
	}
	own := *profile
	own.RepoFiles = nil
	own.Rules = slices.DeleteFunc(slices.Clone(own.Rules), func(r compose.Rule) bool {
		return r.Tier == compose.FromOmh || private[r.Name]
	})
	own.Hooks = slices.DeleteFunc(slices.Clone(own.Hooks), func(h hooks.Hook) bool { return h.Own })
	own.Servers = slices.DeleteFunc(slices.Clone(own.Servers), func(s compose.Server) bool { return s.Own })
	return &own
}

func (e *Ejection) leaveOut(kind compose.Kind, name, reason string) {
	e.LeftOut = append(e.LeftOut, adapters.Dropped{Kind: kind, Name: name, Reason: reason})
}
