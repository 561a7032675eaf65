package main

import (
	"os"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
)

func TestAModelChosenInClaudeIsKeptForTheNextSession(t *testing.T) {
	u := userWithRepo(t, nil)
	model := u.Model(scripted.Say("done"))
	screen := ptytest.Open(t, u.Omh("claude"))
	screen.Expect("bypass permissions")
	screen.Press("/model haiku")
	screen.Expect("/model haiku")
	screen.Press("\r")
	screen.Expect("Set model to")
	screen.Press("/exit")
	screen.Expect("/exit")
	screen.Press("\r")
	screen.Expect("git omh s keep s01")
	screen.ExpectExit(0)

	question := ptytest.Open(t, u.Omh("s", "keep"))
	question.Expect(`model = "haiku" (was unset)`)
	question.Expect("[y/N]")
	question.Press("y\r")
	question.ExpectExit(0)

	u.Run("claude", "--new", "--", "-p", "go")
	if used := model.Conversation()[0].Model; !strings.Contains(used, "haiku") {
		t.Errorf("the next session used %s", used)
	}
}

// Claude Code drops a default value from ~/.claude.json, and copies any other to its settings.
func TestClaudesHousekeepingIsNoChange(t *testing.T) {
	u := userWithRepo(t, nil)
	u.Model(scripted.Say("done"))
	check(t, os.WriteFile(u.Home+"/.claude.json", []byte(`{"theme": "dark", "verbose": true}`), 0o600))
	u.Run("import", "claude")
	screen := ptytest.Open(t, u.Omh("claude"))
	screen.Expect("bypass permissions")
	wantText(t, u.Run("s", "exec", "--", "sh", "-c", "jq .theme ~/.claude.json"), "null")
	copied := []string{"s", "exec", "--", "sh", "-c", "jq .verbose ~/.claude/settings.json"}
	wantText(t, u.Run(copied...), "true")
	wantText(t, u.Run("s", "keep", "--dry-run"), "s01 has no preference that your catalogue lacks")
	screen.Press("/exit")
	screen.Expect("/exit")
	screen.Press("\r")
	screen.ExpectExit(0)

	// The copy doesn't hide a change in the catalogue.
	check(t, os.WriteFile(u.Home+"/.omh/harnesses/claude/claude.json", []byte(`{"verbose": false}`), 0o600))
	screen = ptytest.Open(t, u.Omh("claude"))
	screen.Expect("bypass permissions")
	wantText(t, u.Run(copied...), "null")

	// A real change is not offered once its session is gone.
	u.Run("s", "exec", "--", "sh", "-c", `echo '{"language": "Welsh"}' >~/.claude/settings.json`)
	u.Run("s", "rm", "--force")
	screen.Expect("s01 has been removed")
	if strings.Contains(screen.Raw(), "s keep") {
		t.Error("it offers to keep a setting of a removed session")
	}
}
