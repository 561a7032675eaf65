package pin_test

import (
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/pin"
)

const sound = `{"name": "x", "lockfileVersion": 3, "packages": {
	"": {"dependencies": {"a": "1.0.0"}},
	"node_modules/a": {"version": "1.0.0", "resolved": "https://mirror.example/a.tgz", "integrity": "sha512-AA==",
		"hasInstallScript": true, "dependencies": {"b": "npm:@scope/c@^2"}}}}`

func TestALockThatLeavesAnythingOpenIsRefused(t *testing.T) {
	for _, c := range []struct{ old, new, fault string }{
		{`"a": "1.0.0"`, `"a": "github:a/b"`, "not from the registry"},
		{`"a": "1.0.0"`, `"a": "a/b"`, "not from the registry"},
		{`"a": "1.0.0"`, `"a": ".."`, "not from the registry"},
		{`"a": "1.0.0"`, `"a": "a.tgz"`, "not from the registry"},
		{`npm:@scope/c@^2`, `git+ssh://host/c`, "not from the registry"},
		{`"a": "1.0.0"`, ``, "no dependencies"},
		{`"version": "1.0.0"`, `"link": true`, "no exact version"},
		{`sha512-`, `sha1-`, "no sha512"},
		{`node_modules/a`, `node_modules/../../a`, "not a folder below"},
		{`"lockfileVersion": 3`, `"lockfileVersion": 1`, "2 or 3"},
		{`"packages"`, `packages`, "not a package-lock.json"},
	} {
		_, err := pin.ParseLock(strings.Replace(sound, c.old, c.new, 1))
		if err == nil || !strings.Contains(err.Error(), c.fault) {
			t.Errorf("with %s: %v", c.new, err)
		}
	}
}

// Whatever is accepted reads the same again, and has no key that leads npm to an address.
func FuzzParseLock(f *testing.F) {
	f.Add(sound)
	f.Fuzz(func(t *testing.T, text string) {
		lock, err := pin.ParseLock(text)
		if err != nil {
			if text == sound {
				t.Fatal(err)
			}
			return
		}
		again, err := pin.ParseLock(lock.Text())
		if err != nil || again.Text() != lock.Text() || strings.Contains(lock.Text(), "\n      \"resolved\":") {
			t.Errorf("%v\n%s", err, lock.Text())
		}
	})
}
