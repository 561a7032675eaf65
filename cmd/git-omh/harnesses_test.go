package main

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/dev/support"
	"github.com/git-omh/git-omh/internal/doctor"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/testrepos"
)

var supportTable = flag.String("support-table", "",
	"a file to write the docs' page on harnesses to, with a fresh support table")

func TestHarnesses(t *testing.T) { runScripts(t, "harnesses", credentialCommands()) }

// provedHarnesses are tried in full by make test. The canaried ones have make test-harnesses for that.
func provedHarnesses() []string   { return []string{"claude", "codex", "gemini", "opencode"} }
func canariedHarnesses() []string { return []string{"copilot", "pi", "qwen"} }

// expectSupportTable runs doctor, and compares the harnesses' columns in the docs with what it proves.
func expectSupportTable(t *testing.T, u *podtest.User, harnesses []string) {
	var report struct {
		Harnesses []doctor.Result
		Servers   []doctor.Row
	}
	check(t, json.Unmarshal([]byte(u.Run(append([]string{"doctor", "--json"}, harnesses...)...)), &report))
	if len(report.Harnesses) != len(harnesses) || len(report.Servers) != 2 ||
		slices.ContainsFunc(report.Servers, func(r doctor.Row) bool { return r.Status != doctor.Proved }) {
		t.Fatalf("doctor didn't prove %v and omh's two servers: %+v", harnesses, report)
	}
	page, err := os.ReadFile("../../" + support.Page)
	check(t, err)
	proved := []byte(support.With(string(page), report.Harnesses))
	if *supportTable != "" {
		check(t, os.WriteFile(*supportTable, proved, 0o644))
	} else if changes := diff.Diff(support.Page, page, "proved", proved); changes != nil {
		t.Errorf("%s", changes)
	}
}

func TestEveryHarnessIsProvedOrCanaried(t *testing.T) {
	tested := slices.Sorted(slices.Values(append(provedHarnesses(), canariedHarnesses()...)))
	if all := adapters.Names(home.Home{Dir: t.TempDir()}); !slices.Equal(all, tested) {
		t.Errorf("omh launches %v, and the tests %v", all, tested)
	}
}

func TestACanaryReachesTheModel(t *testing.T) {
	t.Parallel()
	for _, name := range canariedHarnesses() {
		t.Run(name, func(t *testing.T) {
			u := userWithRepo(t, testrepos.Files{
				".omh/hooks/start.json": `{"on": "session-start", "inject": "HOOK-START"}`,
				".omh/settings.toml":    "[omh]\ncodegraph = false\n",
			})
			check(t, testrepos.Files{".omh/rules/mine.md": "RULE-MINE\n"}.Write(u.Home))
			model := u.Model(scripted.Say("THE-REPLY"))
			if said := u.Run(name, "--yes", "hello"); !strings.Contains(said, "THE-REPLY") {
				t.Fatalf("it said %q", said)
			}
			for _, canary := range []string{"RULE-MINE", "HOOK-START"} {
				if count := model.Conversation()[0].Count(canary); count != 1 {
					t.Errorf("%s reached the model %d times", canary, count)
				}
			}
			expectMetered(t, u, model)
		})
	}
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
