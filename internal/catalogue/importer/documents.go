package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// A document is a command or a subagent in a harness's own terms.
type document struct {
	fields table
	body   string
}

// frontMatter is what the catalogue keeps of one. Tools are named by their kinds.
type frontMatter struct {
	Name         string `yaml:"name,omitempty"`
	Description  string `yaml:"description,omitempty"`
	ArgumentHint string `yaml:"argument-hint,omitempty"`
	Tools        string `yaml:"tools,omitempty"`
}

func (r *reader) parseDocument(text, label string) (d document, err error) {
	if filepath.Ext(label) == ".toml" {
		d.fields, err = parseTable(text, label)
		return d, err
	}
	var fields map[string]any
	front, body := textfile.SplitFrontMatter(text)
	if err := textfile.DecodeFrontMatter(front, label, &fields); err != nil {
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
					err = r.translate(&f, d)
				}
				r.add(f, err)
			}
		}
	}
}

// translate gives f the document in the catalogue's format, and notes the fields that only its harness knows.
func (r *reader) translate(f *Found, d document) error {
	var front frontMatter
	var lost []string
	if f.Kind == compose.Subagents {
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
	text := strings.Trim(r.Documents.Rewrite.apply(d.body), "\n") + "\n"
	if front != (frontMatter{}) {
		encoded, err := yaml.Marshal(front)
		if err != nil {
			return err
		}
		text = "---\n" + string(encoded) + "---\n" + text
	}
	f.item = catalogue.Document(f.Kind, f.Name, text)
	if lost != nil {
		f.Note = "without " + strings.Join(lost, ", ")
	}
	return nil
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
