//go:build harnesses

package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

func TestInFullDoctorProvesWhatTheDocsClaim(t *testing.T) {
	expectSupportTable(t, userWithRepo(t, nil), canariedHarnesses())
}

func TestInFullDoctorProvesTheFirstFourHarnesses(t *testing.T) {
	u := userWithRepo(t, nil)
	expectSupportTable(t, u, provedHarnesses())

	// What doctor has proved, a launch doesn't question.
	launch := u.Try("codex", "--", "--version")
	if launch.Exit != 0 || strings.Contains(launch.Stderr, "git omh doctor") {
		t.Errorf("a launch after doctor: %+v", launch)
	}
	if left, _ := filepath.Glob(filepath.Join(u.Home, ".omh", "worktrees", "*", "*")); len(left) != 1 {
		t.Errorf("doctor left sessions of its own: %v", left)
	}
}

// On the way it meets what doctor doesn't: a subfolder, and a repository that tries to turn the hooks off.
func TestInFullARunIsResumedOnATerminal(t *testing.T) {
	t.Parallel()
	for harness, files := range map[string]testrepos.Files{
		"copilot": {".github/copilot/settings.json": `{"disableAllHooks": false}`},
		"pi":      {"sub/.pi/settings.json": `{"extensions": ["!**/omh.js", "-/home/agent/.pi/agent/extensions/omh.js"]}`},
		"qwen":    {"sub/.qwen/settings.json": `{"$version": 4, "disableAllHooks": true}`, "sub/.env": "QWEN_CODE_SAFE_MODE=1\n"},
	} {
		t.Run(harness, func(t *testing.T) {
			files["AGENTS.md"], files["sub/AGENTS.md"] = "RULE-TOP\n", "RULE-NESTED\n"
			files[".omh/hooks/after.json"] = `{"on": "after-tool", "tools": "shell", "inject": "HOOK-AFTER"}`
			files[".omh/settings.toml"] = "[omh]\ncodegraph = false\n"
			u := userWithRepo(t, files)
			u.Dir = filepath.Join(u.Dir, "sub")
			// On a busy machine, Qwen Code can lose what a command prints as it exits.
			model := u.Model(scripted.Say("FIRST-REPLY"), scripted.Run(`echo "$PATH"; sleep 1`), scripted.Say("SECOND-REPLY"))
			u.Run(harness, "--yes", "FIRST-PROMPT")
			// A spinner may be drawn in the middle of the reply, so the test goes by the notification.
			last := converse(t, u, model, "has finished: SECOND-REPLY", harness, "SECOND-PROMPT")
			for _, canary := range []string{"FIRST-PROMPT", "SECOND-PROMPT", "/opt/omh/toolbox/bin"} {
				if last.Count(canary) == 0 {
					t.Errorf("%s didn't reach the model", canary)
				}
			}
			for _, canary := range []string{"RULE-TOP", "RULE-NESTED", "HOOK-AFTER"} {
				if count := last.Count(canary); count != 1 {
					t.Errorf("%s reached the model %d times", canary, count)
				}
			}
			if hosts := u.Run("net"); strings.Contains(hosts, "refused") {
				t.Errorf("it called home:\n%s", hosts)
			}
			if changed := u.Git("-C", u.Run("s", "path"), "status", "--porcelain", "--ignored"); changed != "" {
				t.Errorf("the launch changed the worktree:\n%s", changed)
			}
		})
	}
}

// The other provider speaks another protocol, and on OpenAI's models Copilot CLI edits by patch.
func TestInFullASecondProviderServes(t *testing.T) {
	t.Parallel()
	const patch = "*** Begin Patch\n*** Add File: a.txt\n+a\n*** End Patch"
	for harness, second := range map[string]struct {
		provider string
		edit     scripted.Step
	}{
		"copilot": {"openai", scripted.Call("apply_patch", patch)},
		"pi":      {"gemini", scripted.Call("write", map[string]string{"path": "a.txt", "content": "a"})},
		"qwen":    {"anthropic", scripted.Call("write_file", map[string]string{"file_path": "/work/a.txt", "content": "a"})},
	} {
		t.Run(harness, func(t *testing.T) {
			u := userWithRepo(t, testrepos.Files{
				".omh/hooks/edited.json": `{"on": "after-tool", "tools": "edit", "inject": "EDITED $OMH_TOOL_FILE"}`,
				".omh/settings.toml":     "[omh]\ncodegraph = false\n",
			})
			model := u.Model(second.edit)
			u.Env = append(u.Env, "COPILOT_PROVIDER_WIRE_API=responses")
			check(t, testrepos.Files{".omh/settings.toml": fmt.Sprintf("models.second.provider = %q", second.provider)}.Write(u.Home))
			u.Run(harness, "--yes", "--model=second", "Edit.")
			requests := model.Conversation()
			if last := requests[len(requests)-1]; last.Protocol != second.provider || last.Count("EDITED /work/a.txt") != 1 {
				t.Errorf("over %s, the tools gave: %v", last.Protocol, last.Results)
			}
		})
	}
}

func TestInFullAnEjectedProfileWorks(t *testing.T) {
	t.Parallel()
	for _, name := range canariedHarnesses() {
		t.Run(name, func(t *testing.T) { expectEjectionWorks(t, name) })
	}
}

func TestInFullGlobalRulesArrive(t *testing.T) {
	t.Parallel()
	for _, name := range append(canariedHarnesses(), "openclaw") {
		t.Run(name, func(t *testing.T) { expectGlobalRules(t, name) })
	}
}
