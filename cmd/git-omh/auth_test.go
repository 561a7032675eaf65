package main

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

// An issuer is a login service for Codex. Each of its refresh tokens works once.
type issuer struct {
	mutex              sync.Mutex
	generation, reused int
	access             string
}

func (i *issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case strings.HasSuffix(r.URL.Path, "/usercode"):
		fmt.Fprint(w, `{"device_auth_id": "device", "user_code": "CODE-1234", "interval": "0"}`)
	case strings.HasSuffix(r.URL.Path, "/deviceauth/token"):
		fmt.Fprint(w, `{"authorization_code": "code", "code_challenge": "challenge", "code_verifier": "verifier"}`)
	case r.URL.Path != "/oauth/token":
		http.NotFound(w, r)
	case i.generation > 0 && !strings.Contains(string(body), fmt.Sprint("refresh-", i.generation)):
		i.reused++
		http.Error(w, `{"error": {"code": "refresh_token_reused"}}`, http.StatusUnauthorized)
	default:
		i.generation++
		claims := fmt.Appendf(
			nil,
			`{"exp": %d, "jti": "%d", "email": "a@example.com", "https://api.openai.com/auth": {"chatgpt_account_id": "a", "chatgpt_user_id": "u", "chatgpt_plan_type": "plus"}}`,
			time.Now().Add(24*time.Hour).Unix(),
			i.generation,
		)
		i.access = "e30." + base64.RawURLEncoding.EncodeToString(claims) + ".c2ln"
		_ = json.NewEncoder(w).
			Encode(map[string]string{"id_token": i.access, "access_token": i.access, "refresh_token": fmt.Sprint("refresh-", i.generation)})
	}
}

func (i *issuer) accepts(r scripted.Request) bool {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return r.Header.Get("Authorization") == "Bearer "+i.access
}

func (i *issuer) expire() {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	i.access = "expired"
}

func TestTwoSessionsShareALoginThatRefreshesOnce(t *testing.T) {
	u := userWithRepo(t, nil)
	logins := &issuer{}
	service := httptest.NewServer(logins)
	defer service.Close()

	// While the first session waits for its reply, its token expires and a second session refreshes it.
	var second podtest.Result
	model, err := scripted.Start(func(r scripted.Request) scripted.Step {
		switch {
		case !logins.accepts(r):
			return scripted.Step{Status: http.StatusUnauthorized}
		case r.Count("FIRST-TASK") > 0 && r.Turn == 0:
			logins.expire()
			second = u.Try("codex", "-s", "second", "--", "exec", "SECOND-TASK")
			return scripted.Run("true")
		}
		return scripted.Say("STILL-IN")
	})
	check(t, err)
	defer model.Close()
	check(t, testrepos.Files{
		".omh/adapters/codex.toml": fmt.Sprintf(`version = 1
			login = { args = ["login", "--device-auth", "--experimental_issuer", %q], hosts = [] }
			launch.env = { CODEX_REFRESH_TOKEN_URL_OVERRIDE = "%[1]s/oauth/token" }`, service.URL),
		".omh/settings.toml": fmt.Sprintf(
			"forward_ports = [%q]\nproviders.chatgpt = %q\nharness.codex.args = ['-c', 'chatgpt_base_url=%s']\n",
			service.URL[strings.LastIndex(service.URL, ":")+1:], model.URL, service.URL),
	}.Write(u.Home))

	listed := u.Run("auth", "codex", "--account", "work")
	if !strings.Contains(listed, "CODE-1234") || !strings.Contains(listed, "the agent's container") {
		t.Errorf("auth printed:\n%s", listed)
	}
	first := u.Try("codex", "-s", "first", "--", "exec", "FIRST-TASK")
	for _, result := range []podtest.Result{first, second} {
		if result.Exit != 0 || !strings.Contains(result.Stdout, "STILL-IN") ||
			!strings.Contains(result.Stderr, "the agent can read the login work") {
			t.Errorf("a session lost the login, or wasn't told where it is: %+v", result)
		}
	}
	if logins.generation != 2 || logins.reused != 0 {
		t.Errorf("%d tokens were issued, and %d spent ones offered", logins.generation, logins.reused)
	}

	// A session that goes back to a key keeps nothing of the login.
	u.Model()
	u.Run("codex", "-s", "first", "--account", "none", "--", "exec", "go on")
	if size := u.Run("s", "exec", "first", "--", "sh", "-c", "grep -Rls refresh-[12] ~ | wc -l"); size != "0" {
		t.Errorf("%s files hold the login", size)
	}
}

func TestALoginAsksForACodeAndNotACallback(t *testing.T) {
	for name, prompt := range map[string]string{"claude": "Paste code here", "gemini": "authorization code"} {
		t.Run(name, func(t *testing.T) {
			u := userWithRepo(t, nil)
			check(t, testrepos.Files{
				".omh/adapters/" + name + ".toml": "version = 1\nlogin.hosts = []\n",
				".omh/settings.toml":              fmt.Sprintf("providers.code-assist = %q\n", u.Model().URL),
			}.Write(u.Home))
			screen := ptytest.Open(t, u.Omh("auth", name, "--yes"))
			screen.Expect(prompt)
			screen.Press("\x1d")
			screen.ExpectExit(1)
			if listed := u.Run("auth"); !strings.Contains(listed, "No logins") {
				t.Errorf("a login that was given up left:\n%s", listed)
			}
		})
	}
}
