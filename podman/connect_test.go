package podman_test

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/podman"
)

// withoutService gives the test a runtime folder where no Podman answers, and a PATH of one folder.
func withoutService(t *testing.T) (dir string) {
	dir, err := os.MkdirTemp("", "omh") // short enough for a socket
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	t.Setenv("XDG_RUNTIME_DIR", dir)
	t.Setenv("PATH", dir)
	t.Setenv("CONTAINER_HOST", "")
	return dir
}

// mockService stands in for a Podman of some version, in a state that a real one is hard to put in.
func mockService(t *testing.T, version string, handle http.HandlerFunc) {
	socket := filepath.Join(withoutService(t), "mock.sock")
	listener, err := net.Listen("unix", socket)
	must(t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Libpod-API-Version", version)
		if !strings.HasSuffix(r.URL.Path, "/_ping") {
			handle(w, r)
		}
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	t.Setenv("CONTAINER_HOST", "unix://"+socket)
}

func wantExplained(t *testing.T, err error, cause, hint string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(notice.HintOf(err), hint) {
		t.Errorf("got %v (hint: %s), want %q (hint: %s)", err, notice.HintOf(err), cause, hint)
	}
}

func TestAMissingPodmanIsExplained(t *testing.T) {
	withoutService(t)
	_, err := podman.Connect(t.Context())
	wantExplained(t, err, "not installed", "apt install podman")
}

func TestAServiceThatCannotStartIsExplained(t *testing.T) {
	for _, fault := range []struct{ says, cause, hint string }{
		{"cannot find UID/GID for user me: no subuid ranges found", "no subordinate ids", "usermod --add-subuids"},
		{"invalid internal status, try resetting the pause process", "processes were killed", "podman system migrate"},
	} {
		script := "#!/bin/sh\necho 'Error: " + fault.says + "' >&2\nexit 125\n"
		must(t, os.WriteFile(filepath.Join(withoutService(t), "podman"), []byte(script), 0o755))
		_, err := podman.Connect(t.Context())
		wantExplained(t, err, fault.cause, fault.hint)
	}
}

func TestTheServiceIsStartedWithoutAnAddressToConnectTo(t *testing.T) {
	script := "#!/bin/sh\necho \"address ${CONTAINER_HOST-unset}\" >&2\nexit 125\n"
	must(t, os.WriteFile(filepath.Join(withoutService(t), "podman"), []byte(script), 0o755))
	_, err := podman.Connect(t.Context())
	wantExplained(t, err, "address unset", "podman info")
}

func TestACancelledCallLeavesTheServiceItsSocket(t *testing.T) {
	dir := withoutService(t)
	must(t, os.WriteFile(filepath.Join(dir, "podman"), []byte("#!/bin/sh\n"), 0o755))
	must(t, os.Mkdir(filepath.Join(dir, "omh"), 0o700))
	listener, err := net.Listen("unix", filepath.Join(dir, "omh", "podman.sock"))
	must(t, err)
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := podman.Connect(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	_, err = os.Stat(listener.Addr().String())
	must(t, err)
}

func TestAnOldPodmanIsRefused(t *testing.T) {
	for _, version := range []string{"3.4.4", "4.2.1"} {
		mockService(t, version, nil)
		_, err := podman.Connect(t.Context())
		wantExplained(t, err, "too old", "upgrade")
	}
}

func TestCrunOnHybridCgroupsIsExplained(t *testing.T) {
	mockService(t, "4.3.1", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/start") {
			w.WriteHeader(http.StatusInternalServerError)
			_ = json.NewEncoder(w).Encode(map[string]string{
				"message": "crun: cgroups in hybrid mode not supported, drop all controllers from cgroupv2",
			})
		}
	})
	client, err := podman.Connect(t.Context())
	must(t, err)
	err = client.StartPod(t.Context(), pod.Spec{Name: "p", Containers: []pod.Container{{Name: "c"}}})
	wantExplained(t, err, "hybrid cgroups", `runtime = "runc"`)
}

func TestACallThatPodmanDiesInIsNotRepeated(t *testing.T) {
	var creations, removals atomic.Int32
	mockService(t, "5.8.2", func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			removals.Add(1)
			return
		}
		creations.Add(1)
		panic(http.ErrAbortHandler)
	})
	client, err := podman.Connect(t.Context())
	must(t, err)
	wantExplained(t, client.StartPod(t.Context(), pod.Spec{Name: "p"}), "stopped answering", "again")
	if creations.Load() != 1 || removals.Load() != 1 {
		t.Errorf("%d creations and %d removals, want one of each", creations.Load(), removals.Load())
	}
}

func TestAPodIsRemovedThoughAContainerEndsMeanwhile(t *testing.T) {
	var refusals atomic.Int32
	mockService(t, "4.3.1", func(w http.ResponseWriter, _ *http.Request) {
		if refusals.Add(-1) >= 0 {
			w.WriteHeader(http.StatusInternalServerError)
			_ = json.NewEncoder(w).Encode(map[string]string{
				"message": "sending SIGKILL to container c: container state improper: stopped",
			})
		}
	})
	client, err := podman.Connect(t.Context())
	must(t, err)
	refusals.Store(1)
	must(t, client.RemovePod(t.Context(), "p"))

	refusals.Store(100)
	wantExplained(t, client.RemovePod(t.Context(), "p"), "state improper", "podman info")
}
