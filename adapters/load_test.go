package adapters_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/testrepos"
)

func homeWith(t *testing.T, files testrepos.Files) home.Home {
	user := t.TempDir()
	h := home.Home{User: user, Dir: user + "/.omh"}
	must(t, files.Write(adapters.Dir(h)))
	return h
}

func TestTheBuiltInAdaptersAreValidAndPinned(t *testing.T) {
	h := homeWith(t, nil)
	all, err := adapters.All(h)
	must(t, err)
	for _, adapter := range all {
		must(t, adapter.Validate())
		sums := adapter.Install.Integrity
		if adapter.Global == nil ||
			adapter.Launchable() && sums["any"] == "" && (sums["x64"] == "" || sums["arm64"] == "") {
			t.Errorf("%s lacks a load point or a checksum", adapter.Name)
		}
	}
	if names := adapters.Names(h); !slices.Equal(names, harnesses()) || len(all) != len(names)+len(adapters.Editors(h))+1 {
		t.Errorf("%d adapters, of which omh launches %v", len(all), names)
	}
}

func TestAFileIsLaidOverTheBuiltInAdapter(t *testing.T) {
	shipped, err := adapters.Load(homeWith(t, nil), "opencode")
	must(t, err)
	own, err := adapters.Load(
		homeWith(t, testrepos.Files{"opencode.toml": "\ufeffversion = 1\r\n" + `install.version = "2.0.0"
		launch.env.MINE = "1"
		tools.read = ["view"]
		hooks.on.before-tool.refuse = "{no: $text}"
		[[provider]]
		name = "local"
		protocol = "openai"
		address = "http://localhost:1"`}),
		"opencode",
	)
	must(t, err)
	before := own.Hooks.On[hooks.BeforeTool]
	switch {
	case own.Launch.Env["MINE"] == "" || len(own.Launch.Env) != len(shipped.Launch.Env)+1 ||
		before.Refuse != "{no: $text}" || before.Inject == "":
		t.Errorf("tables weren't merged: %v, %v", own.Launch.Env, before)
	case !slices.Equal(own.Tools[hooks.Read], []string{"view"}) || len(own.Providers) != 1 ||
		own.Providers[0].Keys != nil:
		t.Errorf("lists weren't replaced: %v, %v", own.Tools, own.Providers)
	case own.Package(settings.Harness{}).Integrity != "":
		t.Error("another version kept the pinned one's checksum")
	case own.Digest == shipped.Digest || own.File != "~/.omh/adapters/opencode.toml":
		t.Errorf("it passes for the built-in one: %s, %s", own.Digest, own.File)
	}
}

func TestAnExtensionHasItsOwnPluginAndNoLoadPoint(t *testing.T) {
	const adapter = "version = 1\nextends = 'opencode'\nhooks.plugin = 'fork.js'"
	first, err := adapters.Load(homeWith(t, testrepos.Files{"fork.toml": adapter, "fork.js": "1 {{handlers}}"}), "fork")
	must(t, err)
	second, err := adapters.Load(homeWith(t, testrepos.Files{"fork.toml": adapter, "fork.js": "2 {{handlers}}"}),
		"fork")
	must(t, err)
	if first.Digest == second.Digest || first.Global != nil || first.Name != "fork" {
		t.Errorf("%+v", first)
	}
}

func TestNamesListsWhatCanBeLaunched(t *testing.T) {
	h := homeWith(
		t,
		testrepos.Files{"broken.toml": "?", "outside.toml": "version = 1\nglobal = {dir = '~/.o', rules = 'A.md'}",
			"Bad Name.toml": "", ".swap.toml": "", "claude.toml~": "", "README.md": ""},
	)
	if names := adapters.Names(h); !slices.Equal(names, append([]string{"broken"}, harnesses()...)) {
		t.Errorf("got %v", names)
	}
	all, err := adapters.All(h)
	if len(all) != len(harnesses())+len(adapters.Editors(h))+2 || len(notice.Faults(err)) != 2 {
		t.Errorf("%d sound adapters, and %v", len(all), err)
	}
}

