//go:build latest

package main

import (
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/podtest"
)

// These tests need the Podman and the git that make test-latest installs.

func TestLatestGit(t *testing.T) { runScripts(t, "latest", podCommands()) }

func TestLatestPodmanIsTheOneUnderTest(t *testing.T) {
	info, err := podtest.Client(t).Info(t.Context())
	check(t, err)
	if !strings.HasPrefix(info.Version, "5.") {
		t.Errorf("the service is Podman %s", info.Version)
	}
}
