package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/keyed"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// speaksScript reports whether the harness's own hooks are script hooks.
func (r *reader) speaksScript() bool {
	script := r.adapter.HookTarget().Dialect.Script
	return script != nil && script.Native
}

// scriptHook takes a hook as it is, for every harness.
func (r *reader) scriptHook(native nativeHook, command string) (hooks.Source, error) {
	moment := hooks.ScriptMoment(native.event)
	if moment == "" {
		return hooks.Source{}, fmt.Errorf("omh has no moment for %s", native.event)
	}
	if err := native.checkPlain(); err != nil {
		return hooks.Source{}, err
	}
	if hooks.CheckShell(command) != nil {
		command = "bash -c " + hooks.Quote(command)
	}
	source := hooks.Source{
		On:          string(moment),
		Description: plain(native.handler["description"]),
		Script:      command,
		Timeout:     r.timeout(native),
	}
	if (moment.AtTool() || moment == hooks.SessionStart) && !matchesAll(native.matcher) {
		source.Matcher = native.matcher
	}
	return source, nil
}

// checkPlain refuses a handler that is more than a command.
func (n nativeHook) checkPlain() error {
	if kind := plain(n.handler["type"]); kind != "command" {
		return fmt.Errorf("its type is %q, and omh's hooks run commands", kind)
	}
	for _, key := range slices.Sorted(maps.Keys(n.handler)) {
		if !among(key, "type command args timeout name description statusMessage additionalContextLimit") {
			return fmt.Errorf("omh has no equivalent of its %s", key)
		}
	}
	return nil
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+\}`) })

// command returns the handler's shell command. One with args is a program, whose words no shell splits.
func (n nativeHook) command() string {
	text := plain(n.handler["command"])
	var args []string
	if json.Unmarshal(n.handler["args"], &args) != nil || args == nil {
		return text
	}
	quote := func(word string) string { return placeholder().ReplaceAllString(hooks.Quote(word), `'"$0"'`) }
	text = quote(text)
	for _, arg := range args {
		text += " " + quote(arg)
	}
	return text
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
func (r *reader) checkSwitchedOn(native nativeHook, file table) error {
	for _, s := range r.Hooks.Switches {
		value, _ := json.Marshal(file)
		for key := range strings.SplitSeq(s.Key, ".") {
			var inner table
			_ = json.Unmarshal(value, &inner) // what is no table has no such key
			value = inner[key]
		}
		var names []string
		_ = json.Unmarshal(value, &names) // a switch lists none
		listed := slices.Contains(names, plain(native.handler["name"])) || slices.Contains(names, native.command())
		if listed || s.Off != "" && string(value) == s.Off {
			return errors.New("it is switched off by " + s.Key)
		}
	}
	return nil
}
