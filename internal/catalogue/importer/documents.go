package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/prompt"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// A document is a command or a subagent in a harness's own terms.
type document struct {
	fields table
	body   string
	// original is the file that gives it to that harness, and place its path below the folder of its kind.
	original, place string
}

// frontMatter is what the catalogue keeps of one. Tools are named by their kinds.
type frontMatter struct {
	Name         string `yaml:"name,omitempty"`
	Description  string `yaml:"description,omitempty"`
	ArgumentHint string `yaml:"argument-hint,omitempty"`
	Tools        string `yaml:"tools,omitempty"`
	// Manual is compose.ManualField.
	Manual bool `yaml:"disable-model-invocation,omitempty"`
}

func (r *reader) parseDocument(text, label string) (d document, err error) {
	if filepath.Ext(label) == ".toml" {
		d.fields, err = parseTable(text, label)
		return d, err
	}
	front, body := textfile.SplitFrontMatter(text)
	fields, err := textfile.FrontMatterFields(front, label)
	if err != nil {
		return d, err
	}
	d.body = body
	d.fields, err = asTable(fields, label)
	return d, err
}

// readInline reads the commands and subagents that a settings file defines.
func (r *reader) readInline() {
	inline := r.Documents.Inline
	for _, file := range inline.Files {
		for _, kind := range []compose.Kind{compose.Commands, compose.Subagents} {
			section, label := r.section(kind, file,
				map[compose.Kind]string{compose.Commands: inline.Commands, compose.Subagents: inline.Subagents}[kind])
			for _, name := range slices.Sorted(maps.Keys(section)) {
				f, d := Found{Kind: kind, Name: name, From: label}, document{}
				err := json.Unmarshal(section[name], &d.fields)
				if err == nil {
					d.original, d.place = r.asFile(d.fields), name+".md"
					err = r.translate(&f, d)
				}
				r.add(f, err)
			}
		}
	}
}

// asFile spells a document from a settings file as Markdown. Its values stay JSON, which is YAML and keeps their order.
func (r *reader) asFile(fields table) string {
	var front strings.Builder
	var body string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		var value bytes.Buffer
		if slices.Contains(r.Documents.Body, key) {
			body = plain(fields[key])
		} else if json.Compact(&value, fields[key]) == nil {
			fmt.Fprintf(&front, "%q: %s\n", key, &value)
		}
	}
	return "---\n" + front.String() + "---\n" + body
}

// translate gives f the document in the catalogue's format, and notes the fields that only its harness knows.
func (r *reader) translate(f *Found, d document) error {
	// Only the catalogue's own harness lets the model start a command.
	front := frontMatter{Manual: f.Kind == compose.Commands}
	var lost []string
	if f.Kind == compose.Subagents {
		if name := plain(d.fields["name"]); compose.CheckName(name) == nil {
			f.Name = name
		}
		tools, err := r.toolsOf(d.fields, &lost)
		if err != nil {
			return err
		}
		front.Name, front.Tools = f.Name, strings.Join(tools, ", ")
	}
	for _, key := range slices.Sorted(maps.Keys(d.fields)) {
		value := plain(d.fields[key])
		switch {
		case f.Kind == compose.Subagents && value != "" && r.Documents.NotSubagent[key] == value:
			return fmt.Errorf("its %s is %s, so it is not a subagent", key, value)
		case key == "description":
			front.Description = value
		case key == "argument-hint":
			front.ArgumentHint = value
		case slices.Contains(r.Documents.Body, key):
			d.body = value
		case key != "name" && !slices.Contains(r.Documents.Ignore, key):
			lost = append(lost, key)
		}
	}
	if strings.TrimSpace(d.body) == "" || r.refersToFile(d.body) {
		return errors.New("it has no text of its own")
	}
	var notes []string
	if f.Kind == compose.Commands {
		d.body, notes = r.translateCommand(d.body, front.ArgumentHint != "")
	}
	encoded, err := yaml.Marshal(front)
	if err != nil {
		return err
	}
	text := "---\n" + string(encoded) + "---\n" + strings.Trim(d.body, "\n") + "\n"
	f.item = catalogue.Document(f.Kind, f.Name, text)
	f.item.Origin = &compose.Origin{Harness: r.adapter.Name, Path: d.place, Text: d.original}
	// A field that is left out may hold a key, which must not reach the pod in the original.
	hidesSecret := len(redact.Find(d.original)) > len(redact.Find(text))
	if hidesSecret || f.Kind == compose.Commands && r.Documents.OldCommands != nil {
		f.item.Origin = &compose.Origin{Harness: r.adapter.Name}
	}
	switch {
	case lost != nil && f.item.Origin.Text != "":
		notes = append(notes, "other harnesses get it without "+strings.Join(lost, ", "))
	case lost != nil:
		notes = append(notes, "without "+strings.Join(lost, ", "))
	}
	f.Note = strings.Join(notes, "; ")
	return nil
}

// translateCommand spells a command's placeholders as the catalogue does.
func (r *reader) translateCommand(body string, takesArguments bool) (translated string, notes []string) {
	syntax := r.Documents.OldCommands
	if syntax == nil && r.adapter.Commands != nil {
		syntax = &r.adapter.Commands.Syntax
	}
	rewritten := r.Documents.Rewrite.apply(body)
	for _, rewrite := range r.Documents.Rewrite {
		if rewrite.Note != "" && rewrite.From.MatchString(body) {
			notes = append(notes, rewrite.Note)
		}
	}
	written := cmp.Or(syntax, &prompt.Syntax{}).Parse(rewritten, prompt.Hints{Takes: takesArguments})
	if written.Doubts != nil {
		notes = append(notes, strings.Join(written.Doubts, " and ")+" may be an argument, and is kept as text")
	}
	translated, _ = adapters.CatalogueAdapter().Commands.Spell(written)
	return translated, notes
}
