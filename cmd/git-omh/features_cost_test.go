package main

import (
	"encoding/json"
	"os/exec"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/base"
	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/memory"
)

func TestServersCostWhatTheManifestSays(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"codegraph", "memory"} {
		entry, _ := base.FindEntry(name)
		cmd := exec.Command(podtest.Binary(t), entry.Server[1:]...)
		cmd.Env = slices.Concat(
			graph.Places{Project: t.TempDir(), Overlay: t.TempDir(), ASTGrep: "unused"}.Env(),
			memory.Options{Dir: t.TempDir(), Project: t.TempDir()}.Environ())
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).
			Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
		if err != nil {
			t.Fatal(err)
		}
		listed, err := session.ListTools(t.Context(), nil)
		session.Close()
		if err != nil {
			t.Fatal(err)
		}
		if definitions, _ := json.Marshal(listed.Tools); len(definitions) != entry.Measured.Bytes {
			t.Errorf("the tools of %s take %d bytes, and the manifest says %d",
				name, len(definitions), entry.Measured.Bytes)
		}
	}
}
