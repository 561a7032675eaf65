package adapters

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// An entry is a command or a subagent on its way into a harness's Format.
type entry struct {
	// File is what messages call it.
	File   string
	origin compose.Origin
	// name is what the harness will call it. head is its front matter as written.
	name, head, body string
	// fields are the front matter as read, and translated those made for the harness.
	fields, translated object
	// beside holds more files for the entry's folder.
	beside map[string]string
	// lost names each part that the harness doesn't get.
	lost []string
}

func readEntry(kind compose.Kind, document compose.Document) (*entry, error) {
	front, body := textfile.SplitFrontMatter(document.Text)
	e := &entry{
		File:       document.File,
		origin:     document.Origin,
		name:       document.Name,
		head:       strings.TrimSuffix(document.Text, body),
		body:       body,
		translated: object{},
	}
	var err error
	e.fields, err = textfile.FrontMatterFields(front, document.File)
	// A subagent is called by the name in its front matter, and a command by that of its file.
	if name, _ := e.fields["name"].(string); kind == compose.Subagents && compose.CheckName(name) == nil {
		e.name = name
	}
	if document.Renamed {
		e.name = document.Name
	}
	return e, err
}

// native reports whether the harness reads the catalogue's format as it is.
func (f Format) native() bool { return slices.Contains(f.Keep, "*") && !isDocument(f.File) }

// writtenFor reports whether an entry came from this harness.
func (a *Adapter) writtenFor(origin compose.Origin) bool {
	return origin.Harness == cmp.Or(a.Extends, a.Name) && origin.Path != ""
}

// renderEntries stages each document. translate returns the reason for dropping one, if there is any.
func (r *renderer) renderEntries(
	kind compose.Kind, documents []compose.Document, format Format, translate func(*entry) string,
) error {
	dir := r.folder(format.Path)
	names, err := regexp.Compile("^(?:" + cmp.Or(format.Names, ".*") + ")$")
	if err != nil {
		return r.adapterFault(string(kind)+".names", err)
	}
	owners := map[string]string{}
	for _, document := range documents {
		e, err := readEntry(kind, document)
		own := r.adapter.writtenFor(e.origin)
		verbatim, called := own && e.origin.Text != "", e.name
		if !verbatim {
			e.name = adaptName(e.name, names)
		}
		file := path.Join(dir, strings.ReplaceAll(cmp.Or(format.File, "{{name}}.md"), "{{name}}", e.name))
		if own {
			file = path.Join(dir, e.origin.Path)
		}
		var reason string
		switch {
		case owners[file] != "":
			reason = "the " + kind.Noun() + " " + owners[file] + " has the same name there"
		case verbatim:
		case err != nil && (kind != compose.Commands || !format.native()):
			reason = err.Error()
		case !names.MatchString(e.name):
			reason = "a name must match " + format.Names
		case slices.ContainsFunc(r.Folders, func(f Folder) bool { return f.Path == path.Dir(file) }):
			reason = "it would be a skill, and a skill has its name"
		default:
			reason = translate(e)
		}
		content := e.origin.Text
		if reason == "" && !verbatim {
			if content, err = format.spell(e, file); err != nil {
				reason = fmt.Sprintf("its front matter can't be written for this harness: %v", err)
			}
		}
		if reason != "" {
			r.drop(kind, document.Name, "%s", reason)
			continue
		}
		owners[file] = document.Name
		r.noteRenamed(kind, called, e.name)
		r.stageEntry(kind, document.Name, e, File{Path: file, Content: content})
	}
	return nil
}

func (r *renderer) stageEntry(kind compose.Kind, name string, e *entry, file File) {
	r.file(file.Path, file.Content)
	for _, other := range slices.Sorted(maps.Keys(e.beside)) {
		r.file(path.Join(path.Dir(file.Path), other), e.beside[other])
	}
	r.staged(kind, name, file.Path)
	r.lose(kind, name, e.lost)
}

func (r *renderer) lose(kind compose.Kind, name string, parts []string) {
	if len(parts) > 0 {
		r.Dropped = append(r.Dropped, Dropped{kind, name, "it has no equivalent of " + strings.Join(parts, ", "), true})
	}
}

// adaptName respells a name that the harness wouldn't take, in lower case and with dashes.
func adaptName(name string, allowed *regexp.Regexp) string {
	if allowed.MatchString(name) {
		return name
	}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	return strings.Join(words, "-")
}

func (r *renderer) noteRenamed(kind compose.Kind, from, to string) {
	if from != to {
		r.Notices = append(r.Notices, notice.New("renamed", "%s calls the %s %s %s, since it doesn't take that name",
			r.adapter.Title, kind.Noun(), from, to).
			Hinting("give it that name in your catalogue"))
	}
}

// spell writes the entry out, and adds to its losses the fields that the harness has no use for.
func (f Format) spell(e *entry, file string) (string, error) {
	complete := len(e.translated) == 0
	fields := object{}
	for key, value := range f.Add {
		fields[key] = strings.ReplaceAll(value, "{{name}}", e.name)
		complete = complete && e.fields[key] != nil
	}
	if f.native() && complete {
		return e.head + e.body, nil
	}
	for _, key := range slices.Sorted(maps.Keys(e.fields)) {
		value := e.fields[key]
		switch {
		case value == nil || value == "":
		case key == "description" && slices.Contains(f.Keep, key):
			fields[key] = fmt.Sprint(value) // a number or a list there stops some harnesses from starting
		case slices.Contains(f.Keep, key) || slices.Contains(f.Keep, "*"):
			fields[key] = value
		case key != "name" && value != "inherit" && value != fields[key]:
			e.lost = append(e.lost, key)
		}
	}
	maps.Copy(fields, e.translated)
	if isDocument(file) {
		fields[f.Body] = e.body
		return encode(file, fields)
	}
	return withFrontMatter(fields, e.body)
}

func withFrontMatter(fields object, body string) (string, error) {
	if len(fields) == 0 {
		return body, nil
	}
	front, err := yaml.Marshal(fields)
	return "---\n" + string(front) + "---\n" + body, err
}
