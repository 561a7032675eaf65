package hooks_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/git-omh/git-omh/hooks"
)

// scriptHook returns the handlers of a script that runs in the rig's project.
func (r *rig) scriptHook(on hooks.Moment, matcher, script string) []hooks.Handler {
	r.t.Helper()
	return r.handlers(spell(hooks.Source{On: string(on), Matcher: matcher, Script: `cd "$CLAUDE_PROJECT_DIR"; ` + script}))
}

func patchCall() object {
	return object{"cwd": "/work", "tool_name": "apply_patch", "tool_input": object{"command": twoFilePatch}}
}

const twoFilePatch = `*** Begin Patch
*** Add File: new file.txt
+one
+two
*** Update File: /etc/old.txt
@@
 same
-before
+after
*** End Patch`

func TestAScriptSeesEachHarnessesCallsUnderOneName(t *testing.T) {
	for _, c := range []struct {
		harness, matcher string
		payload          object
		seen             string
	}{
		{"codex", "Edit|Write", patchCall(),
			`["Write",{"file_path":"/work/new file.txt","content":"one\ntwo\n"}]` +
				`["Edit",{"file_path":"/etc/old.txt","old_string":"same\nbefore","new_string":"same\nafter"}]`},
		{"codex", "Write", patchCall(), `["Write",{"file_path":"/work/new file.txt","content":"one\ntwo\n"}]`},
		{"codex", "^(?!Bash)", shellCall("ls"), ""},
		{"opencode", "Edit", object{"directory": "/work", "tool": "edit", "args": object{"filePath": "./a", "newString": "b"}},
			`["Edit",{"file_path":"/work/a","new_string":"b"}]`},
		{"opencode", "mcp__a_b__.*", object{"tool": "a_b_c", "args": object{}}, `["mcp__a_b__c",{}]`},
		{"copilot", "Write", object{"cwd": "/work", "toolName": "apply_patch", "toolArgs": twoFilePatch},
			`["Write",{"file_path":"/work/new file.txt","content":"one\ntwo\n"}]`},
		{"pi", "Edit", piEdit("a", "b"), `["Edit",{"edits":[{"newText":"A","oldText":"a"},{"newText":"B","oldText":"b"}],` +
			`"file_path":"/f","old_string":"a\nb","new_string":"A\nB"}]`},
		{"gemini", "mcp__a__c", object{"tool_name": "mcp_a_c", "tool_input": object{}}, `["mcp__a__c",{}]`},
		{"gemini", "", object{"tool_name": "save_memory", "tool_input": object{}}, `["save_memory",{}]`},
	} {
		r := newRig(t, c.harness)
		r.target.Servers = []string{"a", "a_b"}
		handler := r.scriptHook(hooks.BeforeTool, c.matcher, `jq -jc '[.tool_name, .tool_input]' >>seen`)[0]
		want(t, r.run(handler, c.payload), "")
		want(t, r.file("seen"), c.seen)
	}
}

func piEdit(texts ...string) object {
	var edits []object
	for _, text := range texts {
		edits = append(edits, object{"oldText": text, "newText": strings.ToUpper(text)})
	}
	return object{"tool": "edit", "args": object{"path": "/f", "edits": edits}}
}

func TestAScriptCanChangeOnlyASingleReplacement(t *testing.T) {
	r := newRig(t, "pi")
	handler := r.scriptHook(hooks.BeforeTool, "Edit",
		`jq '{hookSpecificOutput: {updatedInput: (.tool_input + {new_string: "C"})}}'`)[0]
	want(t, strings.TrimSpace(r.run(handler, piEdit("a"))), `{"update":{"path":"/f","edits":[{"oldText":"a","newText":"C"}]}}`)
	if reply := r.run(handler, piEdit("a", "b")); !strings.HasPrefix(reply, `{"refuse":`) {
		t.Errorf("for two replacements it said %s", reply)
	}
}

