package adapters

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// Validate reports every fault that can be found without running the harness.
func (a *Adapter) Validate() error {
	v := &validation{Adapter: a}
	v.require(a.Version == 1, "version", "must be 1, the only format that this omh reads")
	if a.Global != nil {
		v.require(a.Global.Dir != "" && a.Global.Rules != "", "global", "needs dir and rules")
	}
	if a.Editor != nil {
		v.require(a.Global == nil || a.Global.Copy, "global.copy", "must be true for an editor")
		v.editor()
	} else if a.Global == nil || a.Launchable() || a.Install.Package != "" {
		v.program()
		v.providers()
		v.bindings()
		v.hooks()
		v.settings()
		v.login()
	}
	return errors.Join(v.faults...)
}

type validation struct {
	*Adapter
	faults []error
}

func (v *validation) require(holds bool, key, format string, args ...any) {
	if !holds {
		v.faults = append(v.faults, notice.Errorf("%s %s", key, fmt.Sprintf(format, args...)).
			At(cmp.Or(v.File, "the adapter "+v.Name), 0).
			Hinting("%s", seeDocs))
	}
}

func (v *validation) noError(key string, err error) { v.require(err == nil, key, "is faulty: %v", err) }

func (v *validation) oneOf(key, value string, values ...string) {
	v.require(slices.Contains(values, value), key, "is %q, and must be one of %s", value, strings.Join(values, ", "))
}

// path keeps what is staged out of the worktree, and inside the staging folder.
func (v *validation) path(key, p string) {
	rooted := strings.HasPrefix(p, "~/") || strings.HasPrefix(p, "{{profile}}/") || strings.HasPrefix(p, "/etc/")
	v.require(rooted && p == path.Clean(p), key, "is %q, and must be a plain path below ~/, {{profile}}/ or /etc/", p)
}

// placeholders refuses one that nothing would fill in.
func (v *validation) placeholders(key, text string, also ...string) {
	known := append([]string{"home", "project", "harness", "profile", "cpu"}, also...)
	for _, match := range regexp.MustCompile(`\{\{([\w.-]+)\}\}`).FindAllStringSubmatch(text, -1) {
		v.require(slices.Contains(known, match[1]), key, "has %s, which is not one of %s", match[0],
			strings.Join(known, ", "))
	}
}

func (v *validation) template(key, template string, names ...string) {
	values := object{}
	for _, name := range names {
		values[name] = ""
	}
	_, err := fillJSON(template, values)
	v.require(err == nil, key, "must be JSON, in which {{%s}} stand for whole values: %v",
		strings.Join(names, "}}, {{"), err)
}

func (v *validation) program() {
	v.noError("install", v.Package(settings.Harness{}).Validate())
	v.require(v.Launchable(), "launch.command", "is missing")
	v.require(v.Launch.Headless == nil || strings.Contains(strings.Join(v.Launch.Headless, " "), "{{task}}"),
		"launch.headless", "has no {{task}}")
	v.require(v.Launch.Model == nil || strings.Contains(strings.Join(v.Launch.Model, " "), "{{model}}"),
		"launch.model", "has no {{model}}")
	v.conversation()
	v.placeholders("launch.command", strings.Join(v.Launch.Command, " "))
	v.content("launch.", v.Launch.Env, nil)
	v.content("", nil, v.Files)
	for _, difference := range v.Differences {
		v.require(difference.Why != "", "difference", "needs a why")
	}
	for _, dir := range v.ReadOnly {
		v.path("read_only", dir)
	}
}

func (v *validation) content(table string, env map[string]string, files []FixedFile, also ...string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		v.placeholders(table+"env."+name, env[name], also...)
	}
	for _, file := range files {
		v.path(table+"file.path", file.Path)
		v.placeholders("the content of "+file.Path, file.Content, also...)
		v.require(!file.Seed || strings.HasPrefix(file.Path, "~/"), "the seed "+file.Path, "must be below ~/")
		if isDocument(file.Path) {
			v.noError("the content of "+file.Path, documents{}.add(file.Path, file.Content))
		}
	}
}

func (v *validation) providers() {
	for _, provider := range v.Providers {
		v.provider("provider.", provider)
	}
}

func (v *validation) provider(table string, p Provider) {
	v.oneOf(table+"protocol", p.Protocol, string(policy.Anthropic), string(policy.OpenAI), string(policy.Gemini))
	address := compose.Reference().ReplaceAllString(p.Address, "filled")
	route := policy.Route{Name: p.Name, Upstream: address, Paths: p.Endpoints}
	v.noError(table+p.Name, policy.Policy{Routes: []policy.Route{route}}.Validate())
	for _, key := range p.Keys {
		v.require(key.Env != "" && key.Header != "", table+"key", "needs env and header")
	}
	v.content(table, p.Env, p.Files, "route."+p.Name)
	v.require(p.Model.Default == "" || v.Launch.ModelEnv != "", table+"model.default", "needs launch.model_env")
	v.placeholders(table+"model.name", p.Model.Name, "model")
	v.content(table+"model.", p.Model.Env, nil, "model")
}

