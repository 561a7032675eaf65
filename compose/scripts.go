package compose

import (
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// ScriptsDir is the catalogue's folder of programs for hooks and harness settings to run.
const ScriptsDir = "scripts"

// FindScript returns the file that a path below $OMH_SCRIPTS names. label is the file that names it.
func FindScript(h home.Home, script, label string) (string, error) {
	file := filepath.Join(h.Dir, ScriptsDir, script)
	if path.Clean(script) != script || !filepath.IsLocal(script) || script == "." {
		return "", notice.Errorf("%s is not a plain path below $%s", script, hooks.ScriptsVariable).At(label, 0).
			Hinting("put the script in %s", h.Label(filepath.Join(h.Dir, ScriptsDir)))
	}
	if !exists(file) {
		return "", notice.Errorf("it runs %s, which doesn't exist", h.Label(file)).At(label, 0).
			Hinting("put the script there, or correct its path")
	}
	return file, nil
}

// findScripts checks that the scripts which a hook names are there, and notes what they are run with.
func (c *composer) findScripts(hook *hooks.Hook, o offer) error {
	scripts := hook.Scripts("")
	for _, harness := range slices.Sorted(maps.Keys(hook.Raw)) {
		scripts = append(scripts, hook.Scripts(harness)...)
	}
	if len(scripts) > 0 && o.tier == FromProject {
		return notice.Errorf("a repository's hook can't use $%s, which is personal", hooks.ScriptsVariable).
			At(o.file, 0).
			Hinting("commit the script, and run it as $OMH_PROJECT_DIR/PATH")
	}
	for _, script := range scripts {
		file, err := FindScript(c.Home, script, o.file)
		if err != nil {
			return err
		}
		if program := interpreterOf(file); program != "" && hook.Raw == nil {
			hook.Interpreters = append(hook.Interpreters, program)
		}
	}
	return nil
}

func interpreterOf(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	opened, err := os.Open(file)
	if err != nil {
		return "" // staging reports it
	}
	defer opened.Close()
	head, _ := io.ReadAll(io.LimitReader(opened, 256))
	return Interpreter(string(head))
}

// Interpreter returns the program that a script's first line names, or "".
func Interpreter(script string) string {
	line, _, _ := strings.Cut(script, "\n")
	line, named := strings.CutPrefix(line, "#!")
	if !named {
		return ""
	}
	for word := range strings.FieldsSeq(line) {
		if path.Base(word) != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return path.Base(word)
		}
	}
	return ""
}
