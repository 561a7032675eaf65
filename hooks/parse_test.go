package hooks_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// faulty holds hook files, each with what its error must say.
func faulty() map[string]string {
	return map[string]string{
		``:                   "h.json: the file is empty",
		`[]`:                 "a hook is one JSON object",
		`{"on": "turn-end"}`: "does nothing",
		`{"run": "x"}`:       "doesn't say when it fires",
		`{"on": "turn-end", "run": "x", "check": "y"}`: "one action, and this has check and run",
		"{\"on\": \"turn-end\",\n\"chek\": \"x\"}": `h.json:2: "chek" is not a field ` +
			`of a hook did you mean check?`,
		`{"on": "turn-end", "run": "x", "run": "y"}`: `"run"`,
		`{"on": "stop", "run": "x"}`:                 `"stop" is not a moment`,
		`{"on": "tool-failed", "run": "x"}`:          "is not a moment",
		`{"on": "before-tool", "rewrite": "x"}`:      `"rewrite" is not a field`,
		`{"on": "after-tool", "refuse": "x"}`:        "refuse works only at before-tool",
		`{"on": "session-start", "check": "x"}`: "check works only at turn-end " +
			"or after-tool",
		`{"on": "turn-end", "tools": ["edit"], "run": "x"}`:                  "tools means nothing at turn-end",
		`{"on": "after-tool", "tools": [], "run": "x"}`:                      "would never fire",
		`{"on": "after-tool", "tools": ["Bash"], "run": "x"}`:                `"Bash" is not a kind of tool`,
		`{"on": "turn-end", "run": 1}`:                                       "run takes a string",
		`{"on": "turn-end", "run": "x", "timeout": "soon"}`:                  "is not a duration",
		`{"on": "turn-end", "run": "if true; then"}`:                         "write POSIX shell",
		`{"on": "turn-end", "when": "[[ -e x ]]", "run": "x"}`:               "[[ is a bash feature",
		`{"on": "turn-end", "inject": "costs $ 5"}`:                          "a $ must name a variable",
		`{"on": "turn-end", "inject": "$(reboot)"}`:                          "$( would run a command",
		`{"on": "turn-end", "inject": "${x:-$(reboot)}"}`:                    "a $ must name a variable",
		`{"when": "true", "raw": {"claude": {}}}`:                            "passed on as it is",
		`{"hooks": {"Stop": []}}`:                                            "git omh import",
		`{"Stop": [{"hooks": [{"type": "command"}]}]}`:                       "git omh import",
		`{"raw": ` + strings.Repeat("[", 65) + strings.Repeat("]", 65) + `}`: "64",
		`{"on": "turn-end", "run": "` + strings.Repeat("(", 100_000) + `"}`:  "64",
	}
}

func TestFaultsNameTheFileTheCauseAndTheWayOut(t *testing.T) {
	for text, wanted := range faulty() {
		_, err := hooks.Parse("h", text, "h.json")
		var told []string
		for _, fault := range notice.Faults(err) {
			told = append(told, fault.Error(), notice.HintOf(fault))
			if !strings.HasPrefix(fault.Error(), "h.json") || notice.HintOf(fault) == "" {
				t.Errorf("%.80s: %v lacks its file or its hint", text, fault)
			}
		}
		if !strings.Contains(strings.Join(told, " "), wanted) {
			t.Errorf("%.80s: got %q, want %q", text, told, wanted)
		}
	}
}

func TestEveryFaultIsReportedAtOnce(t *testing.T) {
	if _, err := hooks.Parse("h", `{"on": "never", "run": "(", "timeout": "-1s", "colour": "red"}`, "h.json"); len(
		notice.Faults(err)) != 4 {
		t.Errorf("got %v", err)
	}
}

