package adapters

import (
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// EditorTier says how much of a profile holds in an editor.
const EditorTier = "rules only: nothing forces the editor's own shell through omh"

// An Editor is a harness that can't run in a pod. It gets files, and omh's MCP server.
type Editor struct {
	// Server is the command that starts git omh mcp in the folder that the editor has open.
	Server []string `toml:"server"`
	// Note is what a user must do by hand after an ejection.
	Note string `toml:"note"`
}

// RuleFront is the front matter, as text, that makes a rule apply always, or to the paths in {{globs}}.
// Editors don't read it as YAML, so a pattern must not be quoted.
type RuleFront struct {
	Always string `toml:"always"`
	Paths  string `toml:"paths"`
}

// Editors returns the valid adapters of editors. git omh check names the faulty ones.
func Editors(h home.Home) []*Adapter {
	var editors []*Adapter
	for _, name := range slices.DeleteFunc(allNames(h), builtInLaunches) {
		if adapter, err := load(h, name); err == nil && adapter.Editor != nil {
			editors = append(editors, adapter)
		}
	}
	return editors
}

// LoadWithEditors returns the adapter of an editor, or of a harness that omh can launch.
func LoadWithEditors(h home.Home, name string) (*Adapter, error) {
	if isName(name) && slices.Contains(allNames(h), name) {
		adapter, err := load(h, name)
		if err != nil || adapter.Launchable() || adapter.Editor != nil {
			return adapter, err
		}
	}
	return nil, notice.Usagef("%s is not a harness that omh launches, nor an editor", name).
		Hinting("use one of %s", strings.Join(NamesWithEditors(h), ", "))
}

// NamesWithEditors lists what LoadWithEditors takes.
func NamesWithEditors(h home.Home) []string {
	names := Names(h)
	for _, editor := range Editors(h) {
		names = append(names, editor.Name)
	}
	return names
}

// around returns a rule's file. A list with commas can't leave paths out, so the rule's marker alone says that.
func (f RuleFront) around(rule compose.Rule) string {
	var globs []string
	for _, glob := range rule.Paths {
		if !strings.HasPrefix(glob, "!") {
			globs = append(globs, withoutBraces(strings.Join(strings.Fields(glob), " "))...)
		}
	}
	front := f.Always
	if globs != nil {
		front = strings.ReplaceAll(f.Paths, "{{globs}}", strings.Join(globs, ","))
	}
	return "---\n" + front + "\n---\n" + rule.Marked()
}

// withoutBraces spells out each choice of a glob, whose commas would split it in a list.
// Past a limit, a choice becomes *.
func withoutBraces(glob string) []string {
	const limit = 64
	done, pending := []string{}, []string{glob}
	for len(pending) > 0 {
		glob, pending = pending[0], pending[1:]
		end := strings.Index(glob, "}")
		start := strings.LastIndex(glob[:max(end, 0)], "{")
		if start < 0 {
			done = append(done, glob)
			continue
		}
		choices := strings.Split(glob[start+1:end], ",")
		if len(done)+len(pending)+len(choices) > limit {
			choices = []string{"*"}
		}
		for _, choice := range choices {
			pending = append(pending, glob[:start]+choice+glob[end+1:])
		}
	}
	slices.Sort(done)
	return slices.Compact(done)
}

func (v *validation) editor() {
	v.require(len(v.Editor.Server) > 0, "editor.server", "is missing")
	v.require(v.Rules != nil && v.MCP != nil, "editor", "needs rules and mcp")
	v.require(!v.Launchable(), "editor", "is for a harness that omh doesn't launch")
	v.bindings()
}
