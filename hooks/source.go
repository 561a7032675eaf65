package hooks

import "encoding/json"

// Source is a hook as a file spells it.
type Source struct {
	Schema      string                     `json:"$schema,omitempty" jsonschema:"The schema that an editor checks this file against."`
	Description string                     `json:"description,omitempty" jsonschema:"A line for people."`
	Stack       string                     `json:"stack,omitempty" jsonschema:"The detected stack that the hook serves."`
	On          string                     `json:"on,omitempty" jsonschema:"When the hook fires."`
	Tools       Words                      `json:"tools,omitempty" jsonschema:"The kinds of tool that it fires on. Absent means all."`
	Matcher     string                     `json:"matcher,omitempty" jsonschema:"For a script, Claude Code's matcher, such as Edit|Write."`
	Capture     string                     `json:"capture,omitempty" jsonschema:"A shell command whose output becomes $OMH_CAPTURE."`
	When        string                     `json:"when,omitempty" jsonschema:"A shell test. The hook fires only if it succeeds."`
	Run         string                     `json:"run,omitempty" jsonschema:"A shell command whose output and status never reach the agent."`
	Check       string                     `json:"check,omitempty" jsonschema:"A shell command. If it fails, the end of its output goes to the agent."`
	Inject      string                     `json:"inject,omitempty" jsonschema:"Text that is put into the agent's context."`
	Refuse      string                     `json:"refuse,omitempty" jsonschema:"The reason for blocking the tool call."`
	Script      string                     `json:"script,omitempty" jsonschema:"A shell command that reads Claude Code's hook input and answers as its hooks do."`
	Raw         map[string]json.RawMessage `json:"raw,omitempty" jsonschema:"A native hook for each harness, by name."`
	Timeout     string                     `json:"timeout,omitempty" jsonschema:"A duration such as 90s."`
}

// OwnSource is a hook as omh's manifest spells it.
type OwnSource struct {
	Source
	// Rewrite is text that takes the place of a shell command, and Replace of its output.
	Rewrite, Replace string
	Match            string
	Least            int
	Fallback         bool
}

// Words is a list that may be written as its one word.
type Words []string

// UnmarshalJSON reads a string or a list of strings.
func (w *Words) UnmarshalJSON(data []byte) error {
	var word string
	if data[0] == '"' && json.Unmarshal(data, &word) == nil {
		*w = Words{word}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(w))
}

func fieldNames() []string {
	return []string{
		"on",
		"tools",
		"capture",
		"when",
		"run",
		"check",
		"inject",
		"refuse",
		"script",
		"matcher",
		"raw",
		"stack",
		"timeout",
		"description",
		"$schema",
	}
}
