package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/doctor"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

var supportTable = flag.String("support-table", "",
	"a file to write the docs' page on harnesses to, with a fresh support table")

func TestHarnesses(t *testing.T) { runScripts(t, "harnesses", credentialCommands()) }

func TestDoctorProvesWhatTheDocsClaim(t *testing.T) {
	u := userWithRepo(t, nil)
	var report struct {
		Machine   []doctor.Check
		Harnesses []doctor.Result
		Servers   []doctor.Row
	}
	check(t, json.Unmarshal([]byte(u.Run("doctor", "--json")), &report))
	if len(report.Harnesses) != 4 || len(report.Servers) != 2 ||
		slices.ContainsFunc(report.Servers, func(r doctor.Row) bool { return r.Status != doctor.Proved }) {
		t.Fatalf("doctor didn't prove four harnesses and omh's two servers: %+v", report)
	}

	const begin, end = "<!-- doctor -->\n", "<!-- /doctor -->\n"
	page, err := os.ReadFile("../../docs/harnesses.md")
	check(t, err)
	before, rest, _ := strings.Cut(string(page), begin)
	claimed, after, _ := strings.Cut(rest, end)
	proved := supportMarkdown(report.Harnesses)
	if *supportTable != "" {
		check(t, os.WriteFile(*supportTable, []byte(before+begin+proved+end+after), 0o644))
	} else if claimed != proved {
		t.Errorf("docs/harnesses.md should have:\n%s", proved)
	}

	// What doctor has proved, a launch doesn't question.
	launch := u.Try("codex", "--", "--version")
	if launch.Exit != 0 || strings.Contains(launch.Stderr, "git omh doctor") {
		t.Errorf("a launch after doctor: %+v", launch)
	}
	if left, _ := filepath.Glob(filepath.Join(u.Home, ".omh", "worktrees", "*", "*")); len(left) != 1 {
		t.Errorf("doctor left sessions of its own: %v", left)
	}
}

func supportMarkdown(results []doctor.Result) string {
	var text strings.Builder
	for i, row := range doctor.Table(results) {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
		if i == 0 {
			fmt.Fprintf(&text, "%s|\n", strings.Repeat("|---", len(row)))
		}
	}
	text.WriteString("\n")
	for _, note := range doctor.Notes(results) {
		fmt.Fprintf(&text, "- %s\n", note)
	}
	return text.String()
}

// Each gets from its start to a reply with no key pressed but the message's. On the
// way, it meets what doctor's headless run doesn't: a subfolder, and a repository's own settings.
func TestEachHarnessOnATerminal(t *testing.T) {
	for name, harness := range map[string]struct {
		args  []string
		ready string
		files testrepos.Files
		// refused counts the hosts that it asks for and has no setting against.
		refused int
	}{
		"codex":    {ready: "/work/sub", refused: 1, files: testrepos.Files{".codex/config.toml": "features.hooks = false\n"}},
		"gemini":   {args: []string{"--model=gemini-2.5-pro"}, ready: "Type your message", files: testrepos.Files{"GEMINI.md": "@./AGENTS.md\n"}},
		"opencode": {ready: "Ask anything", files: testrepos.Files{"opencode.json": "{}\n", ".opencode/agents/.keep": ""}},
	} {
		t.Run(name, func(t *testing.T) {
			files := harness.files
			files["AGENTS.md"], files["sub/AGENTS.md"], files["sub/GEMINI.md"] = "RULE-TOP\n", "RULE-NESTED\n", "RULE-NESTED\n"
			files[".omh/hooks/end.json"] = `{"on": "turn-end", "inject": "HOOK-END"}`
			u := userWithRepo(t, files)
			u.Dir = filepath.Join(u.Dir, "sub")
			model := u.Model(
				scripted.Run(`echo "in-${BASH_VERSION:+bash}-$PATH"`),
				scripted.Say("FIRST-REPLY"),
				scripted.Say("PROLONGED"),
			)

			screen := ptytest.Open(t, u.Omh(append([]string{name, "--yes", "--"}, harness.args...)...))
			screen.Expect(harness.ready)
			screen.Press("\x1b[200~MESSAGE\x1b[201~")
			screen.Expect("MESSAGE")
			submit(screen, model)
			screen.Expect("PROLONGED")
			requests := model.Conversation()
			for _, canary := range []string{"RULE-TOP", "RULE-NESTED", "HOOK-END", "in-bash-"} {
				if count := requests[len(requests)-1].Count(canary); count != 1 {
					t.Errorf("%s reached the model %d times", canary, count)
				}
			}
			if path := requests[len(requests)-1].Results[0].Text; !strings.Contains(path, "/opt/omh/toolbox/bin") {
				t.Errorf("the agent's shell lost the pod's PATH: %s", path)
			}
			awaitState(t, u, "waiting")
			if slices.ContainsFunc(model.Requests(), func(r scripted.Request) bool {
				return r.IsSide() && len(r.Tools) > 0 && !r.Counting && r.Count("HOOK-END") > 0
			}) {
				t.Error("a hook spoke in a conversation of the harness's own")
			}
			if hosts := u.Run("net"); strings.Count(hosts, "refused") > harness.refused {
				t.Errorf("it called home:\n%s", hosts)
			}
			if changed := u.Git("-C", u.Run("s", "path"), "status", "--porcelain", "--ignored"); changed != "" {
				t.Errorf("the launch changed the worktree:\n%s", changed)
			}
		})
	}
}

// submit presses Enter until the message has gone, since a harness takes one that closely follows a paste for part of it.
func submit(screen *ptytest.Window, model *scripted.Server) {
	for range 120 {
		screen.Press("\r")
		time.Sleep(500 * time.Millisecond)
		if len(model.Conversation()) > 0 {
			return
		}
	}
}
