package compose

import (
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/git-omh/git-omh/compose/plugin"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Kind is one part of the catalogue. Its value is its key in [use].
type Kind string

// The kinds.
const (
	Rules     Kind = "rules"
	Skills    Kind = "skills"
	Commands  Kind = "commands"
	Subagents Kind = "subagents"
	Hooks     Kind = "hooks"
	MCP       Kind = "mcp"
	Plugins   Kind = "plugins"
)

// Kinds lists every kind, in the order that reports use.
func Kinds() []Kind { return []Kind{Rules, Skills, Commands, Subagents, Hooks, MCP, Plugins} }

// UnmarshalText reads a kind as people type it: "skill" is as good as "skills".
func (k *Kind) UnmarshalText(text []byte) error {
	word := strings.ToLower(string(text))
	for _, kind := range Kinds() {
		if word == string(kind) || word == kind.Noun() || word+"s" == string(kind) {
			*k = kind
			return nil
		}
	}
	return notice.Usagef("%q is not one of rules, skills, commands, subagents, hooks, mcp and plugins", text)
}

// Noun names one entry of the kind.
func (k Kind) Noun() string {
	if k == MCP {
		return "server"
	}
	return strings.TrimSuffix(string(k), "s")
}

// File returns the file, below the catalogue, that defines an entry.
func (k Kind) File(name string) string {
	switch k {
	case MCP:
		return ServersFile
	case Skills:
		return filepath.Join(string(k), name, SkillFile)
	case Plugins:
		return filepath.Join(string(k), name, plugin.ManifestFile)
	default:
		return filepath.Join(string(k), name+k.extension())
	}
}

// IsFolder reports whether an entry of the kind is a folder, which is staged whole.
func (k Kind) IsFolder() bool { return k == Skills || k == Plugins }

func (k Kind) extension() string {
	if k == Hooks {
		return ".json"
	}
	return ".md"
}

// CheckName refuses a name that could be taken for a path, a flag or "everything".
func CheckName(name string) *notice.Error {
	var cause string
	switch {
	case name == "":
		cause = "it is empty"
	case name == "*":
		cause = "that stands for everything"
	case strings.HasPrefix(name, "-") || strings.HasPrefix(name, "."):
		cause = "it starts with " + name[:1]
	case strings.ContainsAny(name, `/\`):
		cause = "it holds a path separator"
	case strings.ContainsFunc(name, notice.Hidden) || !utf8.ValidString(name):
		cause = "it holds a control or invisible character"
	case len(name) > 200:
		cause = "it is longer than 200 bytes"
	default:
		return nil
	}
	return notice.Errorf("%q can't be a name: %s", name, cause).Hinting("use a name such as go-style")
}
