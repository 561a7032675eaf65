package podman

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAPushSendsOnlyItsOwnRegistrysLogin(t *testing.T) {
	encoded := func(login string) string { return base64.StdEncoding.EncodeToString([]byte(login)) }
	file := filepath.Join(t.TempDir(), "auth.json")
	stored := `{"auths": {"r.test:5000": {"auth": "` + encoded("all:a:b") + `"},
		"r.test:5000/team": {"auth": "` + encoded("team:dummy") + `"}}}`
	if err := os.WriteFile(file, []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	for image, want := range map[string]string{
		"r.test:5000/me/omh:tag":    `{"password":"a:b","username":"all"}`,
		"r.test:5000/team/omh:tag":  `{"password":"dummy","username":"team"}`,
		"r.test:5000/teams/omh:tag": `{"password":"a:b","username":"all"}`,
		"r.test/me/omh:tag":         "",
	} {
		got, _ := base64.URLEncoding.DecodeString(loginFor(image, []string{file + ".absent", file}))
		if string(got) != want {
			t.Errorf("%s gets %s, want %s", image, got, want)
		}
	}
}

func FuzzAPushEndsWithADigestOrAnError(f *testing.F) {
	f.Add(`{"status": "Pushed"} {"status": "latest: digest: sha256:0a size: 7"}`)
	f.Add(`{"status": "Pushing"} {"error": "denied"}`)
	f.Add(`{"status": "Pushing"}`)
	f.Fuzz(func(t *testing.T, events string) {
		if digest, err := pushedDigest(strings.NewReader(events)); (err == nil) != strings.HasPrefix(digest, "sha256:") {
			t.Errorf("got %q, %v", digest, err)
		}
	})
}
