package doctor

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
)

func (t *trial) scriptAdviceFault() error {
	var faults []error
	for _, canary := range []string{"START", "PROMPT", "BEFORE", "AFTER edited", "END"} {
		faults = append(faults, t.reached("CANARY-SCRIPT-"+canary))
	}
	return errors.Join(faults...)
}

func (t *trial) scriptRefusalFault() error {
	return errors.Join(t.reached("CANARY-SCRIPT-DENIED"), t.exists("denied", false))
}

func (t *trial) scriptChangeFault() error {
	return errors.Join(t.exists("changed", true), t.exists("asked", false))
}

// scriptCallsFault reads the payloads that the script was given, for each edit and for an MCP tool.
func (t *trial) scriptCallsFault() error {
	var files, tools []string
	payloads := json.NewDecoder(strings.NewReader(t.file("script-payloads")))
	for payloads.More() {
		var payload struct {
			Tool  string `json:"tool_name"`
			Input struct {
				File string `json:"file_path"`
			} `json:"tool_input"`
		}
		if err := payloads.Decode(&payload); err != nil {
			return fmt.Errorf("the script's input is not JSON: %w", err)
		}
		tools = append(tools, payload.Tool)
		if payload.Input.File != "" {
			files = append(files, payload.Input.File)
		}
	}
	slices.Sort(files)
	if !slices.Equal(files, editedFiles()) {
		return fmt.Errorf("three files were made, and the script heard of %q", files)
	}
	called := t.adapter.Doctor.Server != "" && t.dropped(compose.MCP, "near") == ""
	if called && !slices.Contains(tools, "mcp__near__sing") {
		return errors.New("the script didn't hear of an MCP server's tool")
	}
	return nil
}
