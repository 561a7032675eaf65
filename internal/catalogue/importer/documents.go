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
	"github.com/git-omh/git-omh/hooks"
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
	if strings.TrimSpace(d.body) == "" ||
		r.Servers.Unexpandable != "" && strings.Contains(d.body, r.Servers.Unexpandable) {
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
	if rewritten != body {
		notes = append(notes, "other harnesses are given the names of the files that it includes")
	}
	written := cmp.Or(syntax, &prompt.Syntax{}).Parse(rewritten, prompt.Hints{Takes: takesArguments})
	if written.Doubts != nil {
		notes = append(notes, strings.Join(written.Doubts, " and ")+" may be an argument, and is kept as text")
	}
	translated, _ = adapters.CatalogueAdapter().Commands.Spell(written)
	return translated, notes
}

// toolsOf takes a subagent's limits out of fields, and returns the kinds of tool that
// they leave it, or none if it has no limit. Where they don't fit, it gets less and never more.
func (r *reader) toolsOf(fields table, lost *[]string) ([]string, error) {
	all := slices.Sorted(maps.Keys(r.adapter.Tools))
	allowed, limited := map[hooks.Tool]bool{}, false
	limit := func(keep func(hooks.Tool) bool) {
		for _, kind := range all {
			allowed[kind] = (allowed[kind] || !limited) && keep(kind)
		}
		limited = true
	}
	var names []string
	if json.Unmarshal(fields["tools"], &names) == nil && !slices.Contains(names, "*") {
		limit(func(kind hooks.Tool) bool {
			return slices.ContainsFunc(names, func(name string) bool { return r.kindOf(name) == kind })
		})
		*lost = append(*lost, slices.DeleteFunc(names, func(name string) bool { return r.kindOf(name) != "" })...)
	}
	for _, key := range r.Documents.Permissions {
		var permissions table
		if json.Unmarshal(fields[key], &permissions) == nil || plain(fields[key]) == "deny" {
			limit(func(kind hooks.Tool) bool { return permissions != nil && r.permits(permissions, kind) })
		}
		delete(fields, key)
	}
	delete(fields, "tools")
	for key, value := range r.Documents.ReadOnly {
		if plain(fields[key]) == value {
			delete(fields, key)
			return []string{string(hooks.Read), string(hooks.Search)}, nil
		}
	}
	var kinds []string
	for _, kind := range all {
		if allowed[kind] {
			kinds = append(kinds, string(kind))
		}
	}
	if limited && kinds == nil {
		return nil, errors.New("none of its tools has a neutral name, and an empty list would mean all")
	}
	return kinds, nil
}

// permits reports whether a table of permissions allows a kind of tool outright.
func (r *reader) permits(permissions table, kind hooks.Tool) bool {
	granted := func(value json.RawMessage) bool { return plain(value) == "allow" || plain(value) == "true" }
	permitted := permissions["*"] == nil || granted(permissions["*"])
	for name, value := range permissions {
		if r.kindOf(name) == kind {
			if !granted(value) {
				return false
			}
			permitted = true
		}
	}
	return permitted
}

// kindOf returns the kind of one of the harness's tools, or "".
func (r *reader) kindOf(name string) hooks.Tool {
	for kind, names := range r.adapter.Tools {
		if slices.Contains(names, name) {
			return kind
		}
	}
	return r.Hooks.Aliases[name]
}
