package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/dev/tryout"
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
