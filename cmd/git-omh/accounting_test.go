package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/testrepos"
)

// plant gives each PLANT in the files' names and texts a number of its own, and returns those words.
func plant(files testrepos.Files) (planted testrepos.Files, words []string) {
	number := func(text string) string {
		return regexp.MustCompile("PLANT").ReplaceAllStringFunc(text, func(string) string {
			words = append(words, fmt.Sprintf("planted%03d", len(words)))
			return words[len(words)-1]
		})
	}
	planted = testrepos.Files{}
	for name, text := range files {
		planted[number(name)] = number(text)
	}
	return planted, words
}

func expectNamed(t *testing.T, report string, planted testrepos.Files, words []string) {
	t.Helper()
	for _, word := range words {
		for name, text := range planted {
			if !strings.Contains(report, word) && strings.Contains(name+text, word) {
				t.Errorf("the report lacks %s, of %s: %s", word, name, text)
			}
		}
	}
}

func TestImportNamesWhatIsPlantedAtEveryLevel(t *testing.T) {
	t.Parallel()
	hooks := func(event string) string {
		return `"hooks": {"PLANT": true, "PLANT": [{"hooks": [{"type": "command", "command": "date"}]}],
			"` + event + `": [{"PLANT": 1, "hooks": [
				{"type": "command", "command": "make", "PLANT": 1, "PLANT": {}}, {"type": "PLANT"}]}]}`
	}
	const keys = `"PLANT": 1, "PLANT": {"PLANT": {"PLANT": []}}, "PLANT": {}`
	const servers = `{"a": {"url": "https://example.com", "PLANT": 1, "PLANT": 2, "oauth": {"PLANT": 1}},
		"b": {"url": "https://example.com", "PLANT": false}, "PLANT": 3}`
	const document = "---\ndescription: Helps.\nPLANT: 1\n---\nHelp.\n"
	files := testrepos.Files{
		".claude/settings.json": `{` + keys + `, "permissions": {"PLANT": []}, "env": {"PLANT": "1"},
			"enabledPlugins": {"PLANT@shop": true}, "extraKnownMarketplaces": {"PLANT": {}}, ` + hooks("Stop") + `}`,
		".claude.json": `{"PLANT": 1, "mcpServers": ` + servers + `,
			"projects": {"/elsewhere": {"mcpServers": {"PLANT": {"command": "npx"}}}}}`,
		".claude/keybindings.json":               `{"PLANT": 1, "bindings": []}`,
		".claude/plugins/installed_plugins.json": `{"version": 2, "plugins": {"PLANT@shop": [{"scope": "user"}]}}`,

		".codex/config.toml": "PLANT = 1\n[PLANT.PLANT]\nPLANT = []\n[plugins.PLANT]\n[profiles.PLANT]\nPLANT = 1\n" +
			"[skills]\nPLANT = 1\n[mcp_servers.a]\ncommand = 'npx'\nPLANT = 1\n",
		".codex/hooks.json":     `{"PLANT": 1, ` + hooks("Stop") + `}`,
		".codex/agents/a.toml":  "developer_instructions = 'Help.'\nPLANT = 1\n",
		".codex/prompts/b.md":   document,
		".agents/skills/PLANT":  "x",
		".gemini/settings.json": `{` + keys + `, "context": {"PLANT": 1}, "mcpServers": ` + servers + `, ` + hooks("AfterAgent") + `}`,

		".gemini/commands/c.toml":                        "prompt = 'Help.'\nPLANT = 1\n",
		".gemini/agents/d.md":                            "---\ntools: [read_file, PLANT]\nPLANT: 1\n---\nHelp.\n",
		".gemini/extensions/PLANT/gemini-extension.json": "{}",

		".config/opencode/opencode.json": `{` + keys + `, "mcp": ` + servers + `, "plugin": ["PLANT"],
			"instructions": ["PLANT.md"], "command": {"e": {"template": "Help.", "PLANT": 1}},
			"agent": {"f": {"prompt": "Help.", "PLANT": 1}, "PLANT": {"model": "a/b"}}}`,
		".config/opencode/agents/g.md":      document,
		".config/opencode/plugins/PLANT.ts": "x",

		".copilot/settings.json":   `{` + keys + `, "enabledPlugins": {"PLANT@shop": true}, ` + hooks("agentStop") + `}`,
		".copilot/mcp-config.json": `{"mcpServers": ` + servers + `}`,
		".copilot/hooks/a.json":    `{"PLANT": 1, "hooks": {"agentStop": [{"type": "PLANT"}]}}`,
		".copilot/hooks/PLANT.sh":  "x",

		".pi/agent/settings.json":       `{` + keys + `, "packages": ["PLANT"], "skills": ["PLANT"]}`,
		".pi/agent/extensions/PLANT.ts": "x",
		".qwen/settings.json":           `{` + keys + `, "mcpServers": ` + servers + `, ` + hooks("Stop") + `}`,
	}
	for _, dir := range []string{".claude", ".codex", ".gemini", ".config/opencode", ".cursor", ".copilot", ".pi/agent", ".qwen"} {
		for _, name := range []string{"PLANT.json", ".PLANT", "PLANT/a/b", "skills/PLANT.md", "skills/PLANT/notes"} {
			files[dir+"/"+name] = "x"
		}
	}
	for _, dir := range []string{".claude/commands", ".claude/agents", ".claude/rules", ".gemini/commands", ".codex/agents"} {
		files[dir+"/PLANT.txt"], files[dir+"/deep/er/PLANT.yaml"], files[dir+"/PLANT.md"] = "x", "x", ""
	}
	planted, words := plant(files)
	user := userWith(t, nil, nil)
	check(t, planted.Write(user.Home))
	expectNamed(t, user.Run("import", "--dry-run", "--json"), planted, words)
	expectNamed(t, user.Run("import"), planted, words)
}

func TestAddNamesWhatIsPlantedAtEveryLevel(t *testing.T) {
	t.Parallel()
	planted, words := plant(testrepos.Files{
		"PLANT": "x", ".PLANT": "x", "PLANT/a/b": "x", "rules/a.md": "A.", "rules/PLANT.txt": "x",
		"commands/git/b.md": "B.", "commands/git/PLANT.toml": "x", "commands/PLANT/c.txt": "x",
		"skills/d/SKILL.md": "D.", "skills/PLANT.md": "x", "skills/PLANT/notes": "x",
		"deep/agents/e.md": "E.", "deep/PLANT": "x", "plugins/kit/commands/f.md": "F.", "plugins/PLANT": "x",
		".claude-plugin/PLANT": "x",
		".claude-plugin/marketplace.json": `{"plugins": [{"name": "kit", "source": "./plugins/kit"},
			{"name": "PLANT", "source": {"source": "github", "repo": "a/b"}},
			{"name": "PLANT", "source": {"source": "npm", "package": "c"}}, {"name": "PLANT", "source": "./absent"}]}`,
	})
	user, source := userWith(t, nil, nil), t.TempDir()
	check(t, testrepos.Init(source, planted))
	expectNamed(t, user.Run("add", source, "--dry-run", "--json"), planted, words)
	added := user.Try("add", source)
	expectNamed(t, added.Stdout+added.Stderr, planted, words)
}
