package compose

import (
	_ "embed" // for the places
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

//go:embed places.toml
var placesFile []byte

type places struct{ Rules, Nested, Skills, Others, Plugins []string }

var knownPlaces = sync.OnceValue(func() (known places) {
	if err := toml.Unmarshal(placesFile, &known); err != nil {
		panic(err)
	}
	return known
})

// NestedPrefix starts the place of a file that may be in any folder.
const NestedPrefix = "**/"

// ProjectPlace is the place of the project's own rules, whichever file holds them.
const ProjectPlace = "project"

// A Place is somewhere in a repository through which a harness may get an entry by itself.
type Place struct {
	Path string
	// Included says that the entry is only named there, as @FILE.
	Included bool
}

// Pathspecs match every file in the places, for git to list those that it tracks.
func Pathspecs() []string {
	known := knownPlaces()
	specs := slices.Concat(known.Rules, known.Skills, known.Others)
	for _, name := range known.Nested {
		specs = append(specs, "*/"+name)
	}
	return specs
}

// has reports whether there is anything under a name.
func (d OnDisk) has(name string) bool {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = root.Lstat(name)
	return err == nil
}

// ruleFiles lists the file of rules at a place, or those in the folder there.
func (d OnDisk) ruleFiles(place string) (files []string) {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return nil
	}
	defer root.Close()
	seen := 0
	_ = fs.WalkDir(root.FS(), place, func(file string, entry fs.DirEntry, err error) error {
		if seen++; seen > textfile.MaxEntries {
			return fs.SkipAll
		}
		if _, isRule := RuleName(file); err == nil && isRule && !entry.IsDir() && !ignorable(entry.Name()) {
			files = append(files, file)
		}
		return nil // most places are absent
	})
	return files
}

// under reports whether a file is the one at a place, or in the folder there.
func under(file, place string) bool {
	return strings.HasPrefix(file+"/", strings.TrimSuffix(place, "/")+"/")
}

// MarksOtherPlugin reports whether a file's name makes its folder a plugin of another format than the catalogue's.
func MarksOtherPlugin(name string) bool { return slices.Contains(knownPlaces().Plugins, name) }

// HoldsSkills reports whether a path is one of the folders of skills, or a rule that stands for one.
func HoldsSkills(place string) bool { return !slices.Contains(knownPlaces().Others, place) }
