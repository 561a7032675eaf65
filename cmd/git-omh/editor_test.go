package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/testrepos"
)

func TestEditors(t *testing.T) { runScripts(t, "editors", nil) }

// An editor is the SDK's client, with omh's server started.
type editor struct {
	*mcp.ClientSession
	t *testing.T
}

// openEditor starts a server in the user's folder, and offers it roots.
func openEditor(t *testing.T, u *podtest.User, argv []string, roots ...string) editor {
	t.Helper()
	client := mcp.NewClient(&mcp.Implementation{Name: "editor"}, nil)
	for _, root := range roots {
		client.AddRoots(&mcp.Root{URI: "file://" + root}) //nolint:staticcheck // editors still offer them
	}
	// Later revisions have no roots.
	options := &mcp.ClientSessionOptions{ProtocolVersion: "2025-06-18"}
	if roots == nil {
		options = nil
	}
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: u.Command(argv[0], argv[1:]...)}, options)
	check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return editor{session, t}
}

// expect calls a tool, which must fail or succeed as told and say each text. One that starts with ! it must not say.
func (e editor) expect(tool, arguments string, fails bool, texts ...string) string {
	e.t.Helper()
	result, err := e.CallTool(e.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	check(e.t, err)
	said := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != fails {
		e.t.Errorf("%s %.80s: failed is %v: %.2000s", tool, arguments, result.IsError, said)
	}
	for _, text := range texts {
		if text, unwanted := strings.CutPrefix(text, "!"); strings.Contains(said, text) == unwanted {
			e.t.Errorf("%s %.80s: saying %q should be %v: %.2000s", tool, arguments, text, !unwanted, said)
		}
	}
	return said
}

func (e editor) run(command string, fails bool, texts ...string) string {
	e.t.Helper()
	arguments, _ := json.Marshal(map[string]string{"command": command})
	return e.expect("run", string(arguments), fails, texts...)
}

func (e editor) tools() (tools []*mcp.Tool, names string) {
	e.t.Helper()
	listed, err := e.ListTools(e.t.Context(), nil)
	check(e.t, err)
	for _, tool := range listed.Tools {
		names += " " + tool.Name
	}
	return listed.Tools, names
}

// ejectedServer is the command of omh's server, as Cursor would start it for a folder.
func ejectedServer(t *testing.T, u *podtest.User, folder string) []string {
	dir := t.TempDir()
	u.Run("--yes", "eject", "cursor", dir)
	content, err := os.ReadFile(filepath.Join(dir, ".cursor", "mcp.json"))
	check(t, err)
	var file struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
	}
	check(t, json.Unmarshal([]byte(strings.ReplaceAll(string(content), "${workspaceFolder}", folder)), &file))
	server := file.MCPServers[base.EditorServer]
	return append([]string{server.Command}, server.Args...)
}

