package eject

import (
	"bytes"
	"cmp"
	_ "embed" // for the layouts
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/adapters"
)

//go:embed harnesses.toml
var layoutsFile []byte

// A layout is where a harness's files go when no pod arranges them.
type layout struct {
	Hooks, Servers, Skills, Commands string
	// Scripts is the folder that gets the hooks' scripts.
	Scripts string
	Reads   []string
	// Settings moves files of the harness's settings, by name. One that is moved to "" is left out.
	Settings map[string]string
	// Variable is how a server refers to the variable NAME. A harness that has no way may have Passes.
	Variable string
	Passes   *passes
	// Start is the command that uses the folder {{dir}}, with its variables before it.
	Start     []string
	HooksNote string `toml:"hooks_note"`
}

// passes names the keys of a server's table, in a TOML file, that hand it the user's variables.
type passes struct {
	Variables, Bearer string
	HeaderVariables   string `toml:"header_variables"`
}

func layoutOf(adapter *adapters.Adapter) (layout, error) {
	var file struct {
		Version int
		Harness map[string]layout
	}
	err := toml.NewDecoder(bytes.NewReader(layoutsFile)).DisallowUnknownFields().Decode(&file)
	l, known := file.Harness[cmp.Or(adapter.Extends, adapter.Name)]
	if !known {
		l = layout{Scripts: "~/." + adapter.Name, Variable: "${NAME}"}
	}
	return l, err
}

// native returns the adapter without all that only makes sense in a pod. Above all,
// the settings that switch off a harness's permission prompts must not leave it.
func (l layout) native(inPod *adapters.Adapter) *adapters.Adapter {
	a := *inPod
	a.Files, a.Providers, a.ReadOnly, a.Launch = nil, nil, nil, adapters.Invocation{}
	a.Rules = moved(a.Rules, func(b *adapters.RulesBinding) {
		b.Path = inFolder("", b.Path)
		if l.Reads != nil {
			b.Reads = l.Reads
		}
	})
	a.Skills = moved(a.Skills, func(b *adapters.SkillsBinding) { b.Path = inFolder(l.Skills, b.Path) })
	a.Commands = moved(a.Commands, func(b *adapters.CommandsBinding) { b.Path = inFolder(l.Commands, b.Path) })
	a.Subagents = moved(a.Subagents, func(b *adapters.SubagentsBinding) { b.Path = inFolder("", b.Path) })
	a.MCP = moved(a.MCP, func(b *adapters.ServersBinding) { b.Path = inFolder(l.Servers, b.Path) })
	a.Hooks = moved(a.Hooks, func(b *adapters.HooksBinding) { b.Path, b.Switches = inFolder(l.Hooks, b.Path), nil })
	a.Settings = slices.Clone(a.Settings)
	for i, file := range a.Settings {
		a.Settings[i].Path, a.Settings[i].Enforce = inFolder("", file.Path), nil
		if elsewhere, isMoved := l.Settings[file.Name]; isMoved {
			a.Settings[i].Path = elsewhere
		}
	}
	return &a
}

// moved changes a copy of a binding that may be absent.
func moved[B any](binding *B, change func(*B)) *B {
	if binding == nil {
		return nil
	}
	copied := *binding
	change(&copied)
	return &copied
}

// inFolder keeps even a system path below the folder.
func inFolder(preferred, adapterPath string) string {
	if chosen := cmp.Or(preferred, adapterPath); !path.IsAbs(chosen) {
		return strings.Replace(chosen, "{{project}}", "~", 1)
	}
	return "~" + adapterPath
}