func TestAScriptsAnswerIsTranslated(t *testing.T) {
	call := object{"directory": "/work", "tool": "write", "args": object{"filePath": "/a"}}
	specific := func(fields string) string { return `echo '{"hookSpecificOutput": {` + fields + `}}'` }
	for _, c := range []struct {
		on            hooks.Moment
		script, reply string
	}{
		{hooks.BeforeTool, `echo no >&2; exit 2`, `{"refuse":"no"}`},
		{hooks.BeforeTool, `exit 2`, `{"refuse":"The hook h objected, and gave no reason."}`},
		{hooks.BeforeTool, `echo '{"decision": "block", "reason": "no"}'`, `{"refuse":"no"}`},
		{hooks.BeforeTool, `echo '{"continue": false, "stopReason": "no"}'`, `{"refuse":"no"}`},
		{hooks.BeforeTool, specific(`"permissionDecision": "ask"`),
			`{"refuse":"The hook h wants the user to approve this, so ask them to do it."}`},
		{hooks.BeforeTool, specific(`"permissionDecision": "allow"`), ``},
		{hooks.BeforeTool, specific(`"updatedInput": {"file_path": "/b"}`), `{"update":{"filePath":"/b"}}`},
		{hooks.BeforeTool, specific(`"updatedInput": {"file_path": "/a"}`), ``},
		{hooks.BeforeTool, `echo chatter`, ``},
		{hooks.BeforeTool, `echo '[1'`, ``},
		{hooks.BeforeTool, `echo '{"hookSpecificOutput": 1, "reason": [], "systemMessage": 2}'`, ``},
		{hooks.BeforeTool, `echo broke >&2; exit 1`, `{"tell":"The hook h failed with status 1. broke"}`},
		{hooks.AfterTool, `echo fix >&2; exit 2`, `{"inject":"fix"}`},
		{hooks.AfterTool, specific(`"updatedToolOutput": {"stdout": "less"}`), `{"replace":"less"}`},
		{hooks.SessionStart, `echo hello`, `{"inject":"hello"}`},
		{hooks.SessionStart, `echo broke >&2; exit 2`, `{"tell":"broke"}`},
		{hooks.TurnStart, `echo no >&2; exit 2`, `{"refuse":"no"}`},
		{hooks.TurnEnd, `echo '{"decision": "block", "reason": "more", "systemMessage": "again"}'`,
			`{"inject":"more","tell":"again"}`},
		{hooks.TurnEnd, `echo '{"decision": "block", "reason": "more", "continue": false, "stopReason": "enough"}'`,
			`{"tell":"enough"}`},
	} {
		r := newRig(t, "opencode")
		want(t, strings.TrimSpace(r.run(r.scriptHook(c.on, "", c.script)[0], call)), c.reply)
	}
}

func TestOneObjectionRefusesAWholePatch(t *testing.T) {
	r := newRig(t, "codex")
	handler := r.scriptHook(hooks.BeforeTool, "Edit|Write", `! grep -q /etc/ || { echo no >&2; exit 2; }`)[0]
	want(t, r.said(handler, patchCall()), "no")
}

func TestAChangeThatCannotBeMadeRefusesTheCall(t *testing.T) {
	r := newRig(t, "codex")
	handler := r.scriptHook(hooks.BeforeTool, "Write", `echo '{"hookSpecificOutput": {"updatedInput": {"a": 1}}}'`)[0]
	want(t, r.said(handler, patchCall()), `The hook h wants this call to be made with other input: {"a":1}`)
}

func TestAScriptsAdviceWaitsForTheToolWhereItMust(t *testing.T) {
	r := newRig(t, "gemini")
	call := object{"tool_name": "run_shell_command", "tool_input": object{"command": "ls"}}
	handlers := r.scriptHook(hooks.BeforeTool, "Bash", `printf %s '{"hookSpecificOutput": {"additionalContext": "a\nb"}}'`)
	want(t, r.run(handlers[0], call), "")
	want(t, r.said(handlers[1], call), "a\nb")
}

func TestAMatcherNamesWhatAHarnessLacks(t *testing.T) {
	for matcher, reason := range map[string]string{
		"Edit|MultiEdit|Write": "",
		"Read|Bash":            "codex has no Read tool",
		"Read":                 "it wants script at before-tool on Read, and codex has no such tool",
	} {
		hook, err := hooks.Parse("h", spell(hooks.Source{On: "before-tool", Matcher: matcher, Script: "true"}), "h.json")
		if err != nil {
			t.Fatal(err)
		}
		_, losses := newRig(t, "codex").target.Translate([]hooks.Hook{hook})
		want(t, append(losses, hooks.Loss{})[0].Reason, reason)
	}
}

func TestTextPassesThroughAScriptUnchanged(t *testing.T) {
	r := newRig(t, "codex")
	handler := r.scriptHook(hooks.BeforeTool, "Bash", `tee seen | jq '{decision: "block", reason: .tool_input.command}'`)[0]
	pieces := rapid.SampledFrom([]string{"'", `"`, `\`, "\n", "$(touch x)", "%s", "é", "`", " ", "\\n", "*"})
	rapid.Check(t, func(draw *rapid.T) {
		command := "<" + strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(draw, "pieces"), "") + ">"
		want(t, r.said(handler, shellCall(command)), command)
		if !json.Valid([]byte(r.file("seen"))) {
			draw.Fatalf("the script was given %q", r.file("seen"))
		}
	})
}

func TestAPayloadMayBeLarge(t *testing.T) {
	r := newRig(t, "codex")
	handler := r.scriptHook(hooks.BeforeTool, "", `jq '.tool_input.command | length' >&2; exit 2`)[0]
	want(t, r.said(handler, shellCall(strings.Repeat("x", 3_000_000))), "3000000")
}
