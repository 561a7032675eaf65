package importer_test

import (
	"testing"

	"github.com/git-omh/git-omh/testrepos"
)

func TestDesktopHooksBecomeNotify(t *testing.T) {
	u := newUser(t, testrepos.Files{
		".omh/settings.toml":      "idle_timeout = '1h' # mine\n",
		".codex/config.toml":      "notify = ['notify-send', 'Codex']\n",
		".claude/hooks/notify.sh": "#!/bin/sh\nterminal-notifier -message \"$(jq -r .message)\"\n",
		".claude/settings.json": `{"hooks": {
			"Notification": [{"hooks": [{"type": "command", "command": "sh ~/.claude/hooks/notify.sh"}]}],
			"Stop": [{"hooks": [
				{"type": "command", "command": "osascript -e 'display notification \"Done\"'"},
				{"type": "command", "command": "afplay /System/Library/Sounds/Glass.aiff"},
				{"type": "command", "command": "make test; notify-send tested"}]}]}}`,
	})
	u.expect(u.imports("claude", "codex"), `^present settings notify ~/.codex`,
		`^imported settings notify .*Notification becomes "desktop"`, `^present settings notify .*Stop`,
		`^imported settings notify .*becomes "afplay `, `^refused hooks turn-end-make .*desktop`)
	u.expect(u.file(".omh/settings.toml"), `# mine$`,
		`^notify = \["terminal", "desktop", "afplay /System/Library/Sounds/Glass.aiff"\]$`)
}
