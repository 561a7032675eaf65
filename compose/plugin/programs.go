package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

const (
	hooksFile   = "hooks/hooks.json"
	serversFile = ".mcp.json"
	serversKey  = "mcpServers"
	// userOption starts a value that the plugin's own harness asks the user for.
	userOption = "${user_config."
)

// A Hook is one handler of a plugin.
type Hook struct {
	Event, Matcher string
	handler        handler
}

type handler struct {
	Type, Command, Prompt, URL, If string
	Args                           []string
	Timeout                        float64
	Async, AsyncRewake             bool
}

// A Server is an MCP server of a plugin, as it is written there.
type Server struct {
	Name string
	JSON json.RawMessage
}

// NeedsOptions reports whether the server has values that only the plugin's own harness can fill in.
func (s Server) NeedsOptions() bool { return strings.Contains(string(s.JSON), userOption) }

// tables returns the object in a default file, and those that the manifest has under key.
// Each may be wrapped in an object that has that key.
func (r *reader) tables(key, file string) (tables []fields) {
	files, inline := r.declared(key)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(files, file)))) {
		if path.Ext(name) != ".json" {
			r.Others = append(r.Others, name)
			continue
		}
		var table fields
		r.decodeFile(name, &table)
		tables = append(tables, table)
	}
	tables = append(tables, inline...)
	for i, table := range tables {
		var inner fields
		if json.Unmarshal(table[key], &inner) == nil {
			tables[i] = inner
		}
	}
	return tables
}

func (r *reader) readHooks() {
	for _, events := range r.tables("hooks", hooksFile) {
		for _, event := range slices.Sorted(maps.Keys(events)) {
			var groups []struct {
				Matcher string
				Hooks   []handler
			}
			err := json.Unmarshal(events[event], &groups)
			wrong, _ := errors.AsType[*json.UnmarshalTypeError](err)
			if wrong != nil && wrong.Field != "" {
				r.fail(hooksFile, "%s.%s can't be a %s", event, strings.ToLower(wrong.Field), wrong.Value)
			} else if err != nil && event != "description" {
				r.fail(hooksFile, "%s is not a list of matchers with their hooks", event)
			}
			for _, group := range groups {
				for _, h := range group.Hooks {
					r.Hooks = append(r.Hooks, Hook{event, group.Matcher, h})
				}
			}
		}
	}
}

func (r *reader) readServers() {
	servers := fields{}
	for _, table := range r.tables(serversKey, serversFile) {
		maps.Copy(servers, table)
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		r.Servers = append(r.Servers, Server{name, servers[name]})
	}
}

// OnlyServers returns the files that would leave the plugin with no servers but those given.
func (c Contents) OnlyServers(kept []Server) (map[string]string, error) {
	servers := fields{}
	for _, server := range kept {
		servers[server.Name] = server.JSON
	}
	text, err := textfile.EncodeJSON(map[string]fields{serversKey: servers}, "", "  ")
	files := map[string]string{serversFile: text}
	if err == nil && c.manifest[serversKey] != nil {
		manifest := maps.Clone(c.manifest)
		delete(manifest, serversKey)
		files[ManifestFile], err = textfile.EncodeJSON(manifest, "", "  ")
	}
	return files, err
}

// Command is what the hook runs, as a shell command.
func (h Hook) Command() string { return hooks.ShellCommand(h.handler.Command, h.handler.Args) }

// String says when the hook fires and what it does, for the user to judge.
func (h Hook) String() string {
	return strings.TrimSpace(h.Event+" "+h.Matcher) + ": " + h.Command() + h.handler.URL + h.handler.Prompt
}

// Script returns the hook as one of omh's, for any harness, or says why it can't be one.
func (h Hook) Script(name string) (hooks.Hook, error) {
	source, shared := hooks.ScriptSource(h.Event, hooks.Matcher(h.Matcher), h.Command())
	switch {
	case !shared:
		return hooks.Hook{}, fmt.Errorf("the event %s", h.Event)
	case h.handler.Type != "command":
		return hooks.Hook{}, fmt.Errorf("a hook of the type %s", h.handler.Type)
	case h.handler.If != "" || h.handler.Async || h.handler.AsyncRewake:
		return hooks.Hook{}, fmt.Errorf("the if or async of its %s hook", h.Event)
	case strings.Contains(source.Script, userOption):
		return hooks.Hook{}, fmt.Errorf("the options of its %s hook", h.Event)
	}
	if h.handler.Timeout > 0 {
		source.Timeout = fmt.Sprintf("%.3fs", h.handler.Timeout)
	}
	text, err := textfile.EncodeJSON(source, "", "")
	if err != nil {
		return hooks.Hook{}, err
	}
	return hooks.Parse(name, text, "its "+h.Event+" hook")
}
