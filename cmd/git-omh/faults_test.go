package main

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/pod"
)

func TestFaults(t *testing.T) { runScripts(t, "faults", podCommands()) }

// dyingPodman passes that many requests on to the user's service, and hangs up on all the rest.
func dyingPodman(t *testing.T, requests int32) (uri string) {
	t.Helper()
	service := podtest.Client(t).Socket()
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "podman" },
		Transport: &http.Transport{
			DisableKeepAlives: true,
			DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
				return new(net.Dialer).DialContext(ctx, "unix", service)
			},
		},
	}
	var seen atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && seen.Add(1) > requests || seen.Load() > requests {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	dir, err := os.MkdirTemp("", "podman")
	check(t, err)
	check(t, server.Listener.Close())
	server.Listener, err = net.Listen("unix", filepath.Join(dir, "sock"))
	check(t, err)
	server.Start()
	t.Cleanup(func() { server.Close(); _ = os.RemoveAll(dir) })
	return "unix://" + server.Listener.Addr().String()
}

func podsOf(t *testing.T, u *podtest.User) []pod.Listing {
	t.Helper()
	pods, err := podtest.Client(t).ListPods(t.Context(), "omh.home="+filepath.Join(u.Home, ".omh"))
	check(t, err)
	return pods
}

func TestPodmanDyingInALaunchLeavesNoSession(t *testing.T) {
	u := userWithRepo(t, nil)
	u.Run("claude", "-s", "first", "--", "--version") // makes the images
	u.Run("s", "rm")
	// A pod is one request, and each of its two containers two more.
	for requests := range int32(5) {
		launch := u.Omh("claude", "--", "--version")
		launch.Env = append(launch.Env, "CONTAINER_HOST="+dyingPodman(t, requests))
		output, err := launch.CombinedOutput()
		if err == nil || !strings.Contains(string(output), "Podman") ||
			!strings.HasPrefix(lastLine(string(output)), "omh: hint: ") {
			t.Errorf("after %d requests: %v\n%s", requests, err, output)
		}
		if left := u.Git("for-each-ref", "refs/heads/omh"); left != "" || u.Run("s", "ls") != "no sessions" {
			t.Fatalf("after %d requests a session is left: %s", requests, left)
		}
	}
	u.Run("claude", "--", "--version")
	u.Run("s", "rm")
	if pods := podsOf(t, u); len(pods) != 0 {
		t.Errorf("left behind: %+v", pods)
	}
}

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndex(text, "\n")+1:]
}

func TestAKilledPodLosesNoWork(t *testing.T) {
	u := userWithRepo(t, nil)
	u.Run("claude", "--", "--version")
	var stderr strings.Builder
	agent := u.Omh("s", "exec", "--", "sh", "-c",
		"echo x > a.txt; git add .; git commit -qm Work; echo ready; sleep 600")
	agent.Stderr = &stderr
	out, err := agent.StdoutPipe()
	check(t, err)
	check(t, agent.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	check(t, err)
	check(t, podtest.Client(t).RemovePod(t.Context(), podsOf(t, u)[0].Name))
	if agent.Wait() == nil || !strings.Contains(stderr.String(), "its files are safe") {
		t.Errorf("omh said: %s", &stderr)
	}
	log := u.Git("log", "-1", "--format=%s", "omh/s01")
	if log != "Work" || u.Run("s", "exec", "--", "cat", "a.txt") != "x" {
		t.Errorf("the branch is at %q", log)
	}
}

func TestAFailingProviderLosesNoWork(t *testing.T) {
	for name, fault := range map[string]scripted.Step{"stall": {Stall: true}, "drop": {Drop: true}} {
		t.Run(name, func(t *testing.T) {
			u := userWithRepo(t, nil)
			failing := make(chan struct{}, 100)
			model, err := scripted.Start(func(r scripted.Request) scripted.Step {
				if r.Turn > 0 {
					failing <- struct{}{}
				}
				return scripted.Script{scripted.Run("echo x > a.txt"), fault}.Reply(r)
			})
			check(t, err)
			defer model.Close()
			u.Env = append(u.Env, tryout.ModelEnv(model)...)
			var output strings.Builder
			agent := u.Omh("claude", "--", "-p", "go")
			agent.Stdout, agent.Stderr = &output, &output
			check(t, agent.Start())
			<-failing
			u.Run("s", "down")
			_ = agent.Wait() // the harness chooses its status
			if !strings.Contains(u.Run("s", "diff"), "+x") || len(podsOf(t, u)) != 0 {
				t.Errorf("the work or the pod is amiss; omh said: %s", &output)
			}
		})
	}
}
