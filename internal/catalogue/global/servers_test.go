package global

import (
	"encoding/json"
	"maps"
	"testing"
	"unicode/utf8"
)

// Whatever an editor's file holds, giving it a server and taking that back leaves the user's own as they were.
func FuzzServersComeAndGo(f *testing.F) {
	f.Add(`{"mcpServers": {"mine": {"command": "a"}}, "other": 1}`, "git-omh")
	f.Add("{\n// a comment\n\"mcpServers\": {\"a/b\": 1,},\n}", "a/b")
	f.Add(`{"mcpServers": null}`, "~")
	f.Fuzz(func(t *testing.T, text, name string) {
		before, err := serversIn(text, "mcpServers", "mcp.json")
		if err != nil || !utf8.ValidString(name) {
			return
		}
		list, have := &serverList{Key: "mcpServers", Written: map[string][]string{}}, before
		for _, wanted := range []servers{{name: json.RawMessage(`{"command": "omh's"}`)}, nil} {
			if steps, _ := list.plan(have, wanted); steps != nil {
				if text, err = patched(text, steps); err != nil {
					t.Fatal(err)
				}
			}
			if have, err = serversIn(text, "mcpServers", "mcp.json"); err != nil || wanted != nil && have[name] == nil {
				t.Fatalf("%v: %s", err, text)
			}
		}
		if !maps.EqualFunc(before, have, func(a, b json.RawMessage) bool { return digest(a) == digest(b) }) {
			t.Errorf("the file ends as %s", text)
		}
	})
}
