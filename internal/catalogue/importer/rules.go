package importer

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// An instructionsKey is a setting that holds rules, or says where they are.
type instructionsKey struct {
	Files []string
	Key   string
	// Holds is "text", "paths" (globs of more files) or "names" (which take the place of the harness's own file).
	Holds string
}

// readOwnRules names a harness's one file of rules for the harness: CLAUDE.md is claude, and
// AGENTS.override.md is codex-override.
func (r *reader) readOwnRules(name string) {
	file := r.place(name)
	if _, err := os.Lstat(file); err != nil || r.isFound(file) {
		return
	}
	replacement := r.replacedRules
	if override := r.Overrides[name]; override != "" && r.hasText(override) {
		replacement = override
	}
	if replacement != "" {
		r.leave(file, r.adapter.Title+" doesn't read it, because of "+replacement)
		return
	}
	parts := strings.Split(name, ".")
	r.readRules(strings.Join(append([]string{r.adapter.Name}, parts[1:len(parts)-1]...), "-"), file)
}

func (r *reader) hasText(name string) bool {
	text, _ := textfile.Read(r.place(name), name)
	return strings.TrimSpace(text) != ""
}

func (r *reader) readRules(name, file string) {
	f := Found{Kind: compose.Rules, Name: name, From: r.Home.Label(file)}
	raw, text, ok := r.readText(f, file)
	if !ok || r.isFound(file) {
		return
	}
	if strings.Contains("\n"+text, "\n"+compose.MarkerPrefix) {
		r.add(f, errors.New("omh wrote it, from rules that it has already"))
		return
	}
	arrivals, err := catalogue.Rules(name, file, raw, r.include)
	if err != nil {
		r.add(f, err)
	}
	for _, a := range arrivals {
		if !r.isFound(a.From) {
			r.add(Found{Kind: a.Kind, Name: a.Name, From: r.Home.Label(a.From), Note: a.Note, item: a.Item}, nil)
		}
	}
}

func (r *reader) include(from, include string) (file string, raw []byte, found bool) {
	file = r.Home.Expand(include)
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(from), include)
	}
	raw, err := textfile.ReadRaw(file, include)
	return file, raw, err == nil
}

// isFound reports whether a file of rules has been reached already, in another way.
func (r *reader) isFound(file string) bool {
	label := r.Home.Label(file)
	return slices.ContainsFunc(r.found, func(f Found) bool { return f.Kind == compose.Rules && f.From == label })
}

func (r *reader) readInstructions() {
	for _, setting := range r.Instructions {
		for _, file := range setting.Files {
			value, label := r.lookup(file, setting.Key)
			if value == nil {
				continue
			}
			if setting.Holds == "text" {
				f := Found{Kind: compose.Rules, Name: r.adapter.Name + "-" + slug(setting.Key), From: label}
				f.item, f.Note = catalogue.Document(f.Kind, f.Name, plain(value)), "it was the setting "+setting.Key
				r.add(f, nil)
				continue
			}
			var places []string
			if json.Unmarshal(value, &places) != nil {
				places = []string{plain(value)}
			}
			isOwn := func(place string) bool { return slices.Contains(r.Files[compose.Rules], place) }
			if setting.Holds == "names" && !slices.ContainsFunc(places, isOwn) {
				r.replacedRules = setting.Key
			}
			for _, place := range places {
				r.readNamedRules(setting, place, label)
			}
		}
	}
}

// readNamedRules takes the files that a setting names. label is the file that has the setting.
func (r *reader) readNamedRules(setting instructionsKey, place, label string) {
	if setting.Holds == "names" && slices.Contains(r.Files[compose.Rules], place) {
		return
	}
	pattern := place
	if !filepath.IsAbs(place) {
		pattern = r.place(place)
	}
	files, _ := filepath.Glob(pattern)
	for _, file := range files {
		r.readRules(r.adapter.Name+"-"+slug(strings.ToLower(file)), file)
	}
	if files == nil {
		r.add(Found{Kind: compose.Rules, Name: r.adapter.Name + "-" + slug(strings.ToLower(place)), From: label},
			errors.New(setting.Key+" has "+place+", which is a URL, a file of each project, or absent"))
	}
}
