package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/pod/npm"
	"github.com/git-omh/git-omh/internal/pod/pin"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/testrepos"
)

// An ownSetup is how someone runs a harness by themselves, with no omh in sight.
type ownSetup struct {
	// program is a glob in the package.
	program string
	args    []string
	env     []string
	files   testrepos.Files
}

func ownSetups(model string) map[string]ownSetup {
	return map[string]ownSetup{
		"claude": {"claude", []string{"-p", "hello"}, []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}, nil},
		"codex": {
			"vendor/*/bin/codex",
			[]string{"exec", "--skip-git-repo-check", "hello"},
			nil,
			testrepos.Files{".codex/config.toml": fmt.Sprintf(`
			model_provider = "test"
			model_providers.test = { name = "test", base_url = "%s/v1", env_key = "OPENAI_API_KEY", wire_api = "responses" }
			analytics.enabled = false
			features = { plugins = false, apps = false, daemon_auto_start = false }`, model)},
		},
		"opencode": {
			"bin/opencode",
			[]string{"run", "--title=t", "hello"},
			[]string{"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1"},
			testrepos.Files{
				".config/opencode/opencode.json": fmt.Sprintf(
					`{"enabled_providers": ["anthropic"], "provider": {"anthropic": {"options": {"baseURL": "%s/v1"}}}}`,
					model,
				),
			},
		},
		"gemini": {
			"bundle/gemini.js",
			[]string{"--skip-trust", "--model=gemini-2.5-pro", "--prompt=hello"},
			[]string{"GEMINI_CLI_NO_RELAUNCH=true"},
			testrepos.Files{
				".gemini/settings.json": `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}}`,
			},
		},
		"pi": {
			"dist/bundle/cli.js", []string{"--model", "anthropic/claude-haiku-4-5", "--print", "hello"}, []string{"PI_OFFLINE=1"},
			testrepos.Files{".pi/agent/models.json": fmt.Sprintf(`{"providers": {"anthropic": {"baseUrl": %q}}}`, model)},
		},
		"copilot": {
			"copilot", []string{"--prompt=hello"},
			[]string{
				"COPILOT_CLI_DIST_DIR={{harness}}/copilot.d", "COPILOT_OFFLINE=true", "COPILOT_MODEL=claude-sonnet-5",
				"COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_API_KEY=dummy", "COPILOT_PROVIDER_BASE_URL=" + model,
			},
			nil,
		},
		"qwen": {
			"cli.js", []string{"--auth-type=openai", "--model=qwen3.7-max", "--prompt=hello"},
			[]string{"QWEN_CODE_NO_RELAUNCH=true"},
			testrepos.Files{".qwen/settings.json": `{"privacy": {"usageStatisticsEnabled": false}, "memory": {"enableManagedAutoMemory": false}}`},
		},
		"openclaw": {
			"openclaw.mjs", []string{"agent", "--local", "--agent", "main", "--message", "hello"}, nil,
			testrepos.Files{".openclaw/openclaw.json": fmt.Sprintf(`{"agents": {"defaults": {"model": {"primary": "test/m"}}},
				"models": {"providers": {"test": {"baseUrl": %q, "apiKey": "dummy", "api": "anthropic-messages",
					"models": [{"id": "m", "name": "m"}]}}}}`, model)},
		},
	}
}

// Every harness is linked at once, since some also look at another's load point.
func TestGlobalRulesReachEachHarnessOnceOutsidePods(t *testing.T) {
	t.Parallel()
	for _, name := range provedHarnesses() {
		t.Run(name, func(t *testing.T) { expectGlobalRules(t, name) })
	}
}

