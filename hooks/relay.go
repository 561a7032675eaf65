package hooks

import (
	"cmp"
	_ "embed" // for the relay and its programs
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A relay stands between a script hook and a harness that doesn't speak the script protocol:
//
//	harness ── payload ──▶ calls.jq ── one for each call ──▶ script
//	harness ◀── reply ─── answer.jq ◀── status and output ── script
//
// It needs only sh and jq, so that it also works in an ejected folder.
var (
	//go:embed relay.sh
	relayBody string
	//go:embed calls.jq
	callsProgram string
	//go:embed answer.jq
	answerProgram string
)

// ScriptDialect is how a harness's payloads and replies relate to the script protocol. It is adapter data.
type ScriptDialect struct {
	// Native says that the harness speaks the protocol itself, and needs no other key.
	Native bool `toml:"native"`
	// Facts is a jq expression for an object of the protocol's other fields, and Input one for a tool's arguments.
	Facts string `toml:"facts"`
	Input string `toml:"input"`
	// Output takes the place of the payload's own, where that holds more than the tool printed.
	Output string `toml:"output"`
	// Server is how the names of the tools of the MCP server {{name}} start.
	Server string `toml:"server"`
	// Update is the reply that gives a tool other $input, and Tell the one that shows the user $text.
	Update string                `toml:"update"`
	Tell   string                `toml:"tell"`
	Tools  map[string]ScriptTool `toml:"tools"`
}

// A ScriptTool is one of a harness's tools as a script sees it.
type ScriptTool struct {
	// As is its name in the protocol, and Fields the protocol's names for its arguments, where they differ.
	As     string            `toml:"as" json:"as,omitempty"`
	Fields map[string]string `toml:"fields" json:"fields,omitempty"`
	// Patch names the argument that holds a patch, which a script sees as a call for each file.
	Patch string `toml:"patch" json:"patch,omitempty"`
}

// relayData is the $hook of the jq programs.
type relayData struct {
	Name    string                `json:"name"`
	On      Moment                `json:"on"`
	Event   string                `json:"event"`
	Matcher string                `json:"matcher"`
	Holds   bool                  `json:"holds"`
	Replies []string              `json:"replies"`
	Tools   map[string]ScriptTool `json:"tools"`
	Servers []serverPrefix        `json:"servers"`
}

type serverPrefix struct {
	Name   string `json:"name"`
	Prefix string `json:"prefix"`
}

// relay returns the shell script that runs a script hook.
func (t Target) relay(h Hook) string {
	w := &scriptWriter{hook: h, Target: t}
	w.header(fmt.Sprintf("%s: %s", Quote(h.Name), h.Wants()))
	w.line(`omh_payload=$(cat)`)
	w.skipOthers()
	w.line(`export OMH_PROJECT_DIR="${OMH_PROJECT_DIR:-$(git rev-parse --show-toplevel || pwd)}"`)
	w.line(`export %s="$OMH_PROJECT_DIR"`, protocol().Project)
	w.line(`omh_script=%s`, Quote(t.exports(h)+h.Body))

	replies := t.scriptReplies(h.On)
	data, _ := json.Marshal(relayData{ // these types always encode
		Name:    h.Name,
		On:      h.On,
		Event:   protocol().Events[h.On],
		Matcher: h.Matcher.pattern(),
		Holds:   t.Dialect.holds(h),
		Replies: slices.DeleteFunc(slices.Sorted(maps.Keys(replies)), func(name string) bool {
			return replies[name] == ""
		}),
		Tools:   t.Dialect.Script.Tools,
		Servers: t.serverPrefixes(),
	})
	w.line(`omh_hook=%s`, Quote(string(data)))
	w.line(`omh_calls=%s`, Quote(t.factDefinitions()+callsProgram))
	w.line(`omh_answer=%s`, Quote(t.factDefinitions()+replyDefinitions(replies)+answerProgram))
	w.WriteString(relayBody)
	if t.Dialect.holds(h) {
		w.findState()
		w.line(`omh_text=$(sed 1d "$omh_work/reply")`)
		w.hold()
	}
	w.line(`exit 0`)
	return w.String()
}

// factDefinitions gives the jq programs a name for each fact of the payload.
func (t Target) factDefinitions() string {
	payload, script := t.Dialect.Payload, t.Dialect.Script
	var text strings.Builder
	for _, fact := range []variable{
		{"facts", cmp.Or(script.Facts, "{}")},
		{"tool_name", payload.Tool},
		{"tool_input", script.Input},
		{"directory", payload.Dir},
		{"output", cmp.Or(script.Output, payload.Output)},
		{"failure", payload.Error},
		{"prompt", payload.Prompt},
		{"continuing", payload.Continuing},
	} {
		fmt.Fprintf(&text, "def %s: [(%s)?][0];\n", fact.name, cmp.Or(fact.expression, "null"))
	}
	return text.String()
}

func (t Target) scriptReplies(moment Moment) map[string]string {
	event := t.Dialect.On[moment]
	return map[string]string{
		"inject":  event.Inject,
		"refuse":  event.Refuse,
		"replace": event.Replace,
		"stop":    event.Stop,
		"update":  t.Dialect.Script.Update,
		"tell":    t.Dialect.Script.Tell,
	}
}

func replyDefinitions(replies map[string]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(replies)) {
		fmt.Fprintf(&text, "def %s($text): $text as $input | $payload[0] | %s;\n", name, cmp.Or(replies[name], "{}"))
	}
	return text.String()
}

// serverPrefixes puts the longest first, so that the server "a" doesn't claim the tools of "a_b".
func (t Target) serverPrefixes() []serverPrefix {
	prefixes := []serverPrefix{}
	if template := t.Dialect.Script.Server; template != "" {
		for _, name := range t.Servers {
			prefixes = append(prefixes, serverPrefix{name, strings.ReplaceAll(template, "{{name}}", name)})
		}
	}
	slices.SortStableFunc(prefixes, func(a, b serverPrefix) int { return len(b.Prefix) - len(a.Prefix) })
	return prefixes
}

// matchedTools returns the harness's tools that a matcher's names stand for, and the names that stand for none.
// If only the relay can tell, as with a regular expression, it returns neither.
func (d ScriptDialect) matchedTools(matcher Matcher) (tools, lacking []string) {
	anyTool := false
	for _, name := range matcher.names() {
		found := len(tools)
		for _, native := range slices.Sorted(maps.Keys(d.Tools)) {
			tool := d.Tools[native]
			if tool.As == name || tool.Patch != "" && slices.Contains(protocol().Patch, name) {
				tools = append(tools, native)
			}
		}
		switch {
		case strings.HasPrefix(name, protocol().Server):
			anyTool = true
		case len(tools) == found && !slices.Contains(protocol().Minor, name):
			lacking = append(lacking, name)
		}
	}
	if anyTool {
		return nil, lacking
	}
	slices.Sort(tools)
	return slices.Compact(tools), lacking
}
