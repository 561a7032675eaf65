package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/testrepos"
)

// projectVariable is one without which Google turns a licensed login away.
const projectVariable = "GOOGLE_CLOUD_PROJECT"

// A parity is one harness with one kind of credential, and a script that uses its tools for the web.
type parity struct {
	harness string
	// alone starts it with no prompts, and with nothing else that omh's adapter has. files are in its home.
	alone []string
	files map[string]string
	// key is the variable that it has, or else login is its stored login.
	key, login string
	args       []string
	// steps may hold {{page}}. reaches is what they must lead to, so that the two runs can't agree by both failing.
	steps   string
	reaches []string
	// told is part of what the launch says of a difference that omh can't mend.
	told string
}

func parities() map[string]parity {
	codex := []string{
		"{{harness}}/vendor/{{cpu}}-unknown-linux-musl/bin/codex", "--dangerously-bypass-approvals-and-sandbox",
		"--disable=enable_request_compression", // the scripted model reads only plain JSON
	}
	gemini := []string{"node", "{{harness}}/bundle/gemini.js", "--yolo", "--skip-trust"}
	const googleLogin = `{"access_token": "dummy", "refresh_token": "dummy", "expiry_date": 4000000000000}`
	const search = `{"call": "exec", "input": "text(await tools.web__run({search_query: [{q: 'a'}]}))"}`
	return map[string]parity{
		"claude": {
			harness: "claude", key: "ANTHROPIC_API_KEY",
			alone: []string{"{{harness}}/claude", "--dangerously-skip-permissions"},
			steps: `[{"call": "WebFetch", "input": {"url": "{{page}}", "prompt": "Sum it up."}},
				{"call": "WebSearch", "input": {"query": "anything"}}]`,
			reaches: []string{"GET 127.0.0.1/page", "model claude-haiku"},
		},
		"claude with a login": {
			harness: "claude", key: "CLAUDE_CODE_OAUTH_TOKEN",
			alone: []string{"{{harness}}/claude", "--dangerously-skip-permissions"},
			steps: "[]", reaches: []string{"POST api.anthropic.com/v1/messages"}, told: "that an organisation manages",
		},
		"codex": {
			harness: "codex", alone: codex, key: "OPENAI_API_KEY",
			files:   map[string]string{".codex/auth.json": `{"OPENAI_API_KEY": "dummy"}`},
			steps:   "[" + search + "]",
			reaches: []string{"POST api.openai.com/v1/alpha/search"},
		},
		"codex with a login": {
			harness: "codex", alone: codex, login: chatGPTLogin(), told: "a regional address",
			files:   map[string]string{".codex/auth.json": chatGPTLogin()},
			steps:   "[" + search + `, {"call": "exec", "input": "text(await tools.image_gen__imagegen({prompt: 'a'}))"}]`,
			reaches: []string{"POST chatgpt.com/backend-api/codex/alpha/search", "POST chatgpt.com/backend-api/codex/images/generations"},
		},
		"gemini": {
			harness: "gemini", key: "GEMINI_API_KEY", args: []string{"--model=gemini-2.5-pro"},
			alone:   gemini,
			steps:   `[{"call": "google_web_search", "input": {"query": "anything"}}]`,
			reaches: []string{":generateContent"},
		},
		"gemini with a login": {
			harness: "gemini", alone: gemini, login: googleLogin, args: []string{"--model=gemini-2.5-pro"},
			files: map[string]string{
				".gemini/oauth_creds.json": googleLogin,
				".gemini/settings.json":    `{"security": {"auth": {"selectedType": "oauth-personal"}}}`,
			},
			steps:   "[]",
			reaches: []string{"POST cloudcode-pa.googleapis.com/v1internal:loadCodeAssist"},
		},
		"opencode": {
			harness: "opencode", key: "ANTHROPIC_API_KEY", alone: []string{"{{harness}}/bin/opencode"},
			steps:   `[{"call": "webfetch", "input": {"url": "{{page}}", "format": "text"}}]`,
			reaches: []string{"GET 127.0.0.1/page"},
		},
	}
}

func chatGPTLogin() string {
	claims := `{"exp": 4000000000, "email": "a@example.com", "https://api.openai.com/auth":
		{"chatgpt_account_id": "a", "chatgpt_user_id": "u", "chatgpt_plan_type": "plus"}}`
	token := "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln"
	return fmt.Sprintf(`{"last_refresh": "2090-01-01T00:00:00Z",
		"tokens": {"id_token": %q, "access_token": %[1]q, "refresh_token": "dummy", "account_id": "a"}}`, token)
}