func TestUntidyFilesAreReadAsMeant(t *testing.T) {
	const clean = "{\n\"on\": \"after-tool\", \"tools\": [\"edit\"], \"run\": \"fmt\"}\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	wanted := hooks.Hook{
		Name:    "h",
		On:      hooks.AfterTool,
		Tools:   []hooks.Tool{hooks.Edit},
		Action:  hooks.Run,
		Body:    "fmt",
		Timeout: time.Minute,
	}
	for _, raw := range []string{
		clean, string(wide), "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.TrimSpace(clean),
		`{"$schema": "x", "description": "y", /* why */ "on": "After_Tool", "tools": "Edit", "run": "fmt",} // end`,
	} {
		text, err := textfile.Decode([]byte(raw), "h.json")
		if err != nil {
			t.Fatal(err)
		}
		hook, err := hooks.Parse("h", text, "h.json")
		hook.Text = ""
		if err != nil || !reflect.DeepEqual(hook, wanted) {
			t.Errorf("%q: %+v, %v", raw, hook, err)
		}
	}
}

func TestACheckGetsFiveMinutes(t *testing.T) {
	if hook, err := hooks.Parse("h", `{"on": "Turn-End", "check": "x", "stack": "Go"}`, "h.json"); err != nil ||
		hook.Timeout != 5*time.Minute || hook.Stack != "go" {
		t.Errorf("%+v, %v", hook, err)
	}
}

func TestProgramsLeaveOutWhatIsOptional(t *testing.T) {
	hook := hooks.Hook{Action: hooks.Run, When: "command -v ruff", Body: "cd x && ruff . | tee log; ./own; go vet"}
	if got := hook.Programs(); !slices.Equal(got, []string{"go", "tee"}) {
		t.Errorf("got %v", got)
	}
}

// anyHarness takes every moment and reply.
func anyHarness() hooks.Target {
	event := hooks.Event{Name: "E", Inject: "$text", Refuse: "$text"}
	target := hooks.Target{
		Harness: "any",
		Tools:   map[hooks.Tool][]string{},
		Dialect: hooks.Dialect{Payload: hooks.Payload{File: ".file"}, On: map[hooks.Moment]hooks.Event{}},
	}
	for _, moment := range hooks.Moments() {
		target.Dialect.On[moment] = event
	}
	for _, tool := range hooks.Tools() {
		target.Tools[tool] = []string{string(tool)}
	}
	return target
}

func FuzzHookFile(f *testing.F) {
	for text := range faulty() {
		f.Add(text[:min(len(text), 200)])
	}
	f.Add(`{"on": "after-tool", "capture": "echo 'a'", "when": "true # c", "check": "cat <<E\n$OMH_TOOL_FILE\nE"}`)
	f.Fuzz(func(t *testing.T, text string) {
		hook, err := hooks.Parse("h", text, "h.json")
		if err != nil {
			return
		}
		handlers, losses := anyHarness().Translate([]hooks.Hook{hook})
		if len(handlers)+len(losses) == 0 {
			t.Fatal("the hook is neither translated nor dropped")
		}
		for _, handler := range handlers {
			if err := hooks.CheckShell(handler.Script); err != nil && !strings.Contains(err.Error(), "limit") {
				t.Fatalf("%v in\n%s", err, handler.Script)
			}
		}
	})
}

func FuzzHookText(f *testing.F) {
	for _, text := range []string{"plain", "'; reboot; '", "`reboot`", "$$(reboot)", "$A${B}$$", "\\", "a\nb", "\"$"} {
		f.Add(text)
	}
	// calls lists the programs that a script with this text would run.
	calls := func(text string) ([]string, bool) {
		hook, err := hooks.Parse("h", spell(object{"on": "session-start", "inject": text}), "h.json")
		if err != nil || strings.Contains(text, "OMH_") || strings.Count(text, "(")+strings.Count(text, "{") > 32 ||
			strings.Contains(text, "()") {
			return nil, false
		}
		handlers, _ := anyHarness().Translate([]hooks.Hook{hook})
		return hooks.Hook{Action: hooks.Run, Body: handlers[0].Script}.Programs(), true
	}
	plain, _ := calls("plain")
	f.Fuzz(func(t *testing.T, text string) {
		if got, valid := calls(text); valid && (len(plain) == 0 || !slices.Equal(got, plain)) {
			t.Fatalf("the script runs %v, and not %v", got, plain)
		}
	})
}
