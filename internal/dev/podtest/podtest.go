// Package podtest sets tests up to run real pods, each as a throwaway user.
package podtest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/podman"
)

// Slow leaves a test out of make test-quick, which has no pods and installs nothing. Everywhere else it runs.
func Slow(t testing.TB, reason string) {
	t.Helper()
	if testing.Short() {
		t.Skip(reason)
	}
}

// CacheHome returns the XDG_CACHE_HOME that tests share. It is apart from the user's own.
func CacheHome(t testing.TB) string {
	t.Helper()
	Slow(t, "installs into the shared cache")
	dir, err := tryout.CacheHome()
	must(t, err)
	return dir
}

// Binary returns the path of a static git-omh: the one that make names in
// OMH_TEST_BINARY, or else one that it builds from the checkout.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv(tryout.BinaryVariable); path != "" {
		_, err := os.Stat(path)
		must(t, err)
		return path
	}
	path := filepath.Join(CacheHome(t), "bin", "git-omh")
	unlock, err := atomicfile.Lock(t.Context(), path+".lock")
	must(t, err)
	defer unlock()
	// Go leaves a binary alone if it is up to date.
	build := exec.Command("go", "build", "-o", path, "github.com/git-omh/git-omh/cmd/git-omh")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s\nhint: make test builds it first", err, output)
	}
	return path
}

// Client returns the user's Podman, and keeps its service up until the test has been cleaned up.
func Client(t testing.TB) *podman.Client {
	t.Helper()
	Slow(t, "needs a pod")
	client, err := podman.Connect(t.Context())
	must(t, err)
	t.Cleanup(client.KeepAlive(context.Background()))
	return client
}

// Image returns omh's own image, which it builds if no test has.
func Image(t testing.TB) image.Image {
	t.Helper()
	store := image.Store{Cache: filepath.Join(CacheHome(t), "omh"), Progress: func(line string) { t.Log(line) }}
	images, err := store.Ensure(t.Context(), Client(t), image.Spec{})
	must(t, err)
	return images.Own
}

// Env returns an environment, as NAME=VALUE pairs, with an empty HOME and
// OMH_HOME and none of the user's keys. Podman is out of its reach.
func Env(t testing.TB) []string {
	t.Helper()
	env, err := tryout.Environ(t.TempDir())
	must(t, err)
	return env
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v\nhint: %s\nmake test sets up what pod tests need, and runs them as an ordinary user",
			err, notice.HintOf(err))
	}
}
