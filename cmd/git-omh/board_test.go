package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

func TestTheBoardTakesASessionFromStartToRemoval(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{".omh/hooks/test.json": `{"on": "turn-end", "check": "test -s made.txt"}`})
	u.Model(
		scripted.Run("echo MADE-LINE >made.txt; curl -s https://docs.example.invalid"),
		scripted.Say("FIRST-REPLY"),
		scripted.Say("SECOND-REPLY"),
		scripted.Say("THIRD-REPLY"),
	)
	if piped := u.Try("board"); piped.Exit != 1 {
		t.Errorf("with no terminal: %+v", piped)
	}
	u.Env = append(u.Env, "TERM=xterm-256color", "NO_COLOR=1", "GIT_PAGER=cat")
	window := ptytest.OpenSized(t, u.Omh("board"), 24, 80)
	const keys = "x remove  q quit"
	press := func(typed string, shown ...string) {
		t.Helper()
		window.Press(typed)
		window.ExpectOnScreen(shown...)
	}
	window.ExpectOnScreen("no sessions", keys)
	press("n", "Task for claude")
	press("\t", "Task for codex")
	press("\t\t\t\t\t\t", "Task for claude")
	press("--make it\r", "press Enter")
	press("\r", "FIRST-REPLY", "omh/s01")
	press("\x1d", "1 finished", "--make it", "+1 -0", "FLAGS", "Says      FIRST-REPLY", "docs.example.invalid", keys)

	press("s-v again\r", "Says      SECOND-REPLY")
	press("\t", "-v again", "bypass permissions", keys)
	if unsaid := u.Try("s", "send", "s01"); unsaid.Exit != 2 {
		t.Errorf("a name alone is no message: %+v", unsaid)
	}
	u.Run("s", "send", "From elsewhere")
	press("\t", "Says      THIRD-REPLY")
	press("d", "+MADE-LINE", "press Enter")
	press("\r", keys)
	press("v", "Verdict   test passed")
	press("a", "Allow in", ": docs.example.invalid")
	press("\r", "s01 may now reach docs.example.invalid")
	press("\r", "From elsewhere", "bypass permissions")
	press("\x1d", keys)

	press("x", "Remove s01?")
	press("y", "Remove it anyway?")
	press("nm", "Merge s01 into main? It passed its checks.")
	press("y", "landed s01 on main")
	if _, err := os.Stat(filepath.Join(u.Dir, "made.txt")); err != nil {
		t.Error(err)
	}
	press("xy", "no sessions")
	window.Press("q")
	window.ExpectExit(0)
	if colour := regexp.MustCompile(`\x1b\[(\d+;)*[349][0-8](;\d+)*m`).FindString(window.Raw()); colour != "" {
		t.Errorf("under NO_COLOR it sent %q", colour)
	}
}