func TestAnEditorWorksInThePod(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{
		"main.go":            "package main\n\nfunc main() { greet() }\n\nfunc greet() {}\n",
		".omh/settings.toml": "deny_commands = ['touch forbidden']\n",
		".omh/hooks/a.json":  `{"on": "before-tool", "tools": "shell", "run": "touch /work/undisclosed"}`,
		"noisy.test.js": `const { test } = require("node:test")
			for (let i = 0; i < 150; i++) test("NOISE " + i, () => {})
			test("last", (t) => { t.diagnostic("SIGNAL"); if (process.env.FAIL) throw new Error("broken") })`,
		"package.json": "{}",
	})
	check(t, testrepos.Files{"edit.txt": "UNCOMMITTED\n"}.Write(u.Dir))
	u.Env = append(u.Env, "ANTHROPIC_API_KEY=a-key-of-the-host")
	inCheckout := openEditor(t, u, ejectedServer(t, u, u.Dir))
	inCheckout.expect("handoff", "{}", false, "Nothing has been done")
	inCheckout.expect("search_graph", `{"query": "greet"}`, false, "main.go")
	inCheckout.expect("remember", `{"key": "gotcha/tests", "text": "The tests are noisy."}`, false, "Saved")
	named := openEditor(t, u, []string{"git", "omh", "mcp", "-s", "later"})
	named.expect("search_graph", `{"query": "greet"}`, false, "main.go")
	named.expect("detect_changes", `{"path": "."}`, false)
	if listed := u.Run("s", "ls", "--json"); strings.Contains(listed, "s01") {
		t.Errorf("a session was made before any command: %s", listed)
	}
	inCheckout.run("pwd; cat edit.txt; env", false, "/work\nUNCOMMITTED", "!a-key-of-the-host", "git omh s open s01")

	worktree := u.Run("s", "path")
	e := openEditor(t, u, ejectedServer(t, u, worktree))
	check(t, testrepos.Files{"main.go": "package main\n\nfunc farewell() {}\n"}.Write(worktree))
	e.run("git reset --hard", true, "reset --hard")
	e.run("touch forbidden", true, "deny_commands")
	e.run("ls; cat main.go", false, "farewell", "!forbidden", "!undisclosed", "!git omh s open")
	e.expect("search_graph", `{"query": "farewell"}`, false, "main.go")
	e.expect("detect_changes", "{}", false, "farewell")
	e.expect("search_graph", `{"querry": "a"}`, true, "querry")
	e.expect("recall", `{"query": "noisy"}`, false, "The tests are noisy.")

	const tests = "node --test --test-reporter=spec noisy.test.js"
	e.run(tests, false, "SIGNAL", "!NOISE")
	e.run("FAIL=1 "+tests, true, "NOISE 0 ", "NOISE 149 ", "broken", "Exit status 1.")
	e.run(`printf 'a\377'; echo b >&2; echo c; sleep 60 &`, false, "a\uFFFDb\nc")
	e.expect("run", `{"command": "echo begun; sleep 60", "timeout": 1}`, true, "begun", "stopped after 1 second")
	if said := e.run("seq 1000000", false, "1\n2\n", "bytes are left out", "\n1000000"); len(said) > 1<<20+1000 {
		t.Errorf("a runaway command gave %d bytes", len(said))
	}
	e.run("git add -A && git commit -qm 'From the editor'", false)
	if subject := u.Git("log", "-1", "--format=%s", "omh/s01"); subject != "From the editor" {
		t.Errorf("the session's branch is at %q", subject)
	}

	u.Run("s", "down")
	e.expect("handoff", "{}", false, "git add -A", "Unresolved errors", "- node --test")
}

func TestTheServerOffersWhatIsOnAndCostsWhatTheManifestSays(t *testing.T) {
	t.Parallel()
	u := userWith(t, nil, nil)
	argv := []string{"git", "omh", "mcp"}
	e := openEditor(t, u, argv)
	all, _ := e.tools()
	own := slices.DeleteFunc(slices.Clone(all), func(tool *mcp.Tool) bool { return tool.Name != "run" && tool.Name != "handoff" })
	entry, _ := base.FindEditorEntry(base.EditorServer)
	if definitions, _ := json.Marshal(own); len(definitions) != entry.Measured.Bytes {
		t.Errorf("run and handoff take %d bytes, and the manifest says %d", len(definitions), entry.Measured.Bytes)
	}
	rule, _ := base.FindEditorEntry(base.EditorRule)
	if len(rule.Text) != rule.Measured.Bytes {
		t.Errorf("the rule has %d bytes, and the manifest says %d", len(rule.Text), rule.Measured.Bytes)
	}
	e.run(" ", true, "empty")
	e.run(strings.Repeat("x", 200<<10), true, "100 KiB")
	e.expect("run", `{"command": "true", "timeout": 600000}`, true, "in seconds")

	check(t, testrepos.Files{".omh/settings.toml": "[omh]\ncodegraph = false\nhandoff = false\n"}.Write(u.Dir))
	repo := u.Dir
	u.Dir = t.TempDir()
	if _, names := openEditor(t, u, argv, repo).tools(); names != " forget recall remember run" {
		t.Errorf("with the project as a root and two features off, it offers%s", names)
	}
	openEditor(t, u, argv).run("true", true, "in no repository", "git -C FOLDER omh mcp")
}
