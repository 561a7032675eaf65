package importer_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/git-omh/git-omh/testrepos"
)

const plantedKey = "sk-ant-api03-Zx8Kq2Lm9Np4Rs7Tv1Wy5Ab3Cd6Ef0GhIjKlMn"

func TestAHooksScriptsAreCarriedAlong(t *testing.T) {
	u := newUser(t, testrepos.Files{
		".claude/hooks/guards/rm.py": "#!/usr/bin/env python3\nimport lib\n",
		".claude/hooks/lib.py":       "LIMIT = 1\n",
		".claude/hooks/.env":         "A=b\n",
		".claude/hooks/key.txt":      plantedKey,
		"bin/save.sh":                "cp a ~/.claude/b\n",
		"bin/other.sh":               "true\n",
		".claude/settings.json": `{"hooks": {
			"PreToolUse": [{"matcher": "mcp__.*", "hooks": [{"type": "command", "command": "$HOME/.claude/hooks/guards/rm.py -v"}]}],
			"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "bash -c 'sh ~/bin/save.sh'"}]}],
			"PreCompact": [{"hooks": [{"type": "command", "command": "sh", "args": ["~/bin/save.sh", "a b"]}]}]}}`,
	})
	u.expect(u.imports("claude"),
		`^imported scripts claude-hooks ~/.claude/hooks: without .env(,| and) key.txt`,
		`^imported hooks before-tool-rm .*it runs python3, which the next launch installs`,
		`^imported hooks claude-pre-compact-save .*for claude alone.*save.sh uses your home`)
	u.expect(u.file(".omh/hooks/before-tool-rm.json"),
		`"matcher": "mcp__\.\*"`, `"script": "\\"\$OMH_SCRIPTS/claude-hooks/guards/rm.py\\" -v"`)
	u.expect(u.file(".omh/hooks/claude-pre-compact-save.json"), `'sh' \\"\$OMH_SCRIPTS/bin-save-sh/save.sh\\" 'a b'`)
	u.expect(u.file(".omh/scripts/claude-hooks/lib.py"), "LIMIT")
	for _, name := range []string{"claude-hooks/.env", "claude-hooks/key.txt", "bin-save-sh/other.sh"} {
		if _, err := os.Stat(filepath.Join(u.home.Dir, "scripts", name)); err == nil {
			t.Errorf("%s was carried along", name)
		}
	}

	u.must(testrepos.Files{"scripts/claude-hooks/lib.py": "LIMIT = 2\n"}.Write(u.home.Dir))
	u.expect(u.imports("claude"), `^kept scripts claude-hooks .*another lib.py`, `^present scripts bin-save-sh`)
	u.expect(u.file(".omh/scripts/claude-hooks/lib.py"), "LIMIT = 2")
}

func TestOnlyAScriptWithNoSecretIsCarried(t *testing.T) {
	u := newUser(t, testrepos.Files{
		".claude/post.sh": "true\ncurl -H 'x-api-key: " + plantedKey + "'\n",
		"notes.txt":       "private",
		".claude/settings.json": `{"hooks": {"Stop": [{"hooks": [
			{"type": "command", "command": "sh ~/.claude/post.sh"},
			{"type": "command", "command": "wc ~/notes.txt"}]}]}}`,
	})
	u.expect(u.imports("claude"), `^refused hooks turn-end-post .*post.sh:2 holds a secret`,
		`^refused hooks turn-end-wc .*needs ~/notes.txt`)
	if _, err := os.Stat(filepath.Join(u.home.Dir, "scripts")); err == nil {
		t.Error("something was carried along")
	}
}

func TestAHookThatIsOffStaysOff(t *testing.T) {
	u := newUser(t, testrepos.Files{
		".claude/settings.json": `{"disableAllHooks": true, "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make"}]}]}}`,
		".gemini/settings.json": `{"hooksConfig": {"disabled": ["slow"]}, "hooks": {"AfterAgent": [{"hooks": [
			{"type": "command", "name": "slow", "command": "cargo test"}, {"type": "command", "command": "gofmt -w ."}]}]}}`,
	})
	u.expect(u.imports("claude", "gemini"), `^refused hooks turn-end-make .*switched off by disableAllHooks`,
		`^refused hooks turn-end-cargo .*switched off`, `^imported hooks turn-end-gofmt`)
}
