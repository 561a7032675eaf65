package importer_test

import (
	"strings"
	"testing"

	"github.com/git-omh/git-omh/testrepos"
)

func TestEveryKeyOfTheSettingsIsAccountedFor(t *testing.T) {
	u := newUser(t, testrepos.Files{
		".claude/settings.json": `{"model": "opus", "planted": {"deep": {"er": 1}}, "apiKeyHelper": "key.sh",
			"env": {"MAX_THINKING_TOKENS": "32000", "CLAUDE_CODE_MAX_OUTPUT_TOKENS": "64000", "no_proxy": "*",
				"LINEAR_API_KEY": "lin_0a1b2c3d4e5f6a7b8c9d", "NOTES": "~/notes"},
			"permissions": {"deny": ["Read(~/.ssh/**)"], "defaultMode": "plan"}}`,
		".claude.json":             `{"theme": "light", "oauthAccount": {"emailAddress": "me@example.com"}}`,
		".codex/config.toml":       "notify = ['say']\n[tui]\ntheme = 'nord'\n[features]\nhooks = false\n",
		".codex/rules/mine.rules":  "prefix_rule()",
		".gemini/settings.json":    `{"ui": {"theme": "Dracula"}, "general": {"enableAutoUpdate": true}}`,
		".gemini/keybindings.json": `[]`,
	})
	report := u.imports("claude", "codex", "gemini")
	u.expect(report,
		`^imported settings model `, `^imported settings planted.deep.er `, `^imported settings permissions.deny `,
		`^imported settings env.MAX_THINKING_TOKENS `, `^imported settings env.CLAUDE_CODE_MAX_OUTPUT_TOKENS `,
		`^refused settings apiKeyHelper .*the gateway`, `^refused settings env.no_proxy .*the pod sets`,
		`^refused settings env.LINEAR_API_KEY .*a secret`, `^refused settings env.NOTES .*needs ~/notes`,
		`^refused settings permissions.defaultMode `, `^imported settings theme ~/.claude.json`,
		`^left settings oauthAccount .*own state`,
		`^imported settings tui.theme `, `^refused settings notify `, `^refused settings features.hooks .*switch off`,
		`^imported settings rules `, `^imported settings ui.theme `, `^imported settings keybindings.json `,
		`^refused settings general.enableAutoUpdate .*omh sets it`)
	held := report + u.file(".omh/harnesses/claude/settings.json") + u.file(".omh/harnesses/claude/claude.json")
	if strings.Contains(held, "lin_0a1b") || strings.Contains(held, "me@example.com") {
		t.Errorf("something private was copied:\n%s", held)
	}
	u.expect(u.file(".omh/harnesses/codex/config.toml"), `theme = "nord"`)
	u.expect(u.file(".omh/harnesses/gemini/keybindings.json"), `^\[\]$`)
}

func TestImportAddsToTheCataloguesSettingsAndChangesNone(t *testing.T) {
	u := newUser(t, testrepos.Files{
		".codex/config.toml":               "model = 'a'\npersonality = 'none'\ntui.theme = 'nord'\n",
		".omh/harnesses/codex/config.toml": "model = 'b' # mine\npersonality = 'none'\n",
	})
	u.expect(u.imports("codex"), `^kept settings model `, `^present settings personality `, `^imported settings tui.theme `)
	u.expect(u.file(".omh/harnesses/codex/config.toml"), `^model = 'b' # mine$`, `theme = "nord"`)
}
