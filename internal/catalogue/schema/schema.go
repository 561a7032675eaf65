// Package schema generates the JSON Schemas of hook files and settings files from the types that read them.
package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

const dialect = "https://json-schema.org/draft/2020-12/schema"

// Text returns the schema named "hook" or "settings", as it is published.
func Text(name string) ([]byte, error) {
	var schema *jsonschema.Schema
	var err error
	switch name {
	case "hook":
		schema, err = hook()
	case "settings":
		schema, err = settingsFile()
	default:
		err = fmt.Errorf("there is no schema named %s", name)
	}
	if err != nil {
		return nil, err
	}
	schema.Schema, schema.Title = dialect, "git omh "+name+", version 1"
	text, err := json.MarshalIndent(schema, "", "  ")
	return append(text, '\n'), err
}

func hook() (*jsonschema.Schema, error) {
	schema, err := jsonschema.For[hooks.Source](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[hooks.Words]():     oneOrMany(&jsonschema.Schema{Type: "string", Enum: enum(hooks.Tools())}),
		reflect.TypeFor[json.RawMessage](): {},
	}})
	if err != nil {
		return nil, err
	}
	schema.Properties["on"].Enum = enum(hooks.ScriptMoments())
	// Each action has its own moments, and a hook has exactly one action.
	at := func(action hooks.Action, moments ...hooks.Moment) *jsonschema.Schema {
		return &jsonschema.Schema{
			Required:   []string{"on", string(action)},
			Properties: map[string]*jsonschema.Schema{"on": {Enum: enum(moments)}},
		}
	}
	schema.OneOf = []*jsonschema.Schema{
		at(hooks.Run, hooks.Moments()...), at(hooks.Inject, hooks.Moments()...),
		at(hooks.Check, hooks.TurnEnd, hooks.AfterTool), at(hooks.Refuse, hooks.BeforeTool),
		at(hooks.Script, hooks.ScriptMoments()...),
		{Required: []string{string(hooks.Raw)}},
	}
	return schema, nil
}

func settingsFile() (*jsonschema.Schema, error) {
	root := table()
	root.Properties["version"] = &jsonschema.Schema{
		Type:        "integer",
		Maximum:     new(float64(settings.FormatVersion)),
		Description: "The version of this file's format.",
	}
	for _, d := range settings.Definitions() {
		if d.Key != "omh.*" {
			place(root, strings.Split(d.Key, "."), value(d))
		}
	}
	for _, feature := range base.FeatureNames() {
		place(root, []string{"omh", feature}, &jsonschema.Schema{
			Type:        "boolean",
			Description: "git omh why " + feature,
		})
	}
	step, err := jsonschema.For[settings.Step](nil)
	if err != nil {
		return nil, err
	}
	step.OneOf = []*jsonschema.Schema{{Required: []string{"prompt"}}, {Required: []string{"check"}}}
	place(root, []string{"workflows", "*", "description"}, &jsonschema.Schema{
		Type: "string", Description: "What git omh workflow says of it.",
	})
	place(root, []string{"workflows", "*", "steps"}, &jsonschema.Schema{
		Type: "array", Items: step, Description: "Prompts and checks, which run in order in one session.",
	})
	return root, nil
}

func table() *jsonschema.Schema {
	return &jsonschema.Schema{
		Type:                 "object",
		Properties:           map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
}

// place puts leaf at key below parent. A * stands for any name.
func place(parent *jsonschema.Schema, key []string, leaf *jsonschema.Schema) {
	child := parent.Properties[key[0]]
	if key[0] == "*" && parent.AdditionalProperties.Not == nil {
		child = parent.AdditionalProperties
	}
	switch {
	case len(key) == 1:
		child = leaf
	case child == nil:
		child = table()
		fallthrough
	default:
		place(child, key[1:], leaf)
	}
	if key[0] == "*" {
		parent.AdditionalProperties = child
	} else {
		parent.Properties[key[0]] = child
	}
}

func value(d settings.Definition) *jsonschema.Schema {
	types := map[settings.Type]string{
		settings.Text:    "string",
		settings.Switch:  "boolean",
		settings.Integer: "integer",
		settings.Number:  "number",
	}
	schema := &jsonschema.Schema{Type: types[d.Type], Enum: enum(d.Choices)}
	if d.Type == settings.List {
		schema = oneOrMany(&jsonschema.Schema{Type: "string"})
	}
	schema.Description = d.Doc
	if d.Default != "" {
		schema.Default, _ = json.Marshal(d.DefaultValue().Native()) // strings and numbers always encode
	}
	return schema
}

func oneOrMany(item *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "array", Items: item}, item.CloneSchemas()}}
}

func enum[S ~string](words []S) []any {
	var values []any
	for _, word := range words {
		values = append(values, string(word))
	}
	return values
}
