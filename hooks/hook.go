// Package hooks is the hook format: it parses and validates hooks, and
// translates them into shell scripts in a harness's dialect.
package hooks

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// A Moment is when a hook fires.
type Moment string

// The moments. TurnStart and ToolFailed are for scripts and omh's own hooks only.
const (
	SessionStart Moment = "session-start"
	TurnEnd      Moment = "turn-end"
	BeforeTool   Moment = "before-tool"
	AfterTool    Moment = "after-tool"
	TurnStart    Moment = "turn-start"
	ToolFailed   Moment = "tool-failed"
)

// Moments lists those that a hook file may use.
func Moments() []Moment { return []Moment{SessionStart, TurnEnd, BeforeTool, AfterTool} }

// AtTool reports whether the moment belongs to one tool call.
func (m Moment) AtTool() bool { return m == BeforeTool || m == AfterTool || m == ToolFailed }

// A Tool is a kind of tool, whatever a harness calls it.
type Tool string

// The kinds of tool.
const (
	Edit   Tool = "edit"
	Read   Tool = "read"
	Shell  Tool = "shell"
	Search Tool = "search"
)

// Tools lists the kinds that a hook may name.
func Tools() []Tool { return []Tool{Edit, Read, Shell, Search} }

// An Action is what a hook does when it fires.
type Action string

// The actions. Rewrite and Replace are for omh's own hooks only.
const (
	Run     Action = "run"
	Check   Action = "check"
	Inject  Action = "inject"
	Refuse  Action = "refuse"
	Script  Action = "script"
	Raw     Action = "raw"
	Rewrite Action = "rewrite"
	Replace Action = "replace"
)

func (a Action) isShell() bool { return a == Run || a == Check || a == Script }

// A Hook is a valid hook, in no harness's terms.
type Hook struct {
	Name string
	// Text is the hook's file, which is what gets disclosed.
	Text string
	// Own marks a hook from omh's manifest.
	Own bool
	// Fallback marks a hook that stands in when the one before it can't be expressed.
	Fallback bool
	// Match holds the patterns of a case statement. A command that fits none ends the hook before it costs anything.
	Match string
	// Least is the size of payload below which the hook ends as early.
	Least int

	// Env holds more variables for the hook's commands, such as the root of the plugin that it is from.
	Env map[string]string
	// Interpreters are the programs that its scripts name in their first lines.
	Interpreters []string

	On            Moment
	Matcher       Matcher
	Tools         []Tool
	Capture, When string
	Action        Action
	// Body is the action's shell command or text.
	Body string
	// Raw is the native hook of each harness. With another Action, it is what an imported hook was made from.
	Raw     map[string]json.RawMessage
	Stack   string
	Timeout time.Duration
}

// Wants says what the hook asks of a harness: "refuse at before-tool on shell".
func (h Hook) Wants() string {
	wants := string(h.Action)
	if h.On != "" {
		wants += " at " + string(h.On)
	}
	if len(h.Tools) > 0 {
		wants += " on " + join(h.Tools, ", ")
	}
	if !h.Matcher.All() {
		wants += " on " + strings.Join(strings.Fields(string(h.Matcher)), " ")
	}
	return wants
}

// MayRefuse reports whether the hook can block a tool call.
func (h Hook) MayRefuse() bool { return h.Action == Refuse || h.Action == Script && h.On == BeforeTool }

// AboutFiles reports whether the hook uses the file that a tool touched, and so fires once for each.
func (h Hook) AboutFiles() bool { return h.mentions(fileVariable) }

func (h Hook) mentions(variable string) bool {
	if variable == commandVariable && h.Match != "" {
		return true
	}
	return slices.ContainsFunc([]string{h.Capture, h.When, h.Body}, func(text string) bool {
		return strings.Contains(text, variable)
	})
}

func join[S ~string](words []S, separator string) string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return strings.Join(plain, separator)
}
