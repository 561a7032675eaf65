package catalogue

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/compose/plugin"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// A Draft is a file or folder of the catalogue that is ready for an editor.
type Draft struct {
	Path string
	// template is what the file was started with, if it is new.
	template string
}

// NewDraft finds an entry's file, and starts it from a template if there is none.
// With no name it is the kind's folder, and with no kind the personal settings.
func NewDraft(ctx context.Context, h home.Home, kind compose.Kind, name string) (Draft, error) {
	if err := h.Prepare(); err != nil {
		return Draft{}, err
	}
	file, template := File(h, kind.File(name)), template(kind, name)
	switch {
	case kind == "":
		file = File(h, filepath.Base(h.Settings()))
	case kind == compose.MCP:
		file.Perm = 0o600
	case name == "":
		dir := filepath.Join(h.Dir, string(kind))
		return Draft{Path: dir}, os.MkdirAll(dir, 0o755)
	default:
		if err := compose.CheckOwnName(kind, name); err != nil {
			return Draft{}, err
		}
	}
	created, err := file.Create(ctx, template)
	if !created {
		template = ""
	}
	return Draft{file.Path, template}, err
}

// Abandon removes a new file that was left as its template, so that no placeholder reaches an agent.
func (d Draft) Abandon() bool {
	content, err := os.ReadFile(d.Path)
	if d.template == "" || err != nil || string(content) != d.template || os.Remove(d.Path) != nil {
		return false
	}
	if filepath.Base(d.Path) == "SKILL.md" {
		_ = os.Remove(filepath.Dir(d.Path)) // fails, as it should, if anything else was put there
	}
	if root, isManifest := strings.CutSuffix(d.Path, plugin.ManifestFile); isManifest {
		_ = errors.Join(os.Remove(filepath.Dir(d.Path)), os.Remove(root)) // as above
	}
	return true
}

func template(kind compose.Kind, name string) string {
	switch kind {
	case compose.Rules:
		return "# " + name + "\n\n"
	case compose.Skills, compose.Subagents:
		return fmt.Sprintf("---\nname: %s\ndescription: What this %s does, and when to use it.\n---\n\n",
			strconv.Quote(name), kind.Noun())
	case compose.Commands:
		return "---\ndescription: What this command does.\n---\n\n$ARGUMENTS\n"
	case compose.Hooks:
		return `{
  // session-start, before-tool, after-tool or turn-end
  "on": "turn-end",
  // one of run, check, inject and refuse
  "run": "true"
}
`
	case compose.Plugins:
		return fmt.Sprintf("{\n  \"name\": %q\n}\n", name)
	case compose.MCP:
		return NoServers
	default:
		return "# Your defaults for every repository. `git omh config` lists the settings.\n"
	}
}
