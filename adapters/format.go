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
)

// An entry is a command or a subagent on its way into a harness's Format.
type entry struct {
	kind       compose.Kind
	name, body string
	// fields are the front matter as written, and translated those made for the harness.
	fields, translated object
	// lost names each part that the harness doesn't get.
	lost []string
}

func readEntry(kind compose.Kind, document compose.Document) (*entry, error) {
	front, body := textfile.SplitFrontMatter(document.Text)
	e := &entry{kind: kind, name: document.Name, body: body, fields: object{}, translated: object{}}
	err := textfile.DecodeFrontMatter(front, document.File, &e.fields)
	if err != nil {
		e.fields = object{}
		err = textfile.DecodeFrontMatter(quoteLoose(front), document.File, &e.fields)
	}
	return e, err
}

// quoteLoose quotes each value that is no YAML by itself, such as "Use it when: …" or
// "[file] [line]". Claude Code takes those as text, so catalogues are full of them.
func quoteLoose(front string) string {
	var quoted strings.Builder
	for line := range strings.Lines(front) {
		key, value, found := strings.Cut(line, ": ")
		if found && !strings.ContainsAny(key, " \t") && yaml.Unmarshal([]byte(line), new(object)) != nil {
			line = fmt.Sprintf("%s: %q\n", key, strings.TrimSpace(value))
		}
		quoted.WriteString(line)
	}
	return quoted.String()
}

// renderEntries stages each document. translate returns the reason for dropping one, if there is any.
func (r *renderer) renderEntries(
	kind compose.Kind,
	documents []compose.Document,
	format Format,
	translate func(*entry) string,
) error {
	dir := r.folder(format.Path)
	names, err := regexp.Compile("^(?:" + cmp.Or(format.Names, ".*") + ")$")
	if err != nil {
		return r.adapterFault(string(kind)+".names", err)
	}
	for _, document := range documents {
		file := path.Join(dir, strings.ReplaceAll(cmp.Or(format.File, "{{name}}.md"), "{{name}}", document.Name))
		var reason string
		e, err := readEntry(kind, document)
		switch {
		case err != nil:
			reason = err.Error()
		case !names.MatchString(e.name):
			reason = "a name must match " + format.Names
		case slices.ContainsFunc(r.Folders, func(f Folder) bool { return f.Path == path.Dir(file) }):
			reason = "it would be a skill, and a skill has its name"
		default:
			reason = translate(e)
		}
		if reason != "" {
			r.drop(kind, document.Name, "%s", reason)
			continue
		}
		content, err := format.spell(e, file)
		if err != nil {
			r.drop(kind, e.name, "its front matter can't be written for this harness: %v", err)
			continue
		}
		r.file(file, content)
		r.staged(kind, e.name, file)
		if e.lost != nil {
			r.Dropped = append(r.Dropped, Dropped{
				kind,
				e.name,
				"it has no equivalent of " + strings.Join(e.lost, ", "),
				true,
			})
		}
	}
	return nil
}

// spell writes the entry out, and adds to its losses the fields that the harness has no use for.
func (f Format) spell(e *entry, file string) (string, error) {
	fields := object{}
	for key, value := range f.Add {
		fields[key] = strings.ReplaceAll(value, "{{name}}", e.name)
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
	if len(fields) == 0 {
		return e.body, nil
	}
	front, err := yaml.Marshal(fields)
	return "---\n" + string(front) + "---\n" + e.body, err
}
