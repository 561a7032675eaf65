package schema

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// published returns the schema in docs, which must be what the types generate.
func published(t *testing.T, name string) *jsonschema.Resolved {
	path := "docs/schemas/" + name + ".json"
	want, err := Text(name)
	if got, _ := os.ReadFile("../../../" + path); err != nil || string(got) != string(want) {
		t.Fatalf("out of date (%v); run: bin/git-omh config schema %s >%s", err, name, path)
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(want, &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func TestTheHookSchemaAgreesWithTheParser(t *testing.T) {
	schema := published(t, "hook")
	for text, valid := range map[string]bool{
		`{"on": "turn-end", "check": "make", "$schema": "x"}`:      true,
		`{"on": "before-tool", "tools": "edit", "refuse": "no"}`:   true,
		`{"raw": {"claude": {"Stop": []}}}`:                        true,
		`{"on": "turn-end", "refuse": "no"}`:                       false,
		`{"on": "turn-end", "run": "a", "check": "b"}`:             false,
		`{"on": "after-tool", "tools": ["hammer"], "run": "true"}`: false,
		`{"on": "turn-end", "run": "a", "colour": "red"}`:          false,
		`{"on": "turn-start", "script": "a"}`:                      true,
		`{"on": "turn-start", "run": "a"}`:                         false,
		`{"run": "a"}`:                                             false,
	} {
		var value any
		_, parseErr := hooks.Parse("h", text, "h.json")
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		if schemaErr := schema.Validate(value); (schemaErr == nil) != valid || (parseErr == nil) != valid {
			t.Errorf("%s: the schema says %v, and the parser %v", text, schemaErr, parseErr)
		}
	}
}

func TestTheSettingsSchemaAgreesWithTheParser(t *testing.T) {
	schema := published(t, "settings")
	for text, valid := range map[string]bool{
		"cpus = 1.5\n[use]\nskills = 'one'\n[omh]\nguard = false":   true,
		"[mcp.a.env]\nK = 'v'\n[harness.b]\nargs = []\nenv.K = 'v'": true,
		"network = 'some'":       false,
		"netwerk = 'none'":       false,
		"[mcp.a]\ncommand = 'x'": false,
		"pids_limit = 1.5":       false,
	} {
		var value map[string]any
		file, parseErr := settings.Parse(text, "f", settings.Personal)
		if err := toml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		if schemaErr := schema.Validate(value); (schemaErr == nil) != valid ||
			(parseErr == nil && file.Notices == nil) != valid {
			t.Errorf("%s: the schema says %v, and the parser %v", text, schemaErr, parseErr)
		}
	}
}
