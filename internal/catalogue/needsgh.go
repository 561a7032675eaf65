package catalogue

import (
	"os"
	"path/filepath"
	"regexp"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// UsesGH reports whether a command, a skill or a subagent of the catalogue tells the agent to run gh.
func UsesGH(h home.Home, kind compose.Kind, name string) bool {
	if kind != compose.Commands && kind != compose.Skills && kind != compose.Subagents {
		return false
	}
	file := filepath.Join(h.Dir, kind.File(name))
	if info, err := os.Stat(file); err == nil && info.IsDir() {
		file = filepath.Join(file, "SKILL.md")
	}
	text, _ := textfile.Read(file, file) // a launch names one that can't be read
	return regexp.MustCompile(`\bgh (api|issue|pr|release|repo|run|search|workflow)\b`).MatchString(text)
}
