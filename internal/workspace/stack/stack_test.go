package stack_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/workspace/stack"
	"github.com/git-omh/git-omh/testrepos"
)

func checkout(t *testing.T, files testrepos.Files) compose.OnDisk {
	dir := t.TempDir()
	if err := files.Write(dir); err != nil {
		t.Fatal(err)
	}
	return compose.OnDisk(dir)
}

func TestVersionFilesAreReadAsPeopleSaveThem(t *testing.T) {
	for file, text := range map[string]string{
		".tool-versions": "# ours\nnodejs\t22.1.0 20 # two\n\npython  3.12\n",
		"mise.toml":      "[tools]\nnode = ['22.1.0', '20']\npython = { version = '3.12' }\n[tasks.a]\nrun = 'x'\n",
	} {
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text)} {
			pins, notices := stack.Pins(checkout(t, testrepos.Files{file: saved}))
			if got := fmt.Sprint(pins); got != "[node@22.1.0 python@3.12]" || notices != nil {
				t.Errorf("%q gives %s and %v", saved, got, notices)
			}
		}
	}
}

func TestAVersionFileThatCannotBeUsedIsNamed(t *testing.T) {
	for file, text := range map[string]string{"mise.toml": "[tools", ".tool-versions": "$(id) 1\n"} {
		pins, notices := stack.Pins(checkout(t, testrepos.Files{file: text}))
		if pins != nil || len(notices) != 1 || !strings.Contains(fmt.Sprint(notices), file) {
			t.Errorf("%s gives %v and %v", file, pins, notices)
		}
	}
}

func TestAManifestChoosesAmongNodesOwnPackageManagers(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"packageManager": "npm:anything@1.0.0"}`:                "[node]",
		`{"packageManager": "yarn@4.1.0+sha512.00"}`:              "[node yarn@4.1.0]",
		`{"packageManager": "pnpm", "engines": {"pnpm": "^9.1"}}`: "[node pnpm@^9.1]",
	} {
		stacks := stack.Detect(checkout(t, testrepos.Files{"package.json": manifest}), nil)
		if got := fmt.Sprint(stack.Tools(stacks)); got != want {
			t.Errorf("%s asks for %s", manifest, got)
		}
	}
}
