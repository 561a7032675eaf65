package redact

import (
	"strings"
	"testing"
)

// filler makes a dummy at run time, so that no scanner finds one in this file.
func filler(n int) string { return strings.Repeat("a1B2c3D4", n/8+1)[:n] }

func TestSecretsAreFoundAndBlanked(t *testing.T) {
	pem := "-----BEGIN RSA " + "PRIVATE KEY-----"
	for _, c := range []struct {
		before, secret, after string
		kind                  Kind
	}{
		{"use ", "sk-" + "ant-api03-" + filler(40), " here", ProviderKey},
		{"OPENAI_API_KEY=", "sk-" + filler(48), "", ProviderKey},
		{"", "gh" + "p_" + filler(36), ".", ForgeToken},
		{"", "github_" + "pat_" + filler(60), "", ForgeToken},
		{"", "gl" + "pat-" + filler(20), "", ForgeToken},
		{"id ", "AK" + "IA" + strings.ToUpper(filler(16)), "", CloudKey},
		{"", "AI" + "za" + filler(35), "", CloudKey},
		{"", "xo" + "xb-12345-" + filler(24), "", ServiceToken},
		{"", "ey" + "J" + filler(20) + ".ey" + "J" + filler(20) + "." + filler(30), "", JWT},
		{"", pem + "\n" + filler(64) + "\nAB==\n-----END RSA PRIVATE KEY-----", "\nafter", PrivateKey},
		{`"`, pem + `\n` + filler(64), `"`, PrivateKey},
		{"postgres://app:", "p@ss" + "w0rd", "@db.example/app", URLCredential},
		{"https://", filler(32), "@git.example/r", URLCredential},
		{"https://files.example/a?x=1&sig=", filler(32), "&y=2", URLCredential},
		{"-H 'Authorization: Bearer ", filler(12), "'", Authorization},
		{"curl -s -u me:", "open" + "sesame", " example.test", Authorization},
		{"PGPASSWORD=", "open" + "sesame", " psql", Assignment},
		{"aws_secret_access_key = ", filler(20) + "/" + filler(19), "", Assignment},
		{`{"password": "`, "correct horse", `"}`, Assignment},
		{`{\"api_key\":\"`, filler(24), `\"}`, Assignment},
		{"  db_password: ", "hunter" + "22", "\n", Assignment},
		{`clientSecret := "`, filler(24), `"`, Assignment},
		{"login --token ", filler(12), " -v", Assignment},
		{"https://api.example/?access_token=", filler(24), "&page=2", Assignment},
	} {
		text := "first line\n" + c.before + c.secret + c.after
		want := "first line\n" + c.before + Mask + c.after
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q", text, got)
		}
		if found := Find(text); len(found) != 1 || found[0].Kind != c.kind || found[0].Line != 2 {
			t.Errorf("Find(%q) = %v, want one %s on line 2", text, found, c.kind)
		}
		if found := Find(want); len(found) != 0 {
			t.Errorf("the redacted %q still has %v", want, found)
		}
	}
}

func TestOrdinaryTextIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		"token := lexer.Next()", "password = cfg.Password2", "token: string;", `user_pass = "%s:%s"`,
		"if token == other1234567890 {",
		"max_tokens = 4096", `token_url = "https://auth.example/oauth2"`, `token = "identifier"`,
		`API_KEY="${API_KEY}"`, "PASSWORD=$DB_PASSWORD", "TOKEN=$(cat token)", "token: ${{ secrets.GITHUB_TOKEN }}",
		"Authorization: Bearer $TOKEN", "Authorization: Bearer <token>", "a bearer of responsibilities",
		"postgres://app:${PASSWORD}@db/app", "ssh://git@host:22/repo", "http://localhost:8080/@scope",
		"commit 3f786850e387550fdab836ed7e6dc881de23001b", "sha256:" + strings.Repeat("9f", 32),
		`cache_key = "3f786850e387550fdab8"`, "task-list-of-things-that-are-to-be-done-soon", "PWD=/home/me/project",
		"GOOGLE_APPLICATION_CREDENTIALS=/etc/app/key.json", `api_key = "your-key-goes-here-1"`, "--token takes a value",
		"--- PASS: TestThing2 (0.01s)", `envPassword = "DB_PASSWORD"`, "-----BEGIN " + "PRIVATE KEY----- starts a key",
	} {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestLooksSecret(t *testing.T) {
	for _, c := range []struct {
		key, value string
		want       bool
	}{
		{"mcp.linear.env.LINEAR_API_KEY", "abc", true},
		{"mcp.linear.env.LINEAR_API_KEY", "${LINEAR_API_KEY}", false},
		{"Authorization", "Bearer abc", true},
		{"Authorization", "Bearer ${TOKEN}", false},
		{"note", "gh" + "p_" + filler(36), true},
		{"DB_PASSWORD", "", false},
		{"max_tokens", "4096", false},
		{"idle_timeout", "30m", false},
	} {
		if got := LooksSecret(c.key, c.value); got != c.want {
			t.Errorf("LooksSecret(%q, %q) = %v", c.key, c.value, got)
		}
	}
}
