package session_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/testrepos"
)

// settledListing lists until the result is one that was kept, and returns that.
func (w *world) settledListing() string {
	w.t.Helper()
	for range 100 {
		trace, err := w.omh([]string{"OMH_DEBUG=1"}, "ls")
		w.must(err)
		if !strings.Contains(trace, "--porcelain") {
			return w.succeeds("ls --json")
		}
		time.Sleep(25 * time.Millisecond)
	}
	w.t.Fatalf("s ls goes on running git status in a session that is unchanged")
	return ""
}

func TestAListingMissesNoChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testrepos.Files{"deep/er/a.txt": "1\n2\n", ".gitignore": "built/\n"})
	s := w.start("s01")
	w.agent(s, "mkdir built; touch built/x; echo new >new.txt")
	for _, change := range []struct{ who, script string }{
		{"agent", `cp -p deep/er/a.txt built/old; printf '1\n3\n' >deep/er/a.txt; touch -r built/old deep/er/a.txt`},
		{"agent", "git commit -qam Edit"},
		{"agent", "mkdir built/.git"},
		{"user", "git commit -q --allow-empty -m Onward"},
		{"user", "mkdir -p .git/info; echo new.txt >>.git/info/exclude"},
	} {
		before := w.settledListing()
		if change.who == "agent" {
			w.agent(s, change.script)
		} else {
			w.sh(w.repo, change.script)
		}
		if w.succeeds("ls --json") == before {
			t.Errorf("s ls is the same after the %s ran %s", change.who, change.script)
		}
	}
}

func TestThoseWhoNeedTheUserComeFirst(t *testing.T) {
	t.Parallel()
	w := newWorld(t, testrepos.Files{"a.txt": "base\n"})
	leave := func(name, content string) {
		w.must(w.start(name).AgentHome().Write(".omh/state/attention.json", []byte(content), 0o644))
	}
	leave("done", `{"version": 1, "need": "finished", "task": "Fix\nit", "message": "\u001b[2J password=hunter2hunter2"}`)
	leave("garbled", `{"version": 1, "need": "\u001b[2J", "message": "NONSENSE"}`)
	leave("killed", `{"version": 1, "need": "working"}`)
	clash := w.start("clash")
	w.agent(clash, "echo agent >a.txt; git commit -qam Agent")
	w.sh(w.repo, "echo user >a.txt; git commit -qam User")
	w.succeeds("sync clash --json", `"told": "noted"`)

	listing := w.succeeds("ls", "a sync left conflicts in a.txt", "> Fix it\n  < [U+001B][2J password=[redacted]")
	var order []string
	for line := range strings.Lines(listing) {
		if words := strings.Fields(line); line[0] != ' ' {
			order = append(order, words[0]+" "+words[3])
		}
	}
	const want = "SESSION ATTENTION, clash conflict, killed failed, done finished, garbled finished"
	if strings.Join(order, ", ") != want || strings.Contains(listing, "NONSENSE") {
		t.Errorf("got:\n%s", listing)
	}
	w.succeeds("wait clash", "clash conflict")
	w.agent(clash, "echo both >a.txt")
	w.succeeds("wait clash", "clash finished")

	w.refuses("send done \x1b[201~", "control character U+001B")
	w.refuses("send done -", "the message is empty")

	moved := w.repo + ".moved"
	w.must(os.Rename(w.repo, moved))
	w.repo = w.top
	w.succeeds("ls --all", "is gone", "killed", "broken")
}
