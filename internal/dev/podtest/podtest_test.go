package podtest_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/podtest"
)

func TestEnvHoldsNeitherTheUsersHomeNorKeys(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "dummy")
	env := podtest.Env(t)
	if slices.Contains(env, "HOME="+os.Getenv("HOME")) || strings.Contains(strings.Join(env, "\n"), "dummy") {
		t.Errorf("got %q", env)
	}
}
