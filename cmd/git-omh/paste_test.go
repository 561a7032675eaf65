package main

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

func pasteOf(text string) string { return "\x1b[200~" + text + "\x1b[201~" }

// withClipboard gives the user a desktop whose clipboard holds the returned image.
func withClipboard(t *testing.T, u *podtest.User) []byte {
	t.Helper()
	var picture bytes.Buffer
	check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 37, 41))))
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "held"), picture.Bytes(), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "wl-paste"), []byte("#!/bin/sh\nexec cat \"${0%/*}/held\"\n"), 0o700))
	u.Env = append(u.Env, "WAYLAND_DISPLAY=none", "PATH="+dir+":"+os.Getenv("PATH"))
	return picture.Bytes()
}

func TestPastedFilesAndTheClipboardsImageReachTheModel(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{"main.txt": "tracked\n"})
	model := u.Model(scripted.Run("cat ~/inbox/*/*.txt; ls ~/inbox/*"), scripted.Say("FIRST-REPLY"))
	picture := withClipboard(t, u)
	check(t, testrepos.Files{"my notes.txt": "DROPPED-TEXT", "key.txt": "PRIVATE-TEXT"}.Write(u.Home))

	window := ptytest.Open(t, u.Omh("claude"))
	window.Expect("bypass permissions")
	worktree := u.Run("s", "path")
	check(t, os.Symlink(u.Home+"/key.txt", worktree+"/planted.txt"))
	check(t, os.Symlink(u.Home+"/key.txt", u.Dir+"/merged.txt"))
	for _, step := range []struct{ keys, shown string }{
		{pasteOf("'" + u.Home + "/my notes.txt' "), "my-notes.txt"},
		{" " + pasteOf(u.Dir+"/main.txt"), "/work/main.txt"},
		{" " + pasteOf(worktree+"/planted.txt"), "/work/planted.txt"},
		{" " + pasteOf(u.Dir+"/merged.txt"), "merged.txt"},
		{"\x16", "[Image #1]"},
		{"\r", "FIRST-REPLY"},
	} {
		window.Press(step.keys)
		window.Expect(step.shown)
	}
	window.Press("\x1d")
	window.ExpectExit(0)
	window.Expect("merged.txt didn't reach the agent")

	last := model.Conversation()[1]
	if last.Count("DROPPED-TEXT") != 1 || last.Count("PRIVATE-TEXT") != 0 {
		t.Errorf("the inbox held: %s", last.Results[0].Text)
	}
	if last.Count(base64.StdEncoding.EncodeToString(picture)) != 1 {
		t.Errorf("the image is not in the request: %s", last.Prompt)
	}

	// What the pod prints neither asks the terminal for its clipboard, nor passes for a paste.
	printed := `\033]52;c;?\a` + pasteOf(u.Home+"/key.txt") + `\026`
	shell := ptytest.Open(t, u.Omh("s", "exec", "--", "sh", "-c", "printf '"+printed+"'; ls ~/inbox | wc -l"))
	shell.ExpectExit(0)
	shell.Expect("\x162")
	if strings.Contains(shell.Raw(), "52;c") {
		t.Errorf("the terminal got %q", shell.Raw())
	}
}

func TestCtrlZReturnsToTheShell(t *testing.T) {
	u := userWithRepo(t, nil)
	u.Model(scripted.Say("FIRST-REPLY"))
	shell := u.Command("bash", "--norc", "--noediting", "-i")
	shell.Env = append(shell.Env, "PS1=ready> ")
	window := ptytest.Open(t, shell)
	for _, step := range []struct{ keys, shown string }{
		{"git omh claude\r", "bypass permissions"},
		{"\x1a", "Stopped"},
		{"echo IN-$((1+1))-SHELL; fg\r", "IN-2-SHELL"},
		{"", "\x1b[H\x1b[2J"},
		{"STILL-HERE", "STILL-HERE"},
		{"\r", "FIRST-REPLY"},
	} {
		window.Press(step.keys)
		window.Expect(step.shown)
	}

	// A job that stays stopped holds up neither an attach nor, once the agent has gone, a launch.
	window.Press("\x1b[122;5u")
	for strings.Count(window.Raw(), "Stopped") < 2 {
		time.Sleep(20 * time.Millisecond)
	}
	other := ptytest.Open(t, u.Omh("s", "attach"))
	other.Expect("FIRST-REPLY")
	other.Press("/exit")
	other.Expect("/exit")
	other.Press("\r")
	other.ExpectExit(0)
	u.Run("claude", "-s", "s01", "--", "--version")
	window.Press("fg\r")
	window.Expect("the agent of s01 has ended since")
}
