package scoped_test

import (
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/workspace/scoped"
)

func TestACatalogueRulesScopesNeverGoUnseen(t *testing.T) {
	for text, want := range map[string]string{
		"---\nscopes: [work, home]\n---\nText.":             "work home",
		"---\nSCOPES:\n  - Work\n---\nText.":                "Work",
		"---\n{\"scopes\": [\"work\"]}\n---\nText.":         "work",
		"---\nscopes: [work]\nalways: true\n---\nText.":     "",
		"---\nglobs: *.go\n---\nText.":                      "",
		"# OAuth\n\nscopes: ask for as few as you can.":     "",
		"---\nglobs: *.go\nscopes: [work]\n---\nText.":      "refused",
		"---\nscopes = [\"work\"]\n---\nText.":              "refused",
		"---\nscopes:work\n---\nText.":                      "refused",
		"---\nname: a\nscopes: [work]\n\nNever closed.":     "refused",
		" \n---\nscopes: [work]\n---\nAfter a space.":       "work",
		"scopes: [work]\n\nWith no lines of dashes at all.": "refused",
	} {
		tags, err := scoped.TagsOf(text, "rule.md")
		got := strings.Join(tags, " ")
		if err != nil {
			got = "refused"
		}
		if got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
