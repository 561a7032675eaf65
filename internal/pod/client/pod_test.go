package client_test

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

func serve(t *testing.T, socket string, handle func(net.Conn)) {
	listener, err := unixsock.Listen(socket)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			handle(conn)
			conn.Close()
		}
	}()
}

func TestAPodEndsWhenIdleAndNotDuringACommandOrATurn(t *testing.T) {
	const timeout = 500 * time.Millisecond
	p := startPod(t, wire.Config{IdleTimeout: timeout})
	output(t, p.Supervisor, sh("sleep 0.8; touch busy"), nil)
	time.Sleep(2 * timeout)
	if p.ended() {
		t.Fatal("the pod ended during a turn")
	}
	must(t, os.Remove(filepath.Join(p.dir, "busy")))
	eventually(t, "the pod to end", func() bool {
		_, _ = p.Status(t.Context()) // looking doesn't count
		return p.ended()
	})
}

func TestTheLifelineWaitsForTheGatewayAndClosesWithThePod(t *testing.T) {
	lifeline := filepath.Join(t.TempDir(), "lifeline.sock")
	p := startPod(t, wire.Config{Lifeline: lifeline})
	held, closed := make(chan struct{}), make(chan struct{})
	serve(t, lifeline, func(conn net.Conn) {
		close(held)
		_, _ = io.Copy(io.Discard, conn)
		close(closed)
	})
	<-held
	if p.status().GatewayLost {
		t.Error("the gateway is reported lost")
	}
	must(t, p.Shutdown(t.Context()))
	<-closed
	eventually(t, "the pod to end", p.ended)
}

func TestALostGatewayIsReported(t *testing.T) {
	lifeline := filepath.Join(t.TempDir(), "lifeline.sock")
	serve(t, lifeline, func(net.Conn) {})
	p := startPod(t, wire.Config{Lifeline: lifeline})
	eventually(t, "the report", func() bool { return p.status().GatewayLost })
}

func TestAnOversizedAnswerIsRefused(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "mock.sock")
	remote := client.Supervisor{Dial: unixsock.Dialer(socket)}
	serve(t, socket, func(conn net.Conn) {
		_, _, _ = (&wire.Conn{Conn: conn}).Receive()
		_, _ = conn.Write([]byte{byte(wire.Ready), 0xff, 0xff, 0xff, 0xff})
	})
	_, err := remote.Status(t.Context())
	if !errors.Is(err, client.ErrUnreachable) || !strings.Contains(err.Error(), "past the limit") {
		t.Errorf("got %v", err)
	}
}

func TestASilentPodIsGivenUpOn(t *testing.T) {
	t.Parallel()
	socket := filepath.Join(t.TempDir(), "mock.sock")
	remote := client.Supervisor{Dial: unixsock.Dialer(socket)}
	serve(t, socket, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	if _, err := remote.Status(t.Context()); !errors.Is(err, client.ErrUnreachable) {
		t.Errorf("got %v", err)
	}
}

func TestTheSupervisorAsAContainersFirstProcess(t *testing.T) {
	t.Parallel()
	engine, dir := podtest.Client(t), t.TempDir()
	serve(t, filepath.Join(dir, "gateway.sock"), func(conn net.Conn) {
		if request, err := http.ReadRequest(bufio.NewReader(conn)); err == nil {
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n"+request.Method+" "+request.Host)
		}
	})
	config := wire.Config{Socket: "/run/omh/supervisor.sock", Bridges: []wire.Bridge{
		{Listen: "127.0.0.1:7411", Socket: "/run/omh/gateway.sock"},
		{Listen: "127.0.0.1:5432", Socket: "/run/omh/gateway.sock", Connect: "database.test:5432"},
	}}
	name := "omh-test-" + strings.ToLower(rand.Text()[:8])
	t.Cleanup(func() { _ = engine.RemovePod(context.Background(), name) })
	must(t, engine.StartPod(t.Context(), pod.Spec{Name: name, Containers: []pod.Container{{
		Name: "agent", Image: podtest.Image(t).ID, Command: []string{"/opt/test", "supervisor", config.Arg()},
		Mounts: []pod.Mount{{Source: self(t), Target: "/opt/test", ReadOnly: true}, {Source: dir, Target: "/run/omh"}},
	}}}))
	remote := client.Supervisor{Dial: unixsock.Dialer(filepath.Join(dir, "supervisor.sock"))}
	must(t, remote.WaitReady(t.Context()))

	if got := output(t, remote, sh("curl -sS http://localhost:7411/"), nil); got != "GET localhost:7411" {
		t.Errorf("through the bridge: %q", got)
	}
	forwarded, err := remote.DialPort(t.Context(), 5432)
	must(t, err)
	defer forwarded.Close()
	if got, _ := io.ReadAll(forwarded); string(got) != "CONNECT database.test:5432" {
		t.Errorf("through the forwarded port: %q", got)
	}
	_, err = remote.DialPort(t.Context(), 3000)
	if err == nil || !strings.Contains(err.Error(), "nothing in the pod listens") {
		t.Errorf("a closed port: %v", err)
	}
	output(t, remote, sh("sleep 0.01 & exit"), nil)
	eventually(t, "the orphan to be reaped", func() bool {
		return !strings.Contains(output(t, remote, sh("ps -e"), nil), "sleep")
	})

	must(t, remote.Shutdown(t.Context()))
	eventually(t, "the supervisor to go", func() bool {
		_, err := remote.Status(t.Context())
		return errors.Is(err, client.ErrUnreachable)
	})
}
