package importer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/catalogue/importer"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/testrepos"
)

// A user has a home with some harnesses' files in it.
type user struct {
	*testing.T
	home home.Home
}

func newUser(t *testing.T, files testrepos.Files) user {
	t.Helper()
	dir := t.TempDir()
	u := user{t, home.Home{User: dir, Dir: filepath.Join(dir, ".omh")}}
	u.must(files.Write(dir))
	return u
}

func (u user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

// imports returns one line for each finding.
func (u user) imports(harnesses ...string) string {
	u.Helper()
	found, err := importer.Read(importer.Options{Home: u.home, Getenv: func(string) string { return "" }}, harnesses)
	u.must(err)
	u.must(importer.Store{Home: u.home}.Put(u.Context(), found))
	var report strings.Builder
	for _, f := range found {
		fmt.Fprintf(&report, "%s %s %s %s: %s\n", f.Outcome, f.Kind, f.Name, f.From, f.Note)
	}
	return report.String()
}

func (u user) file(name string) string {
	u.Helper()
	content, err := os.ReadFile(filepath.Join(u.home.User, name))
	u.must(err)
	return string(content)
}

func (u user) expect(text string, patterns ...string) {
	u.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			u.Errorf("no match for %s in:\n%s", pattern, text)
		}
	}
}

func TestASecondImportChangesNothing(t *testing.T) {
	u := newUser(t, testrepos.Files{".claude/commands/git/push.md": "Push.", ".claude/CLAUDE.md": "Be brief."})
	u.expect(u.imports("claude"), "^imported commands git-push ", "^imported rules claude ")
	u.must(testrepos.Files{"rules/claude.md": "Edited."}.Write(u.home.Dir))
	u.expect(u.imports("claude"), "^present commands git-push ", "^kept rules claude ")
	u.expect(u.file(".omh/rules/claude.md"), "^Edited.$")
}

func TestASubagentNeverGainsATool(t *testing.T) {
	u := newUser(t, testrepos.Files{
		".gemini/agents/reader.md": "---\ntools: [read_file, save_memory]\n---\nRead.",
		".gemini/agents/keeper.md": "---\ntools: [save_memory]\n---\nKeep.",
	})
	u.expect(u.imports("gemini"), "^imported subagents reader .*save_memory", "^refused subagents keeper ")
	u.expect(u.file(".omh/subagents/reader.md"), "^tools: read$")
}

func TestABrokenFileStopsNothingElse(t *testing.T) {
	u := newUser(t, testrepos.Files{".codex/config.toml": "[mcp_servers", ".codex/AGENTS.md": "Be brief."})
	u.expect(u.imports("codex"), `^refused .* ~/.codex/config.toml:1`, "^imported rules codex ")
}
