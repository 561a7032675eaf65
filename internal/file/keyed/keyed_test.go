package keyed_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/file/keyed"
)

func TestApplyingChangesGivesTheSettingsThatTheyLeadTo(t *testing.T) {
	var random *rand.Rand
	values := []string{`1`, `1.5`, `"a \"b\" <c>"`, `true`, `["x","y"]`, `[{"a":1}]`, `[]`}
	draw := func() (settings keyed.Settings) {
		for _, key := range []keyed.Key{{"a"}, {"b", "c"}, {"b", "d.e"}, {"f", "/g", "h"}, {"é"}} {
			if random.IntN(3) > 0 {
				settings = append(settings, keyed.Setting{Key: key, Value: json.RawMessage(values[random.IntN(len(values))])})
			}
		}
		return settings
	}
	for name, text := range map[string]string{"a.toml": "# mine\n\nz = 1\n", "a.json": "", "b.json": "{\"z\": 1 // mine\n}"} {
		random = rand.New(rand.NewPCG(1, 2))
		raw, held := []byte(text), keyed.Settings(nil)
		for range 100 {
			wanted := draw()
			var err error
			if raw, err = keyed.Apply(raw, name, wanted.Since(held)); err != nil {
				t.Fatal(err)
			}
			held = wanted
			got, err := keyed.Parse(string(raw), name, nil)
			if text != "" {
				wanted = append(wanted, keyed.Setting{Key: keyed.Key{"z"}, Value: json.RawMessage("1")})
			}
			if err != nil || got.Since(wanted) != nil || strings.Contains(text, "mine") != strings.Contains(string(raw), "mine") {
				t.Fatalf("%v: %s should hold %s:\n%s", err, name, wanted, raw)
			}
		}
	}
}

func TestRemovingAKeyKeepsTheCommentOnTheLineBefore(t *testing.T) {
	for _, text := range []string{"{\"a\": 1, // mine\n\"b\": 2}", "{\"a\": 1, // mine\n\"b\": 2, \"c\": 3}"} {
		raw, err := keyed.Apply([]byte(text), "a.json", keyed.Settings{{Key: keyed.Key{"b"}}})
		if err != nil || !strings.Contains(string(raw), "// mine") || strings.Contains(string(raw), `"b"`) {
			t.Errorf("%v: %q became %q", err, text, raw)
		}
	}
}

func TestAWholeTableKeepsItsOrder(t *testing.T) {
	settings, err := keyed.Parse(`{"rules": {"sh": {"z": 1, "a": 2}}, "other": {"z": 1}}`, "a.json", []string{"rules.*"})
	if got := fmt.Sprintf("%s", settings); err != nil || got != `[{other.z 1} {rules.sh {"z":1,"a":2}}]` {
		t.Errorf("%v: %s", err, got)
	}
}

func TestAPatternGuardsTheTablesAboveIt(t *testing.T) {
	patterns := keyed.Patterns{"env.*_PROXY"}
	if !patterns.Cover(keyed.Key{"env", "https_proxy"}) || patterns.Touch(keyed.Key{"env", "EDITOR"}) ||
		patterns.Cover(keyed.Key{"env"}) || !patterns.Touch(keyed.Key{"env"}) {
		t.Error("the pattern took the wrong keys")
	}
}
