package scripted

import (
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
)

func start(t *testing.T, steps ...Step) *Server {
	t.Helper()
	s, err := Start(Script(steps).Reply)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func post(t *testing.T, s *Server, path, body string) (string, error) {
	t.Helper()
	reply, err := http.Post(s.URL+path, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	return reply.Status + "\n" + string(text), err
}

func TestEveryProtocolReadsAlike(t *testing.T) {
	for _, c := range []struct{ path, body, shell, call string }{
		{"/v1/messages", `{"model":"m","stream":true,"system":[{"type":"text","text":"\u003crule\u003e"}],
			"tools":[{"name":"Bash","description":"runs"}],"messages":[{"role":"user","content":"task"},
			{"role":"assistant","content":"hm"},{"role":"assistant","content":[{"type":"tool_use","id":"1","name":"Bash","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"out"}]}]}]}`,
			"Bash", `"partial_json":"{\"command\":\"ls\"}"`},
		{"/v1/responses", `{"model":"m","stream":true,"instructions":"\u003crule\u003e",
			"tools":[{"type":"function","name":"exec_command","description":"runs"}],"input":[{"role":"user","content":[{"type":"input_text","text":"task"}]},
			{"role":"assistant","content":"hm"},{"type":"function_call","call_id":"1","name":"exec_command","arguments":"{}"},
			{"type":"function_call_output","call_id":"1","output":"out"}]}`,
			"exec_command", `"arguments":"{\"cmd\":\"ls\"}"`},
		{"/v1beta/models/m:streamGenerateContent?alt=sse", `{"systemInstruction":{"parts":[{"text":"\u003crule\u003e"}]},
			"tools":[{"functionDeclarations":[{"name":"run_shell_command","description":"runs"}]}],"contents":[{"role":"user","parts":[{"text":"task"}]},
			{"role":"model","parts":[{"functionCall":{"name":"run_shell_command"}}]},
			{"role":"user","parts":[{"functionResponse":{"name":"run_shell_command","response":{"output":"out"}}}]}]}`,
			"run_shell_command", `"args":{"command":"ls"}`},
	} {
		s := start(t, Say("first"), Run("ls"))
		for range 2 {
			if reply, err := post(t, s, c.path, c.body); err != nil || !strings.Contains(reply, c.call) {
				t.Errorf("%s: %v\n%s", c.path, err, reply)
			}
		}
		r := s.Conversation()[1]
		tool, _ := r.Tool(c.shell)
		got := fmt.Sprintf("%s %t %d %d %q %s %v",
			r.Model, r.Stream, r.Turn, r.Count("<rule>"), r.Prompt, tool.Description, r.Results)
		if want := `m true 1 1 "task\n" runs [{` + c.shell + ` out false}]`; got != want {
			t.Errorf("%s:\n got %s\nwant %s", c.path, got, want)
		}
	}
}

func TestScriptKeepsConversationsApart(t *testing.T) {
	script := Script{Say("main"), {When: "review", Say: "sub"}, Say("main again")}
	tools := []Tool{{Name: "Bash"}}
	for want, r := range map[string]Request{
		"ok":         {Prompt: "write a title"},
		"main again": {Tools: tools, Turn: 1, Text: "review"},
		"sub":        {Tools: tools, Prompt: "please review"},
		"done":       {Tools: tools, Prompt: "please review", Turn: 1},
	} {
		if got := script.Reply(r).Say; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRepliesTakeTheFormAsked(t *testing.T) {
	const anthropic = `{"tools":[{"name":"Bash"}]}`
	const openAI = `{"tools":[{"type":"custom","name":"apply_patch"},{"type":"namespace","name":"mcp__s","tools":[{"type":"function","name":"t"}]}]}`
	for _, c := range []struct {
		step             Step
		path, body, want string
	}{
		{Say("hi"), "/v1/messages", anthropic, `"content":[{"type":"text","text":"hi"}],"stop_reason":"end_turn"`},
		{Say("hi"), "/v1/messages/count_tokens", anthropic, `{"input_tokens":100}`},
		{Step{Status: 429}, "/v1/messages", anthropic, "429"},
		{Say("hi"), "/v1/messages", "{", "400"},
		{Say("hi"), "/v1/files", "{}", "404"},
		{Call("apply_patch", "patch"), "/responses", openAI, `"name":"apply_patch","input":"patch"`},
		{Step{Call: "mcp__s__t"}, "/responses", openAI, `"name":"t","namespace":"mcp__s","arguments":"{}"`},
		{Run("ls"), "/responses", openAI, "knows none"},
	} {
		if reply, err := post(t, start(t, c.step), c.path, c.body); err != nil || !strings.Contains(reply, c.want) {
			t.Errorf("%+v: %v\n%s", c.step, err, reply)
		}
	}
}

func TestDropCutsAStreamThatHasBegun(t *testing.T) {
	reply, err := post(t, start(t, Step{Drop: true}), "/v1/messages", `{"stream":true,"tools":[{"name":"Bash"}]}`)
	if err == nil || !strings.Contains(reply, "message_start") || strings.Contains(reply, "message_stop") {
		t.Errorf("%v\n%s", err, reply)
	}
}

func TestParse(t *testing.T) {
	got, err := Parse(`[{"run":"ls"},{"call":"Read","input":{"a":1}},{"say":"bye"}]`, "script")
	want := (Script{Run("ls"), Call("Read", map[string]int{"a": 1}), Say("bye")})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%+v, %v", got, err)
	}
	for text, cause := range map[string]string{`[{"sya":"x"}]`: "sya", `[{}]`: "step 1 does nothing", `[{"run":"a","call":"b"}]`: "both"} {
		if _, err := Parse(text, "script"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
