package hooks_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// awkward draws text that is made of what a shell, JSON or jq might take for syntax.
func awkward() *rapid.Generator[string] {
	pieces := []string{
		"'",
		`"`,
		"`touch ran`",
		`\`,
		`\\`,
		"\n",
		"\t",
		" ",
		"$(touch ran)",
		"$HOME",
		"${x}",
		"*",
		"[a-z]",
		"%s",
		`\n`,
		"é",
		"日本",
		"ā",
		"{",
		"}",
		`"command":"`,
		";",
		"#",
		"a",
		"-n",
		"\\(",
	}
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom(pieces),
		rapid.SampledFrom(append(pieces, "\r", "\x1b", "\u2028")))
	return rapid.Map(rapid.SliceOfN(piece, 0, 12), func(parts []string) string { return strings.Join(parts, "") })
}

func TestTextStaysText(t *testing.T) {
	r := newRig(t, "claude")
	rapid.Check(t, func(t *rapid.T) {
		text, file := awkward().Draw(t, "text"), "/"+awkward().Draw(t, "file")
		action := rapid.SampledFrom([]string{"inject", "refuse"}).Draw(t, "action")
		hook := spell(object{
			"on":    "before-tool",
			"tools": "read",
			action:  "<" + strings.ReplaceAll(text, "$", "$$") + "${OMH_TOOL_FILE}>",
		})
		if got := r.said(r.handlers(hook)[0], object{
			"tool_input": object{"file_path": file},
		}); got != "<"+text+file+">" {
			t.Fatalf("the agent is told %q", got)
		}
		if entries, _ := os.ReadDir(r.project); len(entries) > 0 {
			t.Fatal("the text ran a command")
		}
	})
}

func TestACommandArrivesByteForByte(t *testing.T) {
	for _, shell := range []string{"sh", "bash"} {
		r := newRig(t, "claude")
		r.shell = shell
		handler := r.handlers(`{"on": "before-tool", "run": "printf %s \"$OMH_TOOL_COMMAND\" >got"}`)[0]
		rapid.Check(t, func(t *rapid.T) {
			command := awkward().Draw(t, "command")
			input := object{
				"command": command,
				rapid.SampledFrom([]string{"about", "description"}).Draw(t, "key"): awkward().Draw(t, "other"),
			}
			r.run(handler, object{"tool_name": "Bash", "tool_input": input})
			if r.file("got") != command || r.file("ran") != "" {
				t.Fatalf("%s read %q", shell, r.file("got"))
			}
		})
	}
}

func TestOddPayloadsAreLeftToJq(t *testing.T) {
	r := newRig(t, "claude")
	handler := r.handlers(`{"on": "before-tool", "tools": "shell", "inject": "<$OMH_TOOL_COMMAND>"}`)[0]
	long := strings.Repeat("x", 70_000)
	for payload, command := range map[string]string{
		`{"tool_input": {"command": "spaced"}}`:                       "spaced",
		`{"tool_input":{"env":{"command":"decoy"},"command":"real"}}`: "real",
		`{"tool_input":{"env":{"command":"decoy"}}}`:                  "",
		`{"tool_input":{},"other":{"command":"decoy"}}`:               "",
		`{"tool_input":{"a\"command":"decoy"}}`:                       "",
		`{"tool_input":{"command":["a","b"]}}`:                        "",
		`{"tool_input":{"command":"a \u0026\u0026 b\/c"}}`:            "a && b/c",
		`{"tool_input":{"command":"` + long + `"}}`:                   long,
		`not JSON`: "",
	} {
		want(t, r.said(handler, payload), "<"+command+">")
	}
}

func TestAShellCallStartsNoJq(t *testing.T) {
	for harness, payload := range map[string]object{
		"claude":   shellCall("ls \"a b\" &&\n\tpwd"),
		"codex":    shellCall("ls \"a b\" &&\n\tpwd"),
		"gemini":   {"tool_name": "run_shell_command", "tool_input": object{"command": "ls \"a b\" &&\n\tpwd"}},
		"opencode": {"tool": "bash", "args": object{"command": "ls \"a b\" &&\n\tpwd"}},
	} {
		r := newRig(t, harness)
		cat, err := exec.LookPath("cat")
		r.path = t.TempDir()
		if err != nil || os.Symlink(cat, filepath.Join(r.path, "cat")) != nil {
			t.Fatal("can't make a PATH that has only cat")
		}
		r.run(r.handlers(`{"on": "before-tool", "run": "printf %s \"$OMH_TOOL_COMMAND$OMH_TOOL_FILE\" >got"}`)[0],
			payload)
		want(t, r.file("got"), "ls \"a b\" &&\n\tpwd")
	}
}
