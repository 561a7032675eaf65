package keyed_test

import (
	"testing"

	"github.com/git-omh/git-omh/internal/file/keyed"
)

func FuzzSettingsSurviveBeingWritten(f *testing.F) {
	f.Add(`{"a": {"b.c": [1, "d"], "e": {}}, /* f */ "g": 1.5,}`)
	f.Add("a = 1\n[b.'c d']\ne = ['f']\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, label := range []string{"settings.json", "config.toml"} {
			settings, err := keyed.Parse(text, label, nil)
			if err != nil {
				continue
			}
			written, err := keyed.Apply(nil, label, settings)
			if err != nil {
				continue // a refusal loses nothing
			}
			again, err := keyed.Parse(string(written), label, nil)
			if changes := again.Since(settings); err != nil || changes != nil {
				t.Errorf("%q changes %s: %v", written, changes, err)
			}
		}
	})
}
