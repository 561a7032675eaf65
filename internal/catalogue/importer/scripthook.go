package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/keyed"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// displayKeys are those of a handler that don't change what it does.
const displayKeys = "name statusMessage additionalContextLimit"

// speaksScript reports whether the harness's own hooks are script hooks.
func (r *reader) speaksScript() bool {
	script := r.adapter.HookTarget().Dialect.Script
	return script != nil && script.Native
}

// scriptHook takes a hook as it is, for every harness.
func (r *reader) scriptHook(native nativeHook, command string) (hooks.Source, error) {
	source, shared := hooks.ScriptSource(native.event, hooks.Matcher(native.matcher), command)
	if !shared {
		return source, fmt.Errorf("omh has no moment for %s", native.event)
	}
	source.Description, source.Timeout = plain(native.handler["description"]), r.timeout(native)
	return source, native.checkPlain()
}

// checkPlain refuses a handler that is more than a command.
func (n nativeHook) checkPlain() error {
	if kind := plain(n.handler["type"]); kind != "command" {
		return fmt.Errorf("its type is %q, and omh's hooks run commands", kind)
	}
	unknown := slices.DeleteFunc(slices.Sorted(maps.Keys(n.handler)), func(key string) bool {
		return among(key, "type command args timeout description "+displayKeys)
	})
	if len(unknown) > 0 {
		return errors.New("omh has no equivalent of its " + strings.Join(unknown, ", "))
	}
	return nil
}

// displayNote names the handler's keys that a neutral hook has no place for.
func (n nativeHook) displayNote() string {
	keys := slices.DeleteFunc(strings.Fields(displayKeys), func(key string) bool { return n.handler[key] == nil })
	if len(keys) == 0 {
		return ""
	}
	return "without " + strings.Join(keys, ", ")
}

// command returns the handler's shell command.
func (n nativeHook) command() string {
	var args []string
	_ = json.Unmarshal(n.handler["args"], &args) // most have none
	return hooks.ShellCommand(plain(n.handler["command"]), args)
}

// rawHook keeps a hook for its own harness. If it has scripts, command is what runs them from the catalogue.
func (r *reader) rawHook(native nativeHook, command string, scripts []script) (hooks.Source, error) {
	type group struct {
		Matcher string  `json:"matcher,omitempty"`
		Hooks   []table `json:"hooks"`
	}
	handler := maps.Clone(native.handler)
	if scripts != nil {
		handler["command"] = keyed.Encode(command)
		delete(handler, "args")
	}
	raw, err := textfile.EncodeJSON(map[string][]group{native.event: {{native.matcher, []table{handler}}}}, "", "")
	return hooks.Source{Raw: map[string]json.RawMessage{r.adapter.Name: json.RawMessage(raw)}}, err
}

// checkSwitchedOn refuses a hook that its own harness is told not to run, in the file that lists it.
func (r *reader) checkSwitchedOn(native nativeHook, file string) error {
	for _, s := range r.Hooks.Switches {
		value, _ := r.lookup(file, s.Key)
		var names []string
		_ = json.Unmarshal(value, &names) // a switch lists none
		listed := slices.Contains(names, plain(native.handler["name"])) || slices.Contains(names, native.command())
		if listed || s.Off != "" && string(value) == s.Off {
			return errors.New("it is switched off by " + s.Key)
		}
	}
	return nil
}
