package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/guest/attention"
	"github.com/git-omh/git-omh/internal/pod/guest/supervisor"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

const (
	patience     = 20 * time.Second
	exitDetached = 200
	exitFailed   = 201
)

// TestMain lets the test binary play the supervisor, and omh on a terminal.
func TestMain(m *testing.M) {
	role := append(os.Args, "")[1]
	switch role {
	case "supervisor":
		os.Exit(supervisor.Main(os.Args[2:]))
	case "attention":
		os.Exit(attention.Main(os.Args[2:]))
	case "agent", "shell", "headless", "attach":
		os.Exit(playHost(role, os.Args[2], os.Args[3]))
	}
	os.Exit(m.Run())
}

func playHost(role, socket, script string) (status int) {
	pod := client.Supervisor{Dial: unixsock.Dialer(socket)}
	streams := client.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	command := sh(script)
	command.Agent, command.Terminal, command.Label = role != "shell", role != "headless", "sample"
	var err error
	if role == "attach" {
		status, err = pod.Attach(context.Background(), streams)
	} else {
		status, err = pod.Run(context.Background(), command, streams)
	}
	if err == nil {
		return status
	}
	fmt.Println(err)
	if errors.Is(err, client.ErrDetached) {
		return exitDetached
	}
	return exitFailed
}

// A testPod is a supervisor in a process of its own, without a container around it.
type testPod struct {
	client.Supervisor
	socket string
	t      *testing.T
	dir    string
	cmd    *exec.Cmd
	exited chan struct{}
}

func startPod(t *testing.T, config wire.Config) *testPod {
	t.Helper()
	p := &testPod{t: t, dir: t.TempDir(), exited: make(chan struct{})}
	p.socket = filepath.Join(p.dir, "supervisor.sock")
	p.Dial = unixsock.Dialer(p.socket)
	config.Socket, config.BusyFile = p.socket, filepath.Join(p.dir, "busy")
	p.cmd = exec.Command(self(t), "supervisor", config.Arg())
	p.cmd.Dir, p.cmd.Env = p.dir, []string{"PATH=/usr/bin:/bin", "HOME=" + p.dir}
	must(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = p.cmd.Process.Signal(os.Interrupt)
		<-p.exited
	})
	must(t, p.WaitReady(t.Context()))
	return p
}

func (p *testPod) status() client.Status {
	p.t.Helper()
	status, err := p.Status(p.t.Context())
	must(p.t, err)
	return status
}

func (p *testPod) awaitFile(name string) {
	p.t.Helper()
	eventually(p.t, "the file "+name, func() bool {
		_, err := os.Stat(filepath.Join(p.dir, name))
		return err == nil
	})
}

func (p *testPod) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func output(t *testing.T, pod client.Supervisor, command client.Command, in io.Reader) string {
	t.Helper()
	var out, complaints bytes.Buffer
	status, err := pod.Run(t.Context(), command, client.Streams{In: in, Out: &out, Err: &complaints})
	if status != 0 || err != nil {
		t.Fatalf("%s: exit %d, %v: %s", strings.Join(command.Argv, " "), status, err, &complaints)
	}
	return out.String()
}

func sh(script string) client.Command { return client.Command{Argv: []string{"sh", "-c", script}} }

func self(t *testing.T) string {
	path, err := os.Executable()
	must(t, err)
	return path
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
