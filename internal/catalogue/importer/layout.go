package importer

import (
	"bytes"
	"embed"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/prompt"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

//go:embed harnesses/*.toml
var layouts embed.FS

// A layout says where a harness keeps a user's configuration, and how it spells it.
// Paths start at the harness's folder, or with ~/. Events and tools come from its adapter.
type layout struct {
	Version  int
	Verbatim bool
	// Title and Dir are for a harness that has no adapter.
	Title, Dir string
	// FileReference starts a placeholder for a file's content, which omh has no form of.
	FileReference string `toml:"file_reference"`
	// Files lists each kind's files and folders.
	Files map[compose.Kind][]string
	// Overrides leads from a file of rules to one that the harness reads in its place, if that has any text.
	Overrides    map[string]string
	Instructions []instructionsKey
	// Named are settings whose items omh can't take, and Off those whose items the user has switched off.
	Named, Off []list
	Leftovers  []leftover
	Plugins    pluginLayout
	// Unreadable is what omh only names, because it has no neutral form.
	Unreadable []struct {
		Kind         compose.Kind
		Glob, Reason string
		InRepo       string `toml:"in_repo"`
	}
	Documents documentLayout
	Servers   serverLayout
	Hooks     hookLayout
}

type documentLayout struct {
	// Body lists the fields that hold the text, where it isn't Markdown.
	Body    []string
	Rewrite rewrites
	// Suffix may come before a file's extension, and is no part of its name.
	Suffix string
	// OldCommands is the syntax of commands that the harness itself no longer reads.
	OldCommands *prompt.Syntax `toml:"old_commands"`
	// Permissions are the fields that allow or deny tools by name.
	Permissions []string
	// A subagent with one of ReadOnly's values changes nothing, and one with one of NotSubagent's is none.
	ReadOnly    map[string]string `toml:"read_only"`
	NotSubagent map[string]string `toml:"not_subagent"`
	Ignore      []string
	// Inline are the tables of a settings file that hold more of them.
	Inline struct {
		Files               []string
		Commands, Subagents string
	}
}

type serverLayout struct {
	Files []string
	Key   string
	// Projects is the table, by folder, of which each entry may have more servers under Key.
	Projects string
	// Fields leads from the harness's names to those of nativeServer. A server works without those in Ignore.
	Fields  map[string]string
	Ignore  []string
	Rewrite rewrites
	// Unlimited lists, for a field that could hide tools, the values in JSON with which it hides none.
	Unlimited map[string][]string
	// Computed starts a variable or a header whose value is a command to run.
	Computed string
}

type hookLayout struct {
	// Alerts are the events that only call for the user, and Notifier the setting that names a program for that.
	Alerts               []string
	Notifier             string
	Files                []string
	InRepo               []string `toml:"in_repo"`
	Key                  string
	TimeoutUnit          string   `toml:"timeout_unit"`
	ProjectVariables     []string `toml:"project_variables"`
	StartOutputIsContext bool     `toml:"start_output_is_context"`
	// MillisecondsFrom is the number from which a timeout is in milliseconds, whatever its unit.
	MillisecondsFrom float64 `toml:"milliseconds_from"`
	// Ungrouped says that an event may list handlers with no group. It leads from their keys to the usual ones.
	Ungrouped map[string]string
	// Foreign is why none of the harness's hooks would mean the same on another.
	Foreign string
	// Synonyms leads from another name that a matcher may use for one tool to the tool's own.
	Synonyms map[string]string
	// Aliases are more names that a matcher may use, and MinorTools those that matchers leave out by oversight.
	Aliases    map[string]hooks.Tool
	MinorTools []string `toml:"minor_tools"`
	// Switches are the keys that turn all hooks off with the value Off, or else list those that are off.
	Switches []struct{ Key, Off string }
}

type rewrites []struct {
	From *regexp.Regexp
	To   string
	// Note says what a command loses by it.
	Note string
}

func (r rewrites) apply(text string) string {
	for _, rewrite := range r {
		text = rewrite.From.ReplaceAllString(text, rewrite.To)
	}
	return text
}

// Harnesses lists those whose configuration omh can read.
func Harnesses() []string {
	files, _ := fs.Glob(layouts, "harnesses/*.toml")
	for i, file := range files {
		files[i] = strings.TrimSuffix(path.Base(file), ".toml")
	}
	return files
}

func loadLayout(harness string) (l layout, err error) {
	content, err := layouts.ReadFile("harnesses/" + harness + ".toml")
	if err != nil {
		return l, notice.Usagef("omh can't import from %s", harness).
			Hinting("use one of %s", strings.Join(Harnesses(), ", "))
	}
	return l, toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(&l)
}

// refersToFile reports whether the harness would fill part of a text in from a file.
func (l layout) refersToFile(text string) bool {
	return l.FileReference != "" && strings.Contains(text, l.FileReference)
}

func (l layout) adapter(h home.Home, name string) (*adapters.Adapter, error) {
	if l.Dir == "" {
		return adapters.Load(h, name)
	}
	return &adapters.Adapter{Name: name, Title: l.Title, Global: &adapters.Global{Dir: l.Dir}}, nil
}
