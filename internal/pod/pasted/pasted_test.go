package pasted_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/pasted"
)

func TestPathsAsTerminalsSpellThem(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	for _, name := range []string{"a.png", "it's 100%.png", "at 1\u202fPM.png"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for text, names := range map[string][]string{
		"D/a.png":                          {"a.png"},
		"~/a.png\n":                        {"a.png"},
		"D/it's 100%.png":                  {"it's 100%.png"},
		`'D/it'\''s 100%.png' `:            {"it's 100%.png"},
		`D/it\'s\ 100%.png "D/a.png"`:      {"it's 100%.png", "a.png"},
		"D/at\\ 1\u202fPM.png":             {"at 1\u202fPM.png"},
		"file://D/it's%20100%25.png\r\n":   {"it's 100%.png"},
		"D/a.png\rD/it's 100%.png":         {"a.png", "it's 100%.png"},
		"look at D/a.png":                  nil,
		"D/a.png D/missing.png":            nil,
		"D/a.png 'open":                    nil,
		"D":                                nil,
		"D/*.png":                          nil,
		"$HOME/a.png":                      nil,
		"pasted.go":                        nil,
		"file://elsewhere.example/D/a.png": nil,
		"":                                 nil,
	} {
		var want []string
		for _, name := range names {
			want = append(want, filepath.Join(dir, name))
		}
		if got := pasted.Files(strings.ReplaceAll(text, "D", dir)); !slices.Equal(got, want) {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}

func FuzzOnlyFilesThatExistAreNamed(f *testing.F) {
	f.Add(`'~/a.png' "file://~/a.png"`)
	f.Add("~/../a.png\r~/a\\.png")
	f.Fuzz(func(t *testing.T, text string) {
		dir := t.TempDir()
		t.Setenv("HOME", dir)
		if err := os.WriteFile(filepath.Join(dir, "a.png"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, file := range pasted.Files(text) {
			if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || !filepath.IsAbs(file) {
				t.Errorf("%q names %q, which is no file", text, file)
			}
			if !pasted.MayBecomeFiles(text) {
				t.Errorf("%q names %q, and would not have been waited for", text, file)
			}
		}
	})
}
