package plugin_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/git-omh/git-omh/compose/plugin"
)

func FuzzAManifestNamesNothingOutsideItsPlugin(f *testing.F) {
	f.Add(`{"name": "a", "skills": ["./", "../"], "commands": "../outside.md", "agents": ["./.."]}`)
	f.Add(`{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "a"}]}]}, "mcpServers": {"a": {"command": "b"}}}`)
	f.Add(`{"metadata": {"pluginRoot": ".."}, "plugins": [{"name": "a", "source": "b"}, {"source": {"repo": "a/b"}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		listings, _ := plugin.ReadMarketplace(text, "marketplace.json") // it may refuse
		for _, l := range listings {
			if l.URL == "" && l.Path != "" && !filepath.IsLocal(l.Path) {
				t.Errorf("a plugin is at %s", l.Path)
			}
		}

		dir := t.TempDir() + "/plugin"
		for _, name := range []string{plugin.ManifestFile, "../outside.md", "../SKILL.md"} {
			file := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		contents, _ := plugin.Read(dir, "plugin") // what is valid comes beside the faults
		named := contents.Skills
		for _, document := range append(contents.Commands, contents.Subagents...) {
			named = append(named, document.File)
		}
		for _, name := range named {
			if !filepath.IsLocal(name) {
				t.Errorf("it names %s", name)
			}
		}
	})
}
