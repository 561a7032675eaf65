package npm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/npmtest"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/pod/npm"
	"github.com/git-omh/git-omh/internal/pod/pin"
)

func TestAPackageGetsWhatItsLockAndItsProgramHold(t *testing.T) {
	podtest.Slow(t, "runs npm")
	r, ran := npmtest.Start(t), filepath.Join(t.TempDir(), "ran")
	// The first mark of an archive in the program starts none.
	program := "code \x1f\x8b\x08 code" + string(npmtest.Archive(map[string]string{"inner.js": "inner"})) + "more code"
	r.Publish(npmtest.Manifest{Name: "tool", Version: "1.0.0"}, map[string]string{
		"program": program, "node_modules/bundled/index.js": "bundled",
	})
	helper := r.Publish(npmtest.Manifest{
		Name: "helper", Version: "1.0.0", Scripts: map[string]string{"postinstall": "touch " + ran},
	}, map[string]string{"index.js": "locked"})
	newer := r.Publish(npmtest.Manifest{Name: "helper", Version: "1.1.0"}, map[string]string{"index.js": "newer"})
	native := r.Publish(npmtest.Manifest{Name: "native", Version: "1.0.0"}, map[string]string{"index.js": "for the pod"})
	lock := `{"lockfileVersion": 3, "packages": {
		"": {"dependencies": {"helper": "^1.0.0"}, "optionalDependencies": {"native": "1.0.0"}},
		"node_modules/native": {"version": "1.0.0", "optional": true, "cpu": ["s390x"], "integrity": "` + native + `"},
		"node_modules/helper": {"version": "1.0.0", "resolved": "http://127.0.0.1:9/a.tgz", "integrity": "` + helper + `"}}}`

	installer := npm.Installer{Cache: t.TempDir()}
	pinned := pin.Package{Name: "tool", Version: "1.0.0", Lock: lock, CPU: "s390x", Embedded: "program"}
	dir, err := installer.Ensure(t.Context(), pinned)
	must(t, err)
	for file, want := range map[string]string{
		"node_modules/helper/index.js": "locked", "node_modules/bundled/index.js": "bundled", "program.d/inner.js": "inner",
		"node_modules/native/index.js": "for the pod",
	} {
		if got, err := os.ReadFile(filepath.Join(dir, file)); string(got) != want {
			t.Errorf("%s holds %q: %v", file, got, err)
		}
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a dependency's script ran")
	}

	pinned.Lock = strings.Replace(lock, helper, newer, 1)
	_, err = installer.Ensure(t.Context(), pinned)
	if err == nil || !strings.Contains(err.Error(), "EINTEGRITY") || installer.Installed(pinned) {
		t.Errorf("a dependency with another checksum: %v", err)
	}
}