func (v *validation) bindings() {
	if b := v.Rules; b != nil {
		v.oneOf("rules.binding", b.Binding, "dir", "concat")
		v.path("rules.path", b.Path)
		v.require(b.PathsField == "" || b.Binding == "dir", "rules.paths_field", `needs the binding "dir"`)
		v.require(!strings.Contains(b.Extension, "/"), "rules.extension", "is the end of a file's name, such as .mdc")
		for _, name := range b.Also {
			v.require(name == path.Base(name) && name != "..", "rules.also", "takes file names, and %q is not one",
				name)
		}
	}
	if b := v.Skills; b != nil {
		v.path("skills.path", b.Path)
		v.require(b.Manual.File == "" || fs.ValidPath(b.Manual.File) && b.Manual.Key != "", "skills.manual",
			"needs a file inside the skill's folder, and a key")
	}
	if b := v.Plugins; b != nil {
		v.require(strings.Contains(b.Argument, "{{dir}}"), "plugins.argument", "has no {{dir}}")
	}
	if b := v.Commands; b != nil {
		v.format("commands.", b.Format)
	}
	if b := v.Subagents; b != nil {
		v.format("subagents.", b.Format)
		if b.Limit != nil {
			v.require(b.Limit.Key != "", "subagents.limit.key", "is missing")
			v.oneOf("subagents.limit.as", b.Limit.As, "list", "words", "permissions")
		}
	}
	if b := v.MCP; b != nil {
		v.path("mcp.path", b.Path)
		v.require(isDocument(b.Path), "mcp.path", "must end in .json or .toml")
		v.template("mcp.local", cmp.Or(b.Local, "{}"), "command", "args", "argv", "env", "inherited")
		v.template("mcp.remote", cmp.Or(b.Remote, "{}"), "url", "headers")
		v.template("mcp.sse", cmp.Or(b.SSE, "{}"), "url", "headers")
	}
}

func (v *validation) format(table string, f Format) {
	v.path(table+"path", f.Path)
	local := f.File == path.Clean(f.File) && !strings.HasPrefix(f.File, "..") && strings.Contains(f.File, "{{name}}")
	v.require(f.File == "" || local, table+"file", "must be a path in the folder that has {{name}}")
	v.require(!isDocument(f.File) || f.Body != "", table+"body", "must name the key that holds the text")
	_, err := regexp.Compile(f.Names)
	v.noError(table+"names", err)
}

func (v *validation) hooks() {
	for _, kind := range slices.Sorted(maps.Keys(v.Tools)) {
		v.oneOf("a key of tools", string(kind), "edit", "read", "shell", "search", "web")
		v.require(len(v.Tools[kind]) > 0, "tools."+string(kind), "is empty")
	}
	b := v.Hooks
	if b == nil {
		return
	}
	v.path("hooks.path", b.Path)
	v.require(isDocument(b.Path) || b.Plugin != "", "hooks.path",
		"must end in .json or .toml, unless there is a plugin")
	v.require(b.Plugin == "" || strings.Contains(b.pluginSource, "{{handlers}}"), "hooks.plugin", "has no {{handlers}}")
	v.template("hooks.handler", b.Handler, "command", "sourced", "name", "seconds", "milliseconds")
	if script := b.Script; script != nil && !script.Native {
		v.require(script.Input != "" && b.Payload.Tool != "", "hooks.script", "needs input, and hooks.payload.tool")
		for _, name := range slices.Sorted(maps.Keys(script.Tools)) {
			tool := script.Tools[name]
			v.require((tool.As == "") != (tool.Patch == ""), "hooks.script.tools."+name, "needs one of as and patch")
		}
	}
	for _, signal := range b.Attention.Signals {
		v.require(signal.Event != "", "hooks.attention.signal", "needs an event")
		v.require(slices.Contains(hooks.Meanings(), signal.Means), "hooks.attention.signal.means",
			"is %q, and must be one of %s", signal.Means, hooks.Meanings())
		v.template("hooks.attention.signal.handler", cmp.Or(signal.Handler, "{}"), "command", "sourced", "name",
			"seconds", "milliseconds")
	}
	for _, moment := range slices.Sorted(maps.Keys(b.On)) {
		v.require(slices.Contains(hooks.ScriptMoments(), moment),
			"hooks.on."+string(moment), "is not a moment")
		v.template("hooks.on."+string(moment)+".handler", cmp.Or(b.On[moment].Handler, "{}"), "command", "sourced",
			"name", "seconds", "milliseconds")
	}
}

func (v *validation) login() {
	login := v.Login
	if login == nil {
		return
	}
	v.require((login.Token == "") != (login.Path == ""), "login", "needs a token or a path, and not both")
	v.require(login.Path == "" || strings.HasPrefix(login.Path, "~/") && login.Path == path.Clean(login.Path),
		"login.path", "must be a plain path below ~/")
	v.require(login.Token == "" || slices.ContainsFunc(v.Providers, func(p Provider) bool {
		return slices.ContainsFunc(p.Keys, func(key Key) bool { return key.Env == login.Token })
	}), "login.token", "is not the env of any provider's key")
	v.noError("login.hosts", policy.Policy{Forwards: login.Hosts}.Validate())
	if login.Provider != nil {
		v.provider("login.provider.", *login.Provider)
	}
}
