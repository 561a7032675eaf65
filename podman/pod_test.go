package podman_test

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/podman"
)

const label = "omh.test"

func unique() string { return "omh-test-" + strings.ToLower(rand.Text()[:8]) }

func shell(name, image, script string) pod.Container {
	return pod.Container{Name: name, Image: image, Command: []string{"bash", "-c", script}}
}

func newPod(t *testing.T, client *podman.Client, containers ...pod.Container) pod.Spec {
	name := unique()
	t.Cleanup(func() { _ = client.RemovePod(context.Background(), name) })
	return pod.Spec{Name: name, Labels: map[string]string{label: name}, Containers: containers}
}

func listed(t *testing.T, client *podman.Client, spec pod.Spec) []pod.Listing {
	t.Helper()
	pods, err := client.ListPods(t.Context(), label+"="+spec.Name)
	must(t, err)
	return pods
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAPodIsStartedListedAndRemoved(t *testing.T) {
	client, image := podtest.Client(t), podtest.Image(t).ID
	spec := newPod(t, client, shell("one", image, "echo hello; exec sleep 60"), shell("two", image, "exec sleep 60"))
	must(t, client.StartPod(t.Context(), spec))

	if err := client.StartPod(t.Context(), spec); !errors.Is(err, pod.ErrConflict) {
		t.Errorf("a second pod of the name: %v", err)
	}
	pods := listed(t, client, spec)
	if len(pods) != 1 || !pods[0].Running() || len(pods[0].Containers) != 2 ||
		len(pods[0].Containers[0].Name) != len("one") {
		t.Errorf("listed %+v", pods)
	}
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		if log, err := client.Logs(t.Context(), spec.Name, "one"); log == "hello\n" {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("the log is %q, %v", log, err)
		}
	}

	must(t, client.RemovePod(t.Context(), spec.Name))
	must(t, client.RemovePod(t.Context(), spec.Name))
	if pods := listed(t, client, spec); len(pods) != 0 {
		t.Errorf("left %+v", pods)
	}
}

func TestAFailedStartLeavesNothing(t *testing.T) {
	client, image := podtest.Client(t), podtest.Image(t).ID
	spec := newPod(t, client, shell("good", image, "exec sleep 60"), pod.Container{
		Name:    "bad",
		Image:   image,
		Command: []string{"/absent"},
	})
	if err := client.StartPod(t.Context(), spec); err == nil || !strings.Contains(err.Error(), "/absent") {
		t.Errorf("got %v", err)
	}
	if pods := listed(t, client, spec); len(pods) != 0 {
		t.Errorf("left %+v", pods)
	}
}

func TestAnInterruptedStartLeavesNothing(t *testing.T) {
	client, image := podtest.Client(t), podtest.Image(t).ID
	spec := newPod(t, client, shell("one", image, "exec sleep 60"))
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	if err := client.StartPod(ctx, spec); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	if pods := listed(t, client, spec); len(pods) != 0 {
		t.Errorf("left %+v", pods)
	}
}

func TestAContainerIsConfined(t *testing.T) {
	writable, readOnly := t.TempDir(), t.TempDir()
	container := shell("", podtest.Image(t).ID, `
		id -u; echo "$GREETING from $PWD"; ls /sys/class/net
		grep -E '^(CapBnd|NoNewPrivs)' /proc/self/status
		touch made /scratch/made /read-only/made; printf unended; exit 7`)
	container.Env, container.WorkDir, container.Tmpfs = map[string]string{
		"GREETING": "hello",
	}, "/writable", []string{"/scratch"}
	container.Mounts = []pod.Mount{{Source: writable, Target: "/writable"}, {
		Source:   readOnly,
		Target:   "/read-only",
		ReadOnly: true,
	}}
	result, err := podtest.Client(t).RunOnce(t.Context(), container)
	must(t, err)

	want := strconv.Itoa(os.Getuid()) + "\nhello from /writable\nlo\nCapBnd:\t0000000000000000\nNoNewPrivs:\t1\nunended"
	if got := strings.TrimSpace(string(result.Stdout)); got != want || result.Exit != 7 {
		t.Errorf("exit %d with %q, want 7 with %q", result.Exit, got, want)
	}
	if got := string(result.Stderr); got != "touch: cannot touch '/read-only/made': Read-only file system\n" {
		t.Errorf("standard error is %q", got)
	}
	must(t, os.Remove(filepath.Join(writable, "made")))
}

func TestOnlyTheHostsNetworkReachesItsLoopback(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	container := shell("", podtest.Image(t).ID, ": </dev/tcp/"+strings.Replace(listener.Addr().String(), ":", "/", 1))
	for _, container.HostNetwork = range []bool{true, false} {
		result, err := podtest.Client(t).RunOnce(t.Context(), container)
		must(t, err)
		if (result.Exit == 0) != container.HostNetwork {
			t.Errorf("with HostNetwork %v: exit %d, %s", container.HostNetwork, result.Exit, result.Stderr)
		}
	}
}

func TestInfoDescribesPodman(t *testing.T) {
	info, err := podtest.Client(t).Info(t.Context())
	must(t, err)
	if info.Version == "" || info.Runtime == "" || info.StorageDriver == "" {
		t.Errorf("got %+v", info)
	}
}

func TestAnImageIsBuiltListedAndRemoved(t *testing.T) {
	client, name := podtest.Client(t), unique()
	var progress []string
	build := pod.Build{
		Tag:           "localhost/" + name,
		Containerfile: "FROM scratch\nCOPY note /\n",
		Files:         map[string][]byte{"note": []byte(name)},
		Labels:        map[string]string{label: name},
		Progress:      func(line string) { progress = append(progress, line) },
	}
	id, err := client.Build(t.Context(), build)
	must(t, err)
	if !strings.Contains(strings.Join(progress, "\n"), "COPY note /") {
		t.Errorf("progress was %q", progress)
	}
	if images, err := client.ListImages(t.Context(), label+"="+name); len(images) != 1 || images[0].ID != id {
		t.Errorf("listed %+v, %v; want %s", images, err, id)
	}
	must(t, client.RemoveImage(t.Context(), id))
	if exists, err := client.ImageExists(t.Context(), build.Tag); exists || err != nil {
		t.Errorf("after removal: %v, %v", exists, err)
	}
	if _, err := client.ImageID(t.Context(), build.Tag); !errors.Is(err, pod.ErrNotFound) {
		t.Errorf("the id of an absent image: %v", err)
	}
}
