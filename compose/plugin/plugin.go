// Package plugin reads the catalogue's format for plugins, which is Claude Code's: a folder of
// skills, commands, subagents, hooks and servers, with the scripts that they run.
package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// The format's files and variables.
const (
	ManifestFile    = ".claude-plugin/plugin.json"
	MarketplaceFile = ".claude-plugin/marketplace.json"
	// RootVariable holds the plugin's folder, and DataVariable one that it may write to.
	RootVariable = "CLAUDE_PLUGIN_ROOT"
	DataVariable = "CLAUDE_PLUGIN_DATA"

	skillFile = "SKILL.md"
)

// fields are those of a JSON object that is passed on, and not only read.
type fields = map[string]json.RawMessage

// Contents are the parts of a plugin.
type Contents struct {
	// Name is the one in its manifest, if it has one.
	Name string
	// Skills are folders of the plugin.
	Skills              []string
	Commands, Subagents []Document
	Hooks               []Hook
	Servers             []Server
	// Others names the parts that only the plugin's own harness can use.
	Others []string

	manifest fields
}

// A Document is a command or a subagent.
type Document struct{ Name, File, Text string }

type reader struct {
	Contents
	dir, label string
	faults     []error
}

// Read lists the plugin in dir, which errors call label. It returns every fault, beside whatever was valid.
func Read(dir, label string) (Contents, error) {
	r := &reader{dir: dir, label: label}
	r.decodeFile(ManifestFile, &r.manifest)
	_ = json.Unmarshal(r.manifest["name"], &r.Name) // the folder's name stands in
	r.readSkills()
	r.Commands, r.Subagents = r.documents("commands"), r.documents("agents")
	r.readHooks()
	r.readServers()
	for key, file := range map[string]string{
		"lspServers": ".lsp.json", "outputStyles": "output-styles", "monitors": "monitors", "workflows": "workflows",
		"themes": "themes", "settings": "settings.json", "bin": "bin", "channels": "", "dependencies": "",
	} {
		if r.manifest[key] != nil || file != "" && r.has(file) {
			r.Others = append(r.Others, key)
		}
	}
	slices.Sort(r.Others)
	return r.Contents, errors.Join(r.faults...)
}

func (r *reader) has(file string) bool {
	_, err := os.Stat(filepath.Join(r.dir, file))
	return err == nil
}

func (r *reader) read(file string) (string, bool) {
	text, err := textfile.Read(filepath.Join(r.dir, file), path.Join(r.label, file))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.faults = append(r.faults, err)
	}
	return text, err == nil
}

// decodeFile leaves into as it is if there is no such file.
func (r *reader) decodeFile(file string, into any) {
	text, found := r.read(file)
	if !found || strings.TrimSpace(text) == "" {
		return
	}
	doc, err := textfile.ParseJSON(text, path.Join(r.label, file))
	if err == nil {
		err = doc.Decode(into)
	}
	if err != nil {
		r.faults = append(r.faults, err)
	}
}

func (r *reader) fail(file, format string, args ...any) {
	r.faults = append(r.faults, notice.Errorf(format, args...).At(path.Join(r.label, file), 0).
		Hinting("correct the plugin, or leave it out with git omh unuse plugins %s", path.Base(r.dir)))
}

// declared returns what the manifest has under a key: paths in the plugin, and objects written in place.
func (r *reader) declared(key string) (paths []string, inline []fields) {
	var items []json.RawMessage
	if value := r.manifest[key]; value != nil && json.Unmarshal(value, &items) != nil {
		items = []json.RawMessage{value}
	}
	for _, item := range items {
		var file string
		var object fields
		switch {
		case json.Unmarshal(item, &object) == nil:
			inline = append(inline, object)
		case json.Unmarshal(item, &file) == nil && fs.ValidPath(path.Clean(file)):
			paths = append(paths, path.Clean(file))
		default:
			r.fail(ManifestFile, "its %s has %.100s, which is not a path inside the plugin", key, item)
		}
	}
	return paths, inline
}

// readSkills takes each path as a skill, or else as a folder of them.
func (r *reader) readSkills() {
	folders, _ := r.declared("skills")
	if folders == nil && !r.has("skills") && r.has(skillFile) {
		folders = []string{"."}
	}
	for _, folder := range append([]string{"skills"}, folders...) {
		if r.has(path.Join(folder, skillFile)) {
			r.Skills = append(r.Skills, folder)
			continue
		}
		entries, _ := os.ReadDir(filepath.Join(r.dir, folder)) // many plugins have no skills
		for _, entry := range entries {
			if skill := path.Join(folder, entry.Name()); r.has(path.Join(skill, skillFile)) {
				r.Skills = append(r.Skills, skill)
			}
		}
	}
	slices.Sort(r.Skills)
	r.Skills = slices.Compact(r.Skills)
}

// documents reads the paths that the manifest lists under key, or else the folder of that name.
func (r *reader) documents(key string) (found []Document) {
	places, inline := r.declared(key)
	if r.manifest[key] == nil {
		places = []string{key}
	}
	for _, place := range places {
		_ = fs.WalkDir(os.DirFS(r.dir), place, func(file string, entry fs.DirEntry, err error) error {
			name, isMarkdown := strings.CutSuffix(strings.TrimPrefix(file, place+"/"), ".md")
			isAside := textfile.Litter(path.Base(file)) || path.Base(file) == "README.md"
			if err != nil || !isMarkdown || entry.IsDir() || isAside {
				return nil //nolint:nilerr // a plugin need not have the folder
			}
			if file == place {
				name = path.Base(name)
			}
			if text, isText := r.read(file); isText {
				found = append(found, Document{strings.ReplaceAll(name, "/", "-"), path.Join(r.label, file), text})
			}
			return nil
		})
	}
	for _, byName := range inline {
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			found = append(found, r.inlineDocument(name, byName[name]))
		}
	}
	return found
}

func (r *reader) inlineDocument(name string, value json.RawMessage) Document {
	var written struct{ Source, Content, Description string }
	if json.Unmarshal(value, &written) != nil || written.Source != "" && !fs.ValidPath(path.Clean(written.Source)) {
		r.fail(ManifestFile, "%s has neither content nor a source inside the plugin", name)
		return Document{}
	}
	if written.Source != "" {
		written.Content, _ = r.read(written.Source)
	} else if written.Description != "" {
		written.Content = fmt.Sprintf("---\ndescription: %q\n---\n%s", written.Description, written.Content)
	}
	return Document{name, path.Join(r.label, ManifestFile), written.Content}
}
