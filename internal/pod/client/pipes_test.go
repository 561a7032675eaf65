package client_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

func TestACommandGetsItsStreamsEnvironmentAndFolder(t *testing.T) {
	p := startPod(t, wire.Config{})
	command := sh(`cat; echo "$HOME $PWD" >&2; exit 3`)
	command.Env, command.Dir = []string{"HOME=/elsewhere"}, "/usr"
	var out, complaints bytes.Buffer
	status, err := p.Run(t.Context(), command, client.Streams{In: strings.NewReader("in"), Out: &out, Err: &complaints})
	if status != 3 || err != nil || out.String() != "in" || complaints.String() != "/elsewhere /usr\n" {
		t.Errorf("exit %d, %v, with %q and %q", status, err, &out, &complaints)
	}
	if status, err := p.Run(t.Context(), sh("kill -9 $$"), client.Streams{}); status != 137 || err != nil {
		t.Errorf("a killed command: exit %d, %v", status, err)
	}
	_, err = p.Run(t.Context(), client.Command{Argv: []string{"absent"}}, client.Streams{})
	if !errors.Is(err, client.ErrNoProgram) {
		t.Errorf("an absent program: %v", err)
	}
}

func TestALargeStreamComesBackWhole(t *testing.T) {
	data := make([]byte, 32<<20)
	_, _ = rand.Read(data)
	if got := output(t, startPod(t, wire.Config{}).Supervisor, sh("cat"), bytes.NewReader(data)); got != string(data) {
		t.Errorf("got %d bytes that differ from the %d sent", len(got), len(data))
	}
}

type slowWriter struct{ written int }

func (w *slowWriter) Write(chunk []byte) (int, error) {
	if w.written == 0 {
		time.Sleep(500 * time.Millisecond)
	}
	w.written += len(chunk)
	return len(chunk), nil
}

func TestASlowReaderLosesNothing(t *testing.T) {
	var out slowWriter
	_, err := startPod(t, wire.Config{}).Run(t.Context(), sh("head -c 350000 /dev/zero"), client.Streams{Out: &out})
	if err != nil || out.written != 350000 {
		t.Errorf("got %d bytes, %v", out.written, err)
	}
}

func TestABackgroundProcessDoesNotHoldACommandOpen(t *testing.T) {
	p := startPod(t, wire.Config{})
	const script = `(for i in $(seq 400); do [ -e release ] && exit; sleep 0.05; done; echo late) & echo early`
	if got := output(t, p.Supervisor, sh(script), nil); got != "early\n" {
		t.Errorf("got %q", got)
	}
	output(t, p.Supervisor, sh("touch release; sleep 0.1"), nil)
}

func TestACommandThatReadsNothingIsStoppedWhenTheHostGoes(t *testing.T) {
	p := startPod(t, wire.Config{})
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		_, err := p.Run(ctx, sh(`trap 'touch stopped; exit' TERM; sleep 60 & sleep 0.1; touch started; wait`),
			client.Streams{In: rand.Reader})
		result <- err
	}()
	p.awaitFile("started")
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	p.awaitFile("stopped")
}

func TestInputThatFailsIsNotTakenForItsEnd(t *testing.T) {
	_, err := startPod(t, wire.Config{}).Run(t.Context(), sh("cat"),
		client.Streams{In: iotest.ErrReader(io.ErrNoProgress)})
	if !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got %v", err)
	}
}

func TestInputAfterACommandIsLeftForTheCaller(t *testing.T) {
	in, typing, err := os.Pipe()
	must(t, err)
	defer in.Close()
	output(t, startPod(t, wire.Config{}).Supervisor, sh("sleep 0.05"), in)
	_, _ = typing.WriteString("yes")
	typing.Close()
	time.Sleep(50 * time.Millisecond)
	if got, _ := io.ReadAll(in); string(got) != "yes" {
		t.Errorf("the caller read %q", got)
	}
}

func TestThereIsOneAgentAndItsEndEndsTheTurn(t *testing.T) {
	p := startPod(t, wire.Config{})
	agent := sh("touch busy; exec sleep 60")
	agent.Agent, agent.Label = true, "sample\x1b"
	result := make(chan int)
	go func() {
		status, _ := p.Run(t.Context(), agent, client.Streams{})
		result <- status
	}()
	p.awaitFile("busy")
	got, want := p.status(), (client.Status{
		Running:  true,
		Label:    "sample[U+001B]",
		Attached: true,
		Busy:     true,
		Clients:  1,
		Tasks:    true,
	})
	want.Attention = wire.Attention{Need: wire.Working, Since: got.Attention.Since}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if _, err := p.Run(t.Context(), agent, client.Streams{}); !errors.Is(err, client.ErrAgentRunning) {
		t.Errorf("a second agent: %v", err)
	}
	must(t, p.StopAgent(t.Context()))
	if got, status := p.status(), <-result; got.Running || got.Busy || status != 143 {
		t.Errorf("after stopping: %+v, exit %d", got, status)
	}
}
