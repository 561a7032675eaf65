package adapters

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A group is how harnesses list handlers under an event.
type group struct {
	Matcher string `json:"matcher,omitempty"`
	Hooks   []any  `json:"hooks"`
}

// HookTarget is the harness as the hooks package needs it.
func (a *Adapter) HookTarget() hooks.Target {
	target := hooks.Target{Harness: a.Name, Tools: a.Tools}
	if a.Hooks != nil {
		target.Dialect = a.Hooks.Dialect
	}
	return target
}

func (r *renderer) hooks() error {
	if r.adapter.Hooks == nil {
		sameName := func(a, b hooks.Hook) bool { return a.Name == b.Name }
		for _, hook := range slices.CompactFunc(slices.Clone(r.profile.Hooks), sameName) {
			r.dropUnbound(compose.Hooks, hook.Name)
		}
		return nil
	}
	target := r.adapter.HookTarget()
	target.Scripts = r.scriptsDir()
	for _, server := range r.profile.Servers {
		target.Servers = append(target.Servers, server.Name)
	}
	handlers, losses := target.Translate(r.profile.Hooks)
	for _, loss := range losses {
		r.Dropped = append(r.Dropped, Dropped{compose.Hooks, loss.Hook, loss.Reason, loss.Partial})
	}
	binding, events := r.adapter.Hooks, object{}
	config := r.place(binding.Path)
	if binding.Plugin == "" {
		events = r.documents.table(config, binding.Key)
	}
	if r.target.Ejected {
		handlers = append(target.TurnMarks(), handlers...)
	} else {
		handlers = target.Attending(target.Gather(handlers))
	}
	for _, handler := range r.combined(handlers) {
		where, err := r.bind(handler, config, events)
		if err != nil {
			return r.adapterFault("hooks.handler", err)
		}
		r.stagedHook(handler, where)
	}
	for _, hook := range r.profile.Hooks {
		if r.isStaged(compose.Hooks, hook.Name) {
			r.stageScripts(hook.Scripts(r.adapter.Name))
		}
	}
	if binding.Plugin != "" {
		table, err := encode(".json", events)
		if err != nil {
			return err
		}
		r.file(config, strings.Replace(binding.pluginSource, "{{handlers}}", strings.TrimSpace(table), 1))
	}
	return r.checkSwitches()
}

// stageHandler writes a handler's script, and returns its path.
func (r *renderer) stageHandler(handler hooks.Handler) string {
	script := path.Join(r.target.Profile, "hooks", handler.File)
	r.Files = append(r.Files, File{Path: script, Content: handler.Script, Executable: true})
	return script
}

// stagedHook lists a handler's hook once, under the first file that holds a part of it.
func (r *renderer) stagedHook(handler hooks.Handler, where string) {
	for _, name := range append([]string{handler.Hook}, handler.Gathered...) {
		if where != "" && name != "" && !r.isStaged(compose.Hooks, name) {
			r.staged(compose.Hooks, name, where)
		}
	}
}

// bind adds a handler to events, and returns the file that holds it, or "" if it is dropped.
func (r *renderer) bind(handler hooks.Handler, config string, events object) (where string, err error) {
	groups := map[string][]any{}
	switch {
	case handler.Command != "":
		where = config
		groups[handler.Event], err = r.group(handler, handler.Command, handler.Command)
	case handler.Raw == nil:
		where = r.stageHandler(handler)
		groups[handler.Event], err = r.group(handler, "exec "+hooks.Quote(where), ". "+hooks.Quote(where))
	case r.adapter.Hooks.Plugin != "":
		return r.rawPlugin(handler, config), nil
	default:
		where, groups = config, rawGroups(handler)
		if groups == nil {
			r.drop(compose.Hooks, handler.Hook, `its raw hook is neither {EVENT: [GROUP]}, nor a group with "on"`)
			return "", nil
		}
		for _, added := range groups {
			r.withScripts(added)
		}
	}
	for event, added := range groups {
		existing, _ := events[event].([]any)
		events[event] = append(existing, added...)
	}
	return where, err
}

// rawPlugin writes a raw hook beside omh's plugin, since a plugin is such a harness's native hook.
func (r *renderer) rawPlugin(handler hooks.Handler, plugin string) (where string) {
	var source string
	if json.Unmarshal(handler.Raw, &source) != nil {
		r.drop(compose.Hooks, handler.Hook, "its raw hook is not a string that holds a plugin's source")
		return ""
	}
	where = path.Join(path.Dir(plugin), "raw-"+handler.Hook+path.Ext(plugin))
	r.file(where, source)
	return where
}

// checkSwitches refuses a repository that would silence the guard, and every other hook, without a word.
func (r *renderer) checkSwitches() error {
	for _, s := range r.adapter.Hooks.Switches {
		text, err := r.target.Worktree.Read(s.File)
		if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(text) == "" {
			continue
		} else if err != nil {
			return err
		}
		doc, err := textfile.ParseJSON(text, s.File)
		if err != nil {
			return err
		}
		var value any
		if err := doc.Decode(&value); err != nil {
			return err
		}
		keys := strings.Split(s.Key, ".")
		for _, key := range keys {
			table, _ := value.(object)
			value = table[key]
		}
		if list, isList := value.([]any); value != nil && value != !s.Disables && (!isList || len(list) > 0) {
			return notice.Errorf("%s can turn omh's hooks off in %s", s.Key, r.adapter.Title).
				At(s.File, doc.Line(keys...)).
				Hinting("remove it, or launch another harness")
		}
	}
	return nil
}

// group lists one handler under its matcher. command and sourced are two ways to start it.
func (r *renderer) group(handler hooks.Handler, command, sourced string) ([]any, error) {
	if handler.Through != "" {
		command = handler.Through + hooks.Quote(command)
		sourced = command
	}
	template := cmp.Or(handler.Template, r.adapter.Hooks.On[handler.On].Handler, r.adapter.Hooks.Handler)
	native, err := fillJSON(template, object{
		"command":      command,
		"sourced":      sourced,
		"name":         cmp.Or(handler.Hook, "omh") + " " + handler.File,
		"seconds":      math.Ceil(handler.Timeout.Seconds()),
		"milliseconds": handler.Timeout.Milliseconds(),
	})
	matcher := string(handler.Matcher)
	if handler.Tools != nil {
		names := slices.Clone(handler.Tools)
		for i, name := range names {
			names[i] = regexp.QuoteMeta(name)
		}
		matcher = "^(" + strings.Join(names, "|") + ")$"
	}
	return []any{group{matcher, []any{native}}}, err
}

// rawGroups reads a raw hook: groups by event, or one group for the event that "on" names.
func rawGroups(handler hooks.Handler) map[string][]any {
	var byEvent map[string][]any
	var single object
	switch {
	case json.Unmarshal(handler.Raw, &single) != nil:
		return nil
	case single["hooks"] != nil && handler.Event != "":
		return map[string][]any{handler.Event: {single}}
	case single["hooks"] != nil || json.Unmarshal(handler.Raw, &byEvent) != nil:
		return nil
	}
	return byEvent
}
