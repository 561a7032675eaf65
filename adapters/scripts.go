package adapters

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
)

func (r *renderer) scriptsDir() string { return path.Join(r.target.Profile, compose.ScriptsDir) }

// stageScripts stages the outermost folder of each script whole, since a script may load those beside it.
func (r *renderer) stageScripts(scripts []string) {
	for _, script := range scripts {
		top, _, _ := strings.Cut(script, "/")
		folder := Folder{path.Join(r.scriptsDir(), top), filepath.Join(r.profile.Owner.Dir, compose.ScriptsDir, top)}
		if !slices.Contains(r.Folders, folder) {
			r.Folders = append(r.Folders, folder)
		}
	}
}

// withScripts tells each command in a harness's own JSON where the scripts are, if it names one.
func (r *renderer) withScripts(value any) any {
	switch value := value.(type) {
	case string:
		if hooks.ScriptsIn(value) != nil {
			return hooks.Export(hooks.ScriptsVariable, r.scriptsDir()) + value
		}
	case []any:
		for i := range value {
			value[i] = r.withScripts(value[i])
		}
	case object:
		for key := range value {
			value[key] = r.withScripts(value[key])
		}
	}
	return value
}
