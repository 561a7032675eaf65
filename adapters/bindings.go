package adapters

import (
	"cmp"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/prompt"
)

// RulesBinding is where rules go.
type RulesBinding struct {
	// Binding is "dir", for a file each, or "concat", for one file that is also written under each Also name.
	Binding string   `toml:"binding"`
	Path    string   `toml:"path"`
	Also    []string `toml:"also"`
	// Reads lists the repository's files of which the harness reads the first that exists.
	Reads []string `toml:"reads"`
	// ReadsLastNested says that it also reads the last of them in subfolders, if the top has none of the others.
	ReadsLastNested bool `toml:"reads_last_nested"`
	// ReadsAll says that it reads each of them that exists.
	ReadsAll bool `toml:"reads_all"`
	// Imports says that it follows @FILE lines there.
	Imports bool `toml:"imports"`
	// PathsField is the front matter that limits a file of a "dir" to some paths. Without it, a hook does that.
	PathsField string `toml:"paths_field"`
	// Front is an editor's front matter for a file of a "dir", and Extension ends the file's name in place of .md.
	Front     RuleFront `toml:"front"`
	Extension string    `toml:"extension"`
	// FileLimit is the size at which it cuts a file of a "dir" short.
	FileLimit int `toml:"file_limit"`
	// ReadLimit is the size at which it cuts that file short.
	ReadLimit int `toml:"read_limit"`
}

// FileExtension ends the name of each file of a "dir".
func (b *RulesBinding) FileExtension() string { return cmp.Or(b.Extension, ".md") }

// KnowsPaths reports whether the harness itself can limit a rule to some paths.
func (b *RulesBinding) KnowsPaths() bool { return b.PathsField != "" || b.Front.Paths != "" }

// SkillsBinding is the folder that skills go in, and what the harness asks of them.
type SkillsBinding struct {
	Path string `toml:"path"`
	// Strict says that it skips a skill whose front matter isn't YAML with a name and a description.
	Strict bool `toml:"strict"`
	// Names is a regular expression for the names that it takes, if it doesn't take all.
	Names  string `toml:"names"`
	Manual Manual `toml:"manual"`
	// Fields lists the front matter that changes how it runs a skill.
	Fields []string `toml:"fields"`
	// Variable stands for the skill's folder.
	Variable string `toml:"variable"`
}

// A Format is how a harness spells a command or a subagent, which the catalogue keeps as Markdown with front matter.
type Format struct {
	// Path is the folder, and File the name in it, by default {{name}}.md.
	Path string `toml:"path"`
	File string `toml:"file"`
	// Names is a regular expression for the names that the harness takes, if it doesn't take all.
	Names string `toml:"names"`
	// Body is the key that holds the text, in a TOML or JSON file.
	Body string `toml:"body"`
	// Keep lists the fields that mean the same to the harness, or is "*". Add holds those that it needs, as defaults.
	Keep []string          `toml:"keep"`
	Add  map[string]string `toml:"add"`
}

// CommandsBinding is where commands go, and how they take arguments.
type CommandsBinding struct {
	Format
	prompt.Syntax
}

// SubagentsBinding is where subagents go.
type SubagentsBinding struct {
	Format
	// Limit is absent if a subagent's tools can't be limited.
	Limit *Limit `toml:"limit"`
}

// A Limit is the field that lists a subagent's tools.
type Limit struct {
	Key string `toml:"key"`
	// As is "list", "words" (one string, with commas) or "permissions" (a table that denies "*" and allows each).
	As string `toml:"as"`
	// Native says that the harness reads the catalogue's own spelling, patterns and deny lists included.
	Native bool `toml:"native"`
}

// ServersBinding puts each MCP server under Key in the JSON or TOML file at Path.
type ServersBinding struct {
	Path string `toml:"path"`
	Key  string `toml:"key"`
	// Local is JSON with {{command}}, {{args}}, {{argv}}, {{env}} and {{inherited}}.
	// Remote has {{url}} and {{headers}}.
	Local  string `toml:"local"`
	Remote string `toml:"remote"`
	// SSE is Remote for a server of the older transport. Only eject needs it: in a pod, omh bridges such a server.
	SSE string `toml:"sse"`
}

// HooksBinding puts the handlers, by event, under Key in the JSON file at Path.
type HooksBinding struct {
	Path string `toml:"path"`
	Key  string `toml:"key"`
	// Handler is JSON with {{command}}, {{name}}, and {{seconds}} or {{milliseconds}}.
	// {{sourced}} is a quicker {{command}}, for a harness that always runs hooks with /bin/sh.
	Handler string `toml:"handler"`
	// Plugin names a module beside the adapter. It is written to Path, with the handlers in place of {{handlers}}.
	Plugin string `toml:"plugin"`
	// Switches are the repository's settings that would turn omh's hooks off.
	Switches []Switch `toml:"switches"`
	hooks.Dialect

	pluginSource string
}

// A Switch is a dotted key in one of the repository's JSON files.
type Switch struct {
	File string `toml:"file"`
	Key  string `toml:"key"`
	// Disables says that true turns the hooks off. Otherwise false does, or a list that names some.
	Disables bool `toml:"disables"`
}
