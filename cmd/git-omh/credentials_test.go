package main

import (
	"bufio"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/locked"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

// credentialCommands are for scripts about keys and logins:
//
//	own-address   make the scripted model the address that Claude Code's adapter has for its provider
func credentialCommands() commands {
	return commands{"own-address": func(ts *testscript.TestScript, _ bool, _ []string) {
		adapter := fmt.Sprintf(`version = 1
			[[provider]]
			name = "anthropic"
			protocol = "anthropic"
			address = %q
			address_env = "ANTHROPIC_BASE_URL"
			env.ANTHROPIC_BASE_URL = "{{route.anthropic}}"
			key = [
			  { env = "ANTHROPIC_API_KEY", header = "X-Api-Key", placeholder = "ANTHROPIC_AUTH_TOKEN" },
			  { env = %[2]q, header = "Authorization", prefix = "Bearer ", placeholder = %[2]q },
			]`, ts.Getenv("ANTHROPIC_BASE_URL"), "CLAUDE_CODE_OAUTH_TOKEN")
		ts.Check(testrepos.Files{".omh/adapters/claude.toml": adapter}.Write(ts.Getenv("HOME")))
	}}
}

func TestARejoinChangesNoKeyAndNoRoute(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{".omh/settings.toml": "omh.codegraph = false\n"})
	keyless := slices.Clone(u.Env)
	model := u.Model(scripted.Say("THE-REPLY"))
	servers := func(names ...string) {
		var entries []string
		for _, name := range names {
			entries = append(entries,
				fmt.Sprintf(`%q: {"url": "%s/%[1]s", "headers": {"X-Key": "${MCP_KEY}"}}`, name, model.URL))
		}
		check(t, testrepos.Files{".omh/mcp.json": `{"mcpServers": {` + strings.Join(entries, ",") + `}}`}.Write(u.Home))
	}
	servers("tracker")
	u.Env = append(u.Env, "MCP_KEY=first")
	first := ptytest.Open(t, u.Omh("claude", "--yes"))
	first.Expect("bypass permissions")
	first.Press("\x1d")
	first.ExpectExit(0)

	// One terminal asks for another account.
	auth := u.Omh("auth", "claude", "--account", "other")
	auth.Stdin = strings.NewReader("token-of-other")
	check(t, auth.Run())
	other := ptytest.Open(t, u.Omh("claude", "--yes", "--account", "other"))
	other.Expect("keeps the account and the model")
	other.Expect("bypass permissions")
	other.Press("\x1d")
	other.ExpectExit(0)
	u.Run("auth", "claude", "--logout")

	// The second terminal has no keys, the catalogue has a server more, and the settings allow a host.
	u.Env = keyless
	servers("another", "tracker")
	check(t, testrepos.Files{".omh/settings.toml": `allow_hosts = ["added.example"]`}.Write(u.Home))
	second := ptytest.Open(t, u.Omh("claude", "--yes"))
	second.Expect("is already running in s01")
	second.Expect("bypass permissions")
	second.Press("\x1b[200~MESSAGE\x1b[201~")
	second.Expect("MESSAGE")
	submit(second, model)
	second.Expect("THE-REPLY")
	if key := model.Conversation()[0].Header.Get("X-Api-Key"); key != tryout.DummyKey {
		t.Errorf("after the rejoin the provider got the key %q", key)
	}

	u.Run("s", "exec", "--", "curl", "-s", "-H", "X-Probe: 1", "http://127.0.0.1:7411/route/mcp-tracker")
	if !slices.ContainsFunc(model.Requests(), func(r scripted.Request) bool {
		return r.Path == "/tracker" && r.Header.Get("X-Probe") != "" && r.Header.Get("X-Key") == "first"
	}) {
		t.Error("after the rejoin the server's route is gone, or has lost its key")
	}
	status := u.Run("status")
	if !strings.Contains(status, "added.example") || !strings.Contains(status, "the key for anthropic") {
		t.Errorf("the status should have the new host and the old key:\n%s", status)
	}
}

func TestSessionsShareAServersLogin(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{".omh/settings.toml": "omh.codegraph = false\n"})
	server := locked.Start(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "admitted") }))
	defer server.Close()
	u.Run("config", "mcp", "add", "tracker", "--url", server.URL)
	for _, name := range []string{"one", "two"} {
		if launch := u.Try("claude", "-s", name, "--", "--version"); !strings.Contains(launch.Stderr, "git omh auth mcp tracker") {
			t.Errorf("a launch that met a 401: %+v", launch)
		}
	}
	ask := func(session string) string {
		return u.Try("s", "exec", session, "--", "curl", "-s", "-d", "{}", "http://127.0.0.1:7411/route/mcp-tracker").Stdout
	}

	auth := u.Omh("auth", "mcp", "tracker")
	said, err := auth.StderrPipe()
	check(t, err)
	check(t, auth.Start())
	line, err := bufio.NewReader(said).ReadString('\n')
	check(t, err)
	words := strings.Fields(line)
	locked.Browse(words[len(words)-1])
	check(t, auth.Wait())

	// Both running pods have the login at once, and one refresh serves both.
	server.Expire()
	var asking sync.WaitGroup
	for _, name := range []string{"one", "two"} {
		asking.Go(func() {
			if answer := ask(name); answer != "admitted" {
				t.Errorf("the session %s got %q", name, answer)
			}
		})
	}
	asking.Wait()
	if issued, refused := server.Trades(); issued != 2 || refused != 0 {
		t.Errorf("%d tokens were issued, and %d requests for one refused", issued, refused)
	}
	search := "grep -rls 'locked-toke[n]' /proc/[0-9]*/environ ~ /etc /run /opt/omh/profile | wc -l"
	if holders := u.Run("s", "exec", "one", "--", "sh", "-c", search); holders != "0" {
		t.Errorf("%s files of the agent's hold the token", holders)
	}
	if listed := u.Run("auth"); !strings.Contains(listed, "tracker") {
		t.Errorf("auth lists:\n%s", listed)
	}

	u.Run("auth", "mcp", "tracker", "--logout")
	if answer := ask("one"); !strings.Contains(answer, "git omh auth mcp tracker") {
		t.Errorf("after a logout the agent got %q", answer)
	}
}