func TestFaultsNameTheFileTheKeyAndTheWayOut(t *testing.T) {
	for text, wanted := range map[string]string{
		"version = 2":                                         "version must be 1",
		"title = 'x'":                                         "version must be 1",
		"version = 1\n[launch":                                "claude.toml:2: ",
		"version = 1\nlaunch.command = 'claude'":              "claude.toml:2: this key takes a list of strings",
		"version = 1\nhooks.on.turn-end.injct = ''":           "did you mean hooks.on.turn-end.inject?",
		"version = 1\nextends = 'aider'":                      "extend one of claude, codex",
		"version = 1\ninstall.version = 'latest'":             "not an exact version",
		"version = 1\ninstall.lock = 'none.json'":             "put the lock beside the adapter",
		"version = 1\ninstall.lock = 'claude.toml'":           "is not a package-lock.json",
		"version = 1\ninstall.embedded = '../claude'":         "is not a file in",
		"version = 1\neditor.server = ['git']":                "editor is for a harness that omh doesn't launch",
		"version = 1\nlaunch.command = []":                    "launch.command is missing",
		"version = 1\nlaunch.headless = ['-p']":               "has no {{task}}",
		"version = 1\nlaunch.env.A = '{{hom}}'":               "launch.env.A has {{hom}}",
		"version = 1\nrules.binding = 'file'":                 "must be one of dir, concat",
		"version = 1\nrules.path = '{{project}}/CLAUDE.md'":   "rules.path",
		"version = 1\nskills.path = '~/../../x'":              "skills.path",
		"version = 1\nrules.also = ['../x']":                  "rules.also",
		"version = 1\ncommands.file = '../{{name}}.md'":       "commands.file",
		"version = 1\ncommands.file = '{{name}}.toml'":        "commands.body",
		"version = 1\nsubagents.limit.as = 'set'":             "subagents.limit.as",
		"version = 1\nmcp.local = '{\"c\": {{cmd}}}'":         "mcp.local must be JSON",
		"version = 1\ntools.run = ['Bash']":                   `a key of tools is "run"`,
		"version = 1\nhooks.on.stop.event = 'Stop'":           "hooks.on.stop is not a moment",
		"version = 1\nhooks.plugin = 'none.js'":               "put the module beside the adapter",
		"version = 1\nlogin.path = '~/.x'":                    "a token or a path, and not both",
		"version = 1\nlogin.hosts = ['https://x']":            "login.hosts",
		"version = 1\nfile = [{path = '~/a.json'}]":           "the content of ~/a.json",
		"version = 1\nprovider = [{name = 'p'}]":              "provider.protocol",
		"version = 1\nx = " + strings.Repeat("[", 100):        "64",
		"version = 1\n# " + strings.Repeat("x", 1<<20) + "\n": "1 MiB",
	} {
		_, err := adapters.Load(homeWith(t, testrepos.Files{"claude.toml": text}), "claude")
		var told []string
		for _, fault := range notice.Faults(err) {
			told = append(told, fault.Error(), notice.HintOf(fault))
			if !strings.HasPrefix(fault.Error(), "~/.omh/adapters/claude.toml") || notice.HintOf(fault) == "" {
				t.Errorf("%.60s: %v lacks its file or its hint", text, fault)
			}
		}
		expect(t, text[:min(len(text), 60)], strings.Join(told, "\n"), wanted)
	}
}

func TestTheAdaptersInTheDocsAreValid(t *testing.T) {
	page, err := os.ReadFile("../docs/adapters.md")
	must(t, err)
	examples := regexp.MustCompile(
		"(?s)```toml\n# ~/.omh/adapters/([\\w-]+).toml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(examples) < 3 {
		t.Errorf("the page has %d examples", len(examples))
	}
	for _, example := range examples {
		_, err := adapters.Load(homeWith(t, testrepos.Files{example[1] + ".toml": example[2]}), example[1])
		must(t, err)
	}
}
