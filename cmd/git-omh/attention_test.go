package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/session/watcher"
	"github.com/git-omh/git-omh/testrepos"
)

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func contains(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("%q is not in:\n%s", want, text)
		}
	}
}

// notified waits for the notify command to have had n events, and returns the last.
func notified(t *testing.T, u *podtest.User, n int) (event watcher.Event) {
	t.Helper()
	var lines []string
	eventually(t, "a notification", func() bool {
		content, _ := os.ReadFile(filepath.Join(u.Home, "events"))
		lines = strings.Split(string(content), "\n")
		return len(lines) > n
	})
	if len(lines) != n+1 {
		t.Fatalf("want %d notifications, and got:\n%s", n, strings.Join(lines, "\n"))
	}
	check(t, json.Unmarshal([]byte(lines[n-1]), &event))
	return event
}

// doctor proves each harness's events. This follows what omh makes of them, through a day with one agent.
func TestTheUserIsToldAndAnswersFromAnywhere(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{"shared.txt": "base\n"})
	u.Run("config", "set", "notify", "terminal", "cat >>events", "echo no speaker; exit 1")
	const question = `{"questions": [{"question": "Which word?", "header": "Word", "multiSelect": false, "options":
		[{"label": "Hi", "description": "Short."}, {"label": "Hello", "description": "Long."}]}]}`
	model := u.Model(
		scripted.Step{Call: "AskUserQuestion", Input: json.RawMessage(question)},
		scripted.Run("until [ -e ~/go ]; do sleep 0.1; done; echo agent >shared.txt; git commit -qam 'By the agent'"),
		scripted.Say("FIRST-REPLY"),
		scripted.Say("SECOND-REPLY $(touch run)"),
		scripted.Say("THIRD-REPLY"),
		scripted.Run("echo both >shared.txt; git commit -qam Resolved"),
		scripted.Say("RESOLVED"),
	)
	lastSent := func() string { return model.Conversation()[len(model.Conversation())-1].Text }
	title := "s01 in " + filepath.Base(u.Dir)

	window := ptytest.Open(t, u.Omh("claude", "Greet them"))
	window.Expect("\x1b]0;" + title)
	window.Expect("\x1b]9;omh: " + title + " has a question: Which word? (Hi / Hello)\a\a")
	if event := notified(t, u, 1); event.Need != "question" || event.Task != "Greet them" || !event.Attached {
		t.Errorf("got %+v", event)
	}
	contains(t, u.Run("s", "ls"), " running  question ", "\n  > Greet them\n  < Which word? (Hi / Hello)")

	// A message waits for the turn, and the user hears only when the agent has nothing left to do.
	window.Expect("Long.")
	window.Press("\r")
	eventually(t, "the answer", func() bool { return strings.Contains(u.Run("s", "ls"), " working ") })
	window.Press("\x1d")
	window.ExpectExit(0)
	window.Expect("\x1b[23;0t")
	contains(t, u.Run("s", "send", "s01", "QUEUED-MESSAGE"), "when its turn ends")
	if late := u.Try("s", "wait", "--timeout=10ms"); late.Exit != 1 || !strings.Contains(late.Stderr, "still working") {
		t.Errorf("s wait: %+v", late)
	}
	u.Run("s", "exec", "--", "touch", "/home/agent/go")
	if event := notified(t, u, 2); event.Message != "SECOND-REPLY $(touch run)" || event.Attached {
		t.Errorf("got %+v", event)
	}
	window.Expect(title + " has finished: SECOND-REPLY")
	contains(t, lastSent(), "QUEUED-MESSAGE")
	eventually(t, "the watcher's import", func() bool {
		return u.Git("log", "-1", "--format=%s", "omh/s01") == "By the agent"
	})
	eventually(t, "the failed notifier to be named", func() bool {
		return strings.Contains(u.Try("s", "ls").Stderr, "no speaker")
	})

	// The watcher goes with the last pod. News of a sync goes with the message that resumes the agent.
	u.Run("s", "down")
	eventually(t, "the watcher's exit", func() bool {
		conn, err := unixsock.Dial(t.Context(), filepath.Join(u.Home, ".omh/run/.watcher/socket"))
		return err != nil || conn.Close() != nil
	})
	check(t, testrepos.Commit(u.Dir, "Add a file", testrepos.Files{"other.txt": "new\n"}))
	u.Run("s", "sync")
	contains(t, u.Run("s", "send", "s01", "Go on"), "resumed")
	contains(t, u.Run("s", "wait"), "s01 finished\n│ THIRD-REPLY")
	contains(t, lastSent(), "FIRST-REPLY", `1 commit from main into your files: "Add a file"`, "Nothing conflicts")

	// An agent that is waiting starts on a conflict at once.
	check(t, testrepos.Commit(u.Dir, "Clash", testrepos.Files{"shared.txt": "user\n"}))
	contains(t, u.Run("s", "sync", "--json"), `"told": "delivered"`)
	contains(t, u.Run("s", "wait", "--json"), `"attention": "finished"`, `"last_message": "RESOLVED"`)
	contains(t, lastSent(), `They conflict with your work in "shared.txt"`)

	checkout := u.Dir
	u.Dir = u.Home
	contains(t, u.Run("s", "ls", "--all"), "s01 ", checkout, "  < RESOLVED")
}
