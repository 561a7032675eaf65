// Package scripted is a model that follows a script, in the three providers'
// protocols. It lets the real harnesses run with no key and no cost.
package scripted

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// A Step is one reply of the model: text, a tool call, or both.
type Step struct {
	Say string `json:"say,omitempty"`
	// Call names a tool. Input is its arguments, or a JSON string for a tool that takes free text.
	Call  string          `json:"call,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`
	// Run is a command for whichever shell tool the harness offers.
	Run string `json:"run,omitempty"`

	// When keeps the step for conversations in which the user said this text,
	// so that a subagent or a second task follows steps of its own.
	When string `json:"when,omitempty"`

	// Stall goes silent, and Drop cuts the connection, once the reply has begun.
	Stall bool `json:"stall,omitempty"`
	Drop  bool `json:"drop,omitempty"`
	// Status fails the request with this HTTP status, and Say as the message.
	Status int `json:"status,omitempty"`
}

// Say is a step that ends the model's turn with text.
func Say(text string) Step { return Step{Say: text} }

// Run is a step that runs a shell command.
func Run(command string) Step { return Step{Run: command} }

// Call is a step that calls a tool. It panics if input has no JSON form.
func Call(tool string, input any) Step { return Step{Call: tool, Input: mustJSON(input)} }

// A Model decides the reply to a request. It is called concurrently.
type Model func(Request) Step

// A Script is the model's replies, in order.
type Script []Step

// Reply is the script's Model. It goes by the replies that the conversation
// already holds, so a retry gets the same step. A side request gets "ok", and
// one past the script's end gets "done".
func (s Script) Reply(r Request) Step {
	if r.IsSide() {
		return Say("ok")
	}
	when := ""
	i := slices.IndexFunc(s, func(step Step) bool { return step.When != "" && strings.Contains(r.Prompt, step.When) })
	if i >= 0 {
		when = s[i].When
	}
	steps := slices.DeleteFunc(slices.Clone(s), func(step Step) bool { return step.When != when })
	if r.Turn >= len(steps) {
		return Say("done")
	}
	return steps[r.Turn]
}

// Parse reads a script from a JSON list of steps, such as
// [{"run": "ls"}, {"call": "Read", "input": {"file_path": "/work/a"}}, {"say": "done"}].
func Parse(text, label string) (Script, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	var script Script
	err := decoder.Decode(&script)
	for i, step := range script {
		if fault := step.check(); err == nil && fault != nil {
			err = fmt.Errorf("step %d %w", i+1, fault)
		}
	}
	if err != nil {
		return nil, notice.Errorf("%w", err).
			At(label, 0).
			Hinting(`write a list of steps, such as [{"run": "ls"}, {"say": "done"}]`)
	}
	return script, nil
}

func (s Step) check() error {
	switch {
	case s.Call != "" && s.Run != "":
		return errors.New("has both call and run")
	case s.Call == "" && s.Input != nil:
		return errors.New("has input and no call")
	case s.Say+s.Call+s.Run == "" && !s.Stall && !s.Drop && s.Status == 0:
		return errors.New("does nothing")
	}
	return nil
}

// resolve turns Run into a call of the harness's own shell tool, and fills in what was left out.
func (s Step) resolve(r Request) Step {
	if s.Run != "" {
		s.Call, s.Input = shellCall(r, s.Run)
	}
	if s.Call != "" && s.Input == nil {
		s.Input = json.RawMessage("{}")
	}
	if s.Call == "" && s.Say == "" {
		s.Say = "done"
		if s.Run != "" {
			s.Say = "the scripted model knows none of this harness's tools as a shell"
		}
	}
	return s
}

func shellCall(r Request, command string) (tool string, input json.RawMessage) {
	for _, offered := range r.Tools {
		switch offered.Name {
		case "Bash", "run_shell_command", "shell_command":
			return offered.Name, mustJSON(map[string]string{"command": command})
		case "bash":
			return offered.Name, mustJSON(map[string]string{"command": command, "description": "scripted"})
		case "exec_command":
			return offered.Name, mustJSON(map[string]string{"cmd": command})
		case "exec":
			// Codex's newer models reach every tool through JavaScript.
			return offered.Name, mustJSON(
				fmt.Sprintf("text((await tools.exec_command({cmd: %s})).output)", mustJSON(command)))
		}
	}
	return "", nil
}

func mustJSON(value any) json.RawMessage {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return text
}
