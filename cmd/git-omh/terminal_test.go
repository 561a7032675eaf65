package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

// userWithRepo is a user whose folder is a repository of files.
func userWithRepo(t *testing.T, files testrepos.Files) *podtest.User {
	t.Helper()
	t.Parallel()
	u := podtest.NewUser(t)
	check(t, testrepos.Init(u.Dir, files))
	return u
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func awaitState(t *testing.T, u *podtest.User, state string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(u.Run("s", "ls"), " "+state+" "); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the session never became %s:\n%s", state, u.Run("s", "ls"))
		}
	}
}

func TestClaudeOnATerminal(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{".omh/hooks/note.json": `{"on": "turn-end", "run": "true"}`})
	model := u.Model(scripted.Run("echo text > made.txt"), scripted.Say("FIRST-REPLY"), scripted.Step{Stall: true})
	const claudeIsReady = "bypass permissions"

	first := ptytest.Open(t, u.Omh("claude"))
	first.Expect("the hook note is new")
	first.Expect("press Enter")
	first.Press("\r")
	first.Expect(claudeIsReady)
	first.Press("\x1b[200~PASTED-ONE\rPASTED-TWO\x1b[201~")
	first.Expect("PASTED-TWO")
	first.Press("\r")
	first.Expect("FIRST-REPLY")
	if prompt := model.Conversation()[0].Prompt; !strings.Contains(prompt, "PASTED-ONE\nPASTED-TWO") {
		t.Errorf("the paste didn't arrive as one message: %s", prompt)
	}

	// The agent outlives its terminal, and a bare launch rejoins it.
	first.Signal(syscall.SIGHUP)
	first.ExpectExit(0)
	awaitState(t, u, "waiting")
	second := ptytest.Open(t, u.Omh("claude"))
	second.Expect("is already running in s01")
	second.Expect("FIRST-REPLY")
	second.Press("GO-ON")
	second.Expect("GO-ON")
	second.Press("\r")
	awaitState(t, u, "running")
	if undo := u.Try("s", "undo"); undo.Exit != 1 || !strings.Contains(undo.Stderr, "in the middle of a turn") {
		t.Errorf("s undo in the middle of a turn: %+v", undo)
	}
	second.Press("\x1d")
	second.ExpectExit(0)

	// Ctrl-C is the harness's: it ends the turn, and not omh.
	third := ptytest.Open(t, u.Omh("s", "attach"))
	third.Expect("GO-ON")
	third.Press("\x03")
	awaitState(t, u, "waiting")
	third.Press("\x15/exit")
	third.Expect("/exit")
	third.Press("\r")
	third.ExpectExit(0)
	third.Expect("s01 has changed 1 file")

	// The message that resumes a conversation doesn't take the place of the task that was typed.
	u.Run("s", "send", "s01", "Once more")
	contains(t, u.Run("s", "ls"), "> PASTED-ONE PASTED-TWO")
}

func TestTheAgentsTextIsEscapedOnATerminal(t *testing.T) {
	u := userWithRepo(t, nil)
	u.Run("claude", "--", "--version")
	shell := ptytest.Open(t, u.Omh("s", "shell"))
	shell.Resize(40, 120)
	shell.Press(
		"printf '\\033]0;title\\007\\n' > a.txt; until [ \"$(stty size)\" = '40 120' ]; do sleep 0.1; done; exit 7\r")
	shell.ExpectExit(7)

	u.Env = append(u.Env, "GIT_PAGER=sed s/^/paged:/")
	diff := ptytest.Open(t, u.Omh("s", "diff"))
	diff.ExpectExit(0)
	diff.Expect("paged:+[U+001B]]0;title[U+0007]")
}

func TestPortServesTheAgentsServer(t *testing.T) {
	u := userWithRepo(t, nil)
	u.Run("claude", "--", "--version")
	u.Run(
		"s",
		"exec",
		"--",
		"sh",
		"-c",
		`setsid node -e 'require("http").createServer((_, r) => r.end("from the pod")).listen(3000)' >/dev/null 2>&1 &
		until curl -s localhost:3000; do sleep 0.1; done`,
	)
	port := u.Omh("s", "port", "3000", "--on", "0", "--json")
	out, err := port.StdoutPipe()
	check(t, err)
	check(t, port.Start())
	defer func() { _, _ = port.Process.Signal(os.Interrupt), port.Wait() }()
	var report struct{ Address string }
	check(t, json.NewDecoder(bufio.NewReader(out)).Decode(&report))
	response, err := http.Get("http://" + report.Address)
	check(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if string(body) != "from the pod" || !strings.HasPrefix(report.Address, "127.0.0.1:") {
		t.Errorf("%s serves %q", report.Address, body)
	}

	// In the background, each port is served until it is stopped, or the pod is.
	var background struct{ Ports []struct{ Address string } }
	check(t, json.Unmarshal([]byte(u.Run("s", "port", "-d", "0:3000", "0:4000", "--json")), &background))
	first, second := background.Ports[0].Address, background.Ports[1].Address
	again, err := http.Get("http://" + first)
	check(t, err)
	check(t, again.Body.Close())
	listed := strings.Fields(u.Run("s", "port"))
	want := "3000 node http://" + first + " 4000 (not listening) http://" + second
	if got := strings.Join(listed[4:], " "); strings.Replace(got, "MainThread", "node", 1) != want {
		t.Errorf("s port lists %s, want %s", got, want)
	}
	u.Run("s", "port", "--stop", "3000")
	if answers(first) || !answers(second) {
		t.Error("--stop 3000 didn't stop that port alone")
	}
	u.Run("s", "down")
	for deadline := time.Now().Add(time.Minute); answers(second); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a port is still served after its pod has gone")
		}
	}
}

func answers(address string) bool {
	conn, err := net.Dial("tcp", address)
	return err == nil && conn.Close() == nil
}
