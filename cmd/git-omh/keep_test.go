package main

import (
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
