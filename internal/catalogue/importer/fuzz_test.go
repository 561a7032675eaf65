package importer_test

import (
	"testing"

	"github.com/git-omh/git-omh/testrepos"
)

func FuzzAnyFileLeavesTheOthersImported(f *testing.F) {
	files := []struct{ harness, name, rules string }{
		{"claude", ".claude/settings.json", ".claude/CLAUDE.md"},
		{"claude", ".claude.json", ".claude/CLAUDE.md"},
		{"claude", ".claude/plugins/installed_plugins.json", ".claude/CLAUDE.md"},
		{"claude", ".claude/agents/a.md", ".claude/CLAUDE.md"},
		{"codex", ".codex/config.toml", ".codex/AGENTS.md"},
		{"gemini", ".gemini/settings.json", ".gemini/GEMINI.md"},
		{"gemini", ".gemini/commands/a.toml", ".gemini/GEMINI.md"},
		{"opencode", ".config/opencode/opencode.json", ".config/opencode/AGENTS.md"},
	}
	f.Add(uint8(0), `{"hooks": {"Stop": [{"matcher": "a|b", "hooks": [{"type": "command", "command": "~/a.sh $1"}]}]}}`)
	f.Add(uint8(1), `{"mcpServers": {"a": {"url": "https://a.test"}}, "projects": {"/a": {"mcpServers": {"b": {}}}}}`)
	f.Add(uint8(2), `{"plugins": {"a@b": [{"installPath": "a"}]}}`)
	f.Add(uint8(3), "---\nname: a\ntools: Read, Bash(git *)\n---\nRead.")
	f.Add(uint8(4), "notify = ['a']\n[mcp_servers.a]\ncommand = 'a'\nenv = {A = 'b'}\n")
	f.Add(uint8(5), `{"mcpServers": {"a": {"command": "a", "env": {"A": "$B"}}}, "hooks": {"BeforeTool": []}}`)
	f.Add(uint8(6), "prompt = 'Read @{a} and !{b {{args}}}'")
	f.Add(uint8(7), `{"mcp": {"a": {"type": "local", "command": ["{env:A}"]}}, "agent": {"a": {"prompt": "b"}}}`)
	f.Fuzz(func(t *testing.T, choice uint8, text string) {
		file := files[int(choice)%len(files)]
		u := newUser(t, testrepos.Files{file.name: text, file.rules: "Be brief."})
		u.expect(u.imports(file.harness), "^imported rules "+file.harness+" ")
		if u.file(file.name) != text {
			t.Errorf("%s has been changed", file.name)
		}
	})
}