func TestAHarnessIsAsCapableInsideAsOutside(t *testing.T) {
	t.Parallel()
	for name, p := range parities() {
		t.Run(name, func(t *testing.T) {
			u := userWithRepo(t, testrepos.Files{".omh/settings.toml": "[omh]\ncodegraph = false\nmemory = false\n"})
			own := home.Home{User: u.Home, Dir: filepath.Join(u.Home, ".omh")}
			adapter, err := adapters.Load(own, p.harness)
			check(t, err)
			args := slices.Concat([]string{"--"}, p.args, adapter.HeadlessArgs("Follow the script."))

			// Alone, it is in a container too, so that it can reach nothing but the test's proxy.
			outside := p.internet(t, u)
			check(t, testrepos.Files{"adapters/alone.toml": p.bareAdapter(t, adapter, outside)}.Write(own.Dir))
			u.Run(append([]string{"alone", "--new"}, args...)...)

			inside := p.internet(t, u)
			check(t, testrepos.Files{"authority.pem": inside.authority}.Write(u.Home))
			u.Env = append(u.Env, "HTTPS_PROXY="+inside.proxy.URL, "NO_PROXY=none", projectVariable+"=ours",
				"SSL_CERT_FILE="+u.Home+"/authority.pem")
			if p.login != "" {
				check(t, login.For(own, adapter).Save(t.Context(), login.DefaultAccount, []byte(p.login)))
			} else {
				u.Env = append(u.Env, p.key+"=dummy")
			}
			launch := u.Try(append([]string{p.harness, "--new"}, args...)...)
			if launch.Exit != 0 || !strings.Contains(launch.Stderr, p.told) {
				t.Fatalf("the launch should succeed, and say %q: %+v", p.told, launch)
			}
			expectMetered(t, u, inside.model)

			alone, inPod := outside.capabilities(), inside.capabilities()
			for _, want := range p.reaches {
				if !strings.Contains(strings.Join(inPod, "\n"), want) {
					t.Errorf("in a pod it never came to %s", want)
				}
			}
			var mayLack, mayAdd []string
			for _, difference := range adapter.Differences {
				mayLack, mayAdd = append(mayLack, difference.Alone...), append(mayAdd, difference.InPod...)
			}
			if lacking := without(alone, inPod, mayLack); len(lacking) > 0 {
				t.Errorf("only alone does it have %q", lacking)
			}
			if added := without(inPod, alone, mayAdd); len(added) > 0 {
				t.Errorf("only in a pod does it have %q", added)
			}
		})
	}
}

// without returns the capabilities that are neither among others nor match a declared pattern.
func without(capabilities, others, declared []string) []string {
	return slices.DeleteFunc(slices.Clone(capabilities), func(what string) bool {
		return slices.Contains(others, what) || slices.ContainsFunc(declared, func(pattern string) bool {
			expression := strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")
			return regexp.MustCompile("^" + expression + "$").MatchString(what)
		})
	})
}

// expectMetered wants the session's bill to count the model's replies, and no housekeeping.
func expectMetered(t *testing.T, u *podtest.User, model *scripted.Server) {
	t.Helper()
	var stats struct{ Usage struct{ Replies int } }
	check(t, json.Unmarshal([]byte(u.Run("s", "stats", "--json")), &stats))
	replies := slices.DeleteFunc(model.Requests(), func(r scripted.Request) bool { return r.Protocol == "" || r.Counting })
	if stats.Usage.Replies != len(replies) {
		t.Errorf("the model gave %d replies, and %d were metered", len(replies), stats.Usage.Replies)
	}
}

// internet starts one for a run, and forwards its ports into the user's next pod.
func (p parity) internet(t *testing.T, u *podtest.User) *internet {
	t.Helper()
	i := newInternet(t, func(page string) scripted.Script {
		script, err := scripted.Parse(strings.ReplaceAll(p.steps, "{{page}}", page), p.harness)
		check(t, err)
		return script
	})
	port := func(s *httptest.Server) string { return s.URL[strings.LastIndex(s.URL, ":")+1:] }
	settings := fmt.Sprintf("forward_ports = [%q, %q]\n", port(i.proxy), port(i.site))
	check(t, testrepos.Files{".omh/settings.toml": settings}.Write(u.Home))
	return i
}

// bareAdapter installs the same program, and sets nothing but its credential and the way to the proxy.
func (p parity) bareAdapter(t *testing.T, adapter *adapters.Adapter, i *internet) string {
	t.Helper()
	const authority = "{{profile}}/authority.pem"
	env := map[string]string{"SSL_CERT_FILE": authority, "NODE_EXTRA_CA_CERTS": authority, projectVariable: "ours"}
	for _, name := range []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"} {
		env[name] = i.proxy.URL
	}
	if p.key != "" {
		env[p.key] = "dummy"
	}
	files := []adapters.FixedFile{{Path: authority, Content: i.authority}}
	for name, content := range p.files {
		files = append(files, adapters.FixedFile{Path: "~/" + name, Content: content, Seed: true})
	}
	text, err := toml.Marshal(map[string]any{
		"version": 1, "install": adapter.Install, "launch": adapters.Invocation{Command: p.alone, Env: env}, "file": files,
	})
	check(t, err)
	return strings.NewReplacer("headless = []\n", "", "model = []\n", "").Replace(string(text))
}

// capabilities lists the endpoints that were asked for, and the models and tools in those requests.
func (i *internet) capabilities() []string {
	i.mutex.Lock()
	found := slices.Clone(i.asked)
	i.mutex.Unlock()
	// Codex offers most tools inside the description of one.
	nested := regexp.MustCompile(`declare const tools: \{ (\w+)`)
	for _, request := range i.model.Requests() {
		if request.Model != "" {
			found = append(found, "model "+request.Model)
		}
		for _, tool := range request.Tools {
			found = append(found, "tool "+tool.Name)
			for _, match := range nested.FindAllStringSubmatch(tool.Description, -1) {
				found = append(found, "tool "+match[1])
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(found)))
}
