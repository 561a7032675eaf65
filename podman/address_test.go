package podman_test

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/podman"
)

// No machine can be made here, so a script prints what `podman machine` is documented to.
func TestTheRunningMachineIsFound(t *testing.T) {
	dir, err := os.MkdirTemp("", "omh") // short enough for a socket
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	listener, err := net.Listen("unix", filepath.Join(dir, "api.sock"))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { //nolint:errcheck // it is closed
		w.Header().Set("Libpod-API-Version", "5.2.0")
		_, _ = w.Write([]byte(`{"host": {"arch": "arm64"}}`))
	}))
	script := `#!/bin/sh
case "$*" in
"machine list --format=json") echo "$MACHINES" ;;
"machine inspect work") echo '[{"ConnectionInfo": {"PodmanSocket": {"Path": "` + dir + `/api.sock"}}}]' ;;
*) exit 125 ;;
esac`
	if err := os.WriteFile(filepath.Join(dir, "podman"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)

	for machines, want := range map[string]string{
		`[]`:                                    "podman machine init --now",
		`[{"Name": "work*", "Running": false}]`: "podman machine start work",
		`[{"Name": "idle", "Running": false}, {"Name": "work", "Running": true}]`: "arm64",
	} {
		t.Setenv("MACHINES", machines)
		info, err := podman.NewRemote(podman.Machine, "owner", t.TempDir()).Info(t.Context())
		if got := strings.TrimSpace(info.Arch + notice.HintOf(err)); got != want {
			t.Errorf("with %s: got %q (%v), want %q", machines, got, err, want)
		}
	}
}
