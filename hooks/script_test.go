package hooks_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/testrepos"
)

func TestCaptureRunsBeforeWhen(t *testing.T) {
	r := newRig(t, "claude")
	handler := r.handlers(`{"on": "session-start", "capture": "cat state", "when": ` +
		`"[ \"$OMH_CAPTURE\" = on ]", "inject": "it is $OMH_CAPTURE, for $$5"}`)[0]
	want(t, r.said(handler, object{}), "")
	write(t, r, "state", "on\n")
	want(t, r.said(handler, object{}), "it is on, for $5")
}

func TestRunSaysNothing(t *testing.T) {
	r := newRig(t, "gemini")
	want(
		t,
		r.run(
			r.handlers(`{"on": "before-tool", "run": ` +
				`"echo ran >log; echo out; echo err >&2; no-such-program; exit 2"}`)[0],
			object{},
		),
		"",
	)
	want(t, r.file("log"), "ran\n")
}

func TestAPatchFiresForEachFile(t *testing.T) {
	const patch = "*** Begin Patch\n*** Add File: a b.go\n+*** Add File: text\n*** Update File: /abs/b.go\n" +
		"*** Move to: c.go\n*** End Patch"
	for harness, payload := range map[string]object{
		"codex":    {"cwd": "/work/sub", "tool_name": "apply_patch", "tool_input": object{"command": patch}},
		"opencode": {"directory": "/work/sub", "tool": "apply_patch", "args": object{"patchText": patch}},
	} {
		r := newRig(t, harness)
		got := r.said(r.handlers(`{"on": "after-tool", "inject": "$OMH_TOOL_FILE$OMH_TOOL_COMMAND"}`)[0], payload)
		want(t, got, "/work/sub/a b.go\n/abs/b.go\n/work/sub/c.go")
	}
}

func TestACheckSpeaksTwiceInARow(t *testing.T) {
	r := newRig(t, "claude")
	handler := r.handlers(`{"on": "turn-end", "check": "seq 5000; test -e fixed"}`)[0]
	for range 2 {
		if said := r.said(handler, object{}); !strings.Contains(said, "h failed") ||
			!strings.HasSuffix(said, "\n5000") || len(said) > 3100 {
			t.Fatalf("the agent is told %q", said)
		}
	}
	want(t, r.said(handler, object{}), "")
	if r.said(handler, object{}) == "" {
		t.Error("the check stays silent in the next turn")
	}
	write(t, r, "fixed", "")
	want(t, r.said(handler, object{}), "")
}

func TestACheckSkipsATurnThatChangedNothing(t *testing.T) {
	r := newRig(t, "claude")
	handler := r.handlers(`{"on": "turn-end", "check": "false"}`)[0]
	r.run(r.target.TurnMarks()[0], object{})
	want(t, r.said(handler, object{}), "")

	past := time.Now().Add(-time.Hour) // so that the clock's grain doesn't matter
	if err := os.Chtimes(filepath.Join(r.state, "turn"), past, past); err != nil {
		t.Fatal(err)
	}
	write(t, r, "changed", "")
	if r.said(handler, object{}) == "" {
		t.Error("the check was skipped after a change")
	}
}

func TestACheckIsStoppedAtItsTimeout(t *testing.T) {
	r := newRig(t, "claude")
	if said := r.said(r.handlers(`{"on": "after-tool", "check": "sleep 60", "timeout": "1s"}`)[0], object{}); !strings.Contains(
		said,
		"stopped after 1s",
	) {
		t.Errorf("the agent is told %q", said)
	}
}

func TestTextAtTheEndOfATurnIsSaidOnce(t *testing.T) {
	r := newRig(t, "codex")
	handler := r.handlers(`{"on": "turn-end", "inject": "commit"}`)[0]
	want(t, r.said(handler, object{"stop_hook_active": false}), "commit")
	want(t, r.said(handler, object{"stop_hook_active": true}), "")
}

func TestAConversationOfTheHarnessesOwnEndsNoTurn(t *testing.T) {
	r := newRig(t, "codex")
	aside, marks := object{"transcript_path": nil}, r.target.TurnMarks()
	r.run(marks[0], object{"transcript_path": "/t"})
	r.run(marks[1], aside)
	if _, err := os.Stat(filepath.Join(r.state, hooks.BusyFile)); err != nil {
		t.Error("the agent's turn counts as over")
	}
	want(t, r.said(r.handlers(`{"on": "turn-end", "inject": "commit"}`)[0], aside), "")
	want(t, r.said(r.handlers(`{"on": "before-tool", "refuse": "no"}`)[0], aside), "no")
}

