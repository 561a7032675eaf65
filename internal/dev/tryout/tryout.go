// Package tryout is a throwaway user of omh, for tests, the demo and the
// benchmarks. Each has a home of its own and none of the real user's keys. All
// share the real user's Podman and one cache, so that an image is built and a
// harness installed only once.
package tryout

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/podman"
)

// BinaryVariable names the git-omh that make has built.
const BinaryVariable = "OMH_TEST_BINARY"

// ReleasedVariable names the git-omh of version 1, which make builds from the repository's history.
const ReleasedVariable = "OMH_TEST_RELEASED"

// DummyKey is every provider's key.
const DummyKey = "dummy-key-for-tests"

// CacheHome is the shared XDG_CACHE_HOME. It is apart from the real user's own.
func CacheHome() (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "omh-test"), err
}

// NoPodman is a CONTAINER_HOST at which nothing listens. Its name is what a test that needed a pod gets to read.
const NoPodman = "unix:///this-test-has-not-asked-for-pods"

// Environ returns the environment of a user with that home, who can't reach Podman.
func Environ(home string) ([]string, error) {
	cache, err := CacheHome()
	env := []string{
		"HOME=" + home,
		"OMH_HOME=" + filepath.Join(home, ".omh"),
		"XDG_CACHE_HOME=" + cache,
		"GIT_CONFIG_NOSYSTEM=1",
		"CONTAINER_HOST=" + NoPodman,
	}
	for name := range strings.FieldsSeq("PATH USER XDG_RUNTIME_DIR SSL_CERT_FILE npm_config_registry") {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	for name, value := range image.ProxyEnv() {
		env = append(env, name+"="+value)
	}
	return env, err
}

// ModelEnv points every provider at a scripted model, with dummy keys.
func ModelEnv(server *scripted.Server) []string {
	return []string{
		"ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=" + DummyKey,
		"OPENAI_BASE_URL=" + server.URL + "/v1", "OPENAI_API_KEY=" + DummyKey,
		"GOOGLE_GEMINI_BASE_URL=" + server.URL, "GEMINI_API_KEY=" + DummyKey,
	}
}

// CleanUp removes an OMH_HOME, with the pods and the caches of the repositories that were used with it.
func CleanUp(omhHome string) error {
	repos, _ := os.ReadDir(filepath.Join(omhHome, "state", "repos"))
	if len(repos) == 0 {
		return nil
	}
	ctx := context.Background()
	client, err := podman.Connect(ctx)
	if err != nil {
		return err
	}
	err = errors.Join(removePods(ctx, client, omhHome), RemoveFarPods(omhHome))
	cache, _ := CacheHome()
	for _, repo := range repos {
		// An indexer may still be writing.
		_ = agentdir.Dir(filepath.Join(cache, "omh", "repos", repo.Name())).RemoveAll()
	}
	_ = agentdir.Dir(omhHome).RemoveAll() // what is left is for the owner of the folder to report
	return err
}