func expectGlobalRules(t *testing.T, name string) {
	t.Parallel()
	user := podtest.NewUser(t)
	model := user.Model(scripted.Say("done"))
	setup := ownSetups(model.URL)[name]
	files := testrepos.Files{
		".omh/settings.toml":               "scopes = ['work']\ncompose_roots = ['~/src']\n",
		".omh/rules/mine.md":               "TEXT-CATALOGUE\n",
		"src/acme/work/AGENTS.COMPOSE.md":  "---\nscopes: [work]\n---\nTEXT-WORK\n",
		"src/me/private/AGENTS.COMPOSE.md": "---\nscopes: [private]\n---\nTEXT-PRIVATE\n",
		".claude/CLAUDE.md":                "TEXT-EARLIER\n", ".codex/AGENTS.md": "TEXT-EARLIER\n",
		".config/opencode/AGENTS.md": "TEXT-EARLIER\n", ".gemini/GEMINI.md": "TEXT-EARLIER\n",
		".pi/agent/AGENTS.md": "TEXT-EARLIER\n", ".copilot/copilot-instructions.md": "TEXT-EARLIER\n",
		".qwen/QWEN.md": "TEXT-EARLIER\n", ".openclaw/workspace/AGENTS.md": "TEXT-EARLIER\n",
	}
	for _, set := range []testrepos.Files{files, setup.files} {
		if err := set.Write(user.Home); err != nil {
			t.Fatal(err)
		}
	}
	user.Run("--yes", "global", "apply")

	// The source's own checkout is where a harness would load it a second time, if any did.
	user.Dir = filepath.Join(user.Home, "src/acme/work")
	runByItself(t, user, model, name, setup)
	requests := model.Conversation()
	if len(requests) == 0 {
		t.Fatal("nothing reached the model")
	}
	composed, err := os.ReadFile(filepath.Join(user.Home, ".omh/global/AGENTS.md"))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{strings.TrimSpace(string(composed)): 1, "TEXT-WORK": 1, "TEXT-CATALOGUE": 1, "TEXT-PRIVATE": 0, "TEXT-EARLIER": 0} {
		if got := requests[0].Count(text); got != want {
			t.Errorf("%q reached the model %d times, want %d", text, got, want)
		}
	}
}

// runByItself runs a harness on the host. A proxy that refuses everything keeps it to loopback.
func runByItself(t *testing.T, user *podtest.User, model *scripted.Server, name string, setup ownSetup) {
	dir, err := npm.Installer{Cache: filepath.Join(podtest.CacheHome(t), "omh")}.Ensure(t.Context(), packageOf(t, name))
	check(t, err)
	argv, _ := filepath.Glob(filepath.Join(dir, setup.program))
	if strings.HasSuffix(setup.program, "js") {
		argv = append([]string{nodeFor(t, name)}, argv...)
	}
	for i, pair := range setup.env {
		setup.env[i] = strings.ReplaceAll(pair, "{{harness}}", dir)
	}
	proxy := httptest.NewServer(
		http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer proxy.Close()

	cmd := exec.CommandContext(t.Context(), argv[0], append(argv[1:], setup.args...)...)
	cmd.Dir = user.Dir
	cmd.Env = append(
		[]string{
			"HOME=" + user.Home,
			"TMPDIR=" + t.TempDir(),
			"PATH=" + os.Getenv("PATH"),
			"NO_PROXY=127.0.0.1",
			"no_proxy=127.0.0.1",
		},
		setup.env...)
	for _, variable := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		cmd.Env = append(cmd.Env, variable+"="+proxy.URL)
	}
	cmd.Env = append(cmd.Env, tryout.ModelEnv(model)...)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", name, err, output)
	}
}

// packageOf pins OpenClaw here, since omh doesn't install it. Its lock has the dependencies that one turn loads.
func packageOf(t *testing.T, name string) pin.Package {
	if name == "openclaw" {
		lock, err := os.ReadFile("testdata/openclaw.lock.json")
		check(t, err)
		return pin.Package{
			Name: "openclaw", Version: "2026.9.6", Lock: string(lock),
			Integrity: "sha512-Ie0kyQSCVfFqixsgVg39vevUDq01Ch5u3+7Yu5Y3qARczmdAe+lzp8bVnO9925rHiW/+CFp70zfORCyPmCH31g==",
		}
	}
	adapter, err := adapters.Load(home.Home{Dir: t.TempDir()}, name)
	check(t, err)
	return adapter.Package(settings.Harness{})
}

// nodeFor gives the harnesses that need a recent Node the one that omh installs for pods.
func nodeFor(t *testing.T, name string) string {
	if slices.Contains(provedHarnesses(), name) {
		return "node"
	}
	pattern := filepath.Join(podtest.CacheHome(t), "omh/toolchains/installed/node@24*/bin/node")
	if found, _ := filepath.Glob(pattern); found == nil {
		u := podtest.NewUser(t)
		check(t, testrepos.Init(u.Dir, nil))
		u.Run("pi", "--", "--version")
	}
	found, _ := filepath.Glob(pattern)
	if found == nil {
		t.Fatalf("there is no %s", pattern)
	}
	return found[len(found)-1]
}