func TestAdviceIsHeldAndNeverBlocks(t *testing.T) {
	r := newRig(t, "gemini")
	handlers := r.handlers(`{"on": "before-tool", "inject": "mind the gap"}`)
	want(t, r.run(handlers[0], object{}), "")
	want(t, r.run(handlers[1], object{}),
		`{"hookSpecificOutput":{"hookEventName":"AfterTool","additionalContext":"mind the gap"}}`+"\n")
	want(t, r.run(handlers[1], object{}), "")
}

func TestOneEventServesBothOutcomes(t *testing.T) {
	r := newRig(t, "gemini")
	for _, on := range []string{"after-tool", "tool-failed"} {
		hook, err := hooks.Own("h", hooks.OwnSource{
			Source: hooks.Source{On: on, Run: `echo "$OMH_TOOL_COMMAND" >>` + on},
		})
		if err != nil {
			t.Fatal(err)
		}
		for command, output := range map[string]string{
			"true": "Output: hi\nProcess Group PGID: 4", "false": "Output: no\nExit Code: 1\nProcess Group PGID: 5",
		} {
			r.run(r.translate(hook)[0], object{
				"tool_name":     "run_shell_command",
				"tool_input":    object{"command": command},
				"tool_response": object{"llmContent": output},
			})
		}
	}
	want(t, r.file("after-tool")+r.file("tool-failed"), "true\nfalse\n")
}

func TestMatchPicksTheCommandsToRewrite(t *testing.T) {
	r := newRig(t, "claude")
	hook, err := hooks.Own("h", hooks.OwnSource{
		Source:  hooks.Source{On: "before-tool", Tools: hooks.Words{"shell"}},
		Match:   "go*|npm*",
		Rewrite: "quiet $OMH_TOOL_COMMAND",
	})
	if err != nil {
		t.Fatal(err)
	}
	want(t, r.run(r.translate(hook)[0], shellCall("ls")), "")
	want(t, r.run(r.translate(hook)[0], shellCall("go test")),
		`{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"command":"quiet go test"}}}`+"\n")
}

func TestWhatCannotBeExpressedIsDroppedByName(t *testing.T) {
	for text, wanted := range map[string]hooks.Loss{
		`{"on": "before-tool", "tools": "read", "refuse": "no"}`: {
			Hook: "h", Reason: "it wants refuse at before-tool on read, and codex has no such tool",
		},
		`{"on": "before-tool", "tools": ["read", "edit"], "refuse": "no"}`: {
			Hook: "h", Reason: "codex has no read tool", Partial: true,
		},
		`{"raw": {"claude": {}}}`: {
			Hook: "h", Reason: "it wants raw, and it has none for codex",
		},
	} {
		hook, err := hooks.Parse("h", text, "h.json")
		if _, losses := newRig(t, "codex").target.Translate([]hooks.Hook{hook}); err != nil ||
			!slices.Equal(losses, []hooks.Loss{wanted}) {
			t.Errorf("%s: %v, %v", text, losses, err)
		}
	}
}

func TestABlockNeverTurnsIntoAdvice(t *testing.T) {
	target := hooks.Target{
		Harness: "meek",
		Dialect: hooks.Dialect{On: map[hooks.Moment]hooks.Event{hooks.BeforeTool: {Name: "Before", Inject: "$text"}}},
	}
	if handlers, losses := target.Translate([]hooks.Hook{
		{Name: "h", On: hooks.BeforeTool, Action: hooks.Refuse, Body: "no"},
	}); handlers != nil ||
		len(losses) != 1 {
		t.Errorf("handlers %v, losses %v", handlers, losses)
	}
}

func write(t *testing.T, r *rig, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(r.project, name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestACheckFiresOnlyForFilesThatGitSees(t *testing.T) {
	for script, fires := range map[string]bool{
		"mkdir ignored; touch ignored/a": false,
		"echo edit >>kept":               true,
		"touch ./-delete":                true,
		"touch new":                      true,
		"rm kept":                        true,
		"git rm -q kept; git -c user.name=a -c user.email=a@example.com commit -qm Remove": true,
	} {
		for _, earlierTurns := range []int{0, 1} {
			r := newRig(t, "claude")
			if err := testrepos.Init(r.project, testrepos.Files{".gitignore": "ignored\n", "kept": ""}); err != nil {
				t.Fatal(err)
			}
			handler := r.handlers(`{"on": "turn-end", "check": "false"}`)[0]
			time.Sleep(20 * time.Millisecond) // past the grain of the file system's clock
			for range earlierTurns {
				r.run(r.target.TurnMarks()[0], object{})
				want(t, r.said(handler, object{}), "")
			}
			r.run(r.target.TurnMarks()[0], object{})
			time.Sleep(20 * time.Millisecond)
			change := exec.Command("sh", "-ec", script)
			change.Dir = r.project
			if output, err := change.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			if fired := r.said(handler, object{}) != ""; fired != fires {
				t.Errorf("after %d turns and %q, fired is %t", earlierTurns, script, fired)
			}
		}
	}
}
