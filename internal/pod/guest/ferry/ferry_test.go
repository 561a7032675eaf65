package ferry

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shout serves a socket that answers, once its input has ended, with that input in capitals.
func shout(t *testing.T, path string) {
	listener, err := unixsock.Listen(path)
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	go unixsock.Serve(listener, func(conn net.Conn) {
		defer conn.Close()
		text, _ := io.ReadAll(conn)
		_, _ = io.WriteString(conn, strings.ToUpper(string(text)))
	})
}

// export serves a folder on loopback. Calling end drops every connection, as the end of a container does.
func export(t *testing.T, folder, token string) (far string, end func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, end := context.WithCancel(t.Context())
	context.AfterFunc(ctx, func() { listener.Close() })
	exporter := newExporter()
	exporter.open([]wire.Export{{Folder: folder, Token: token}})
	go unixsock.Serve(listener, func(conn net.Conn) {
		context.AfterFunc(ctx, func() { conn.Close() })
		exporter.serve(conn)
	})
	return listener.Addr().String(), end
}

func exchange(conn net.Conn, text string) string {
	defer conn.Close()
	_, _ = io.WriteString(conn, text)
	_ = conn.(interface{ CloseWrite() error }).CloseWrite()
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

func TestASocketCrossesOnceItIsThereAndUntilItsContainerEnds(t *testing.T) {
	there, here := t.TempDir(), filepath.Join(t.TempDir(), "server")
	far, end := export(t, there, "token")
	ended := make(chan error)
	go func() { ended <- importFolder(wire.Import{Folder: here, Token: "token"}, far) }()
	shout(t, filepath.Join(there, "late.sock"))

	conn, err := awaitSocket(t.Context(), filepath.Join(here, "late.sock"))
	must(t, err)
	if got := exchange(conn, "across"); got != "ACROSS" {
		t.Errorf("got %q", got)
	}
	end()
	must(t, <-ended)
	if _, err := unixsock.Dial(t.Context(), filepath.Join(here, "late.sock")); !errors.Is(err, syscall.ECONNREFUSED) {
		t.Errorf("with the far end gone, dialling gave %v", err)
	}
}

func TestOnlyTheTokensFolderIsServed(t *testing.T) {
	root := t.TempDir()
	shared := filepath.Join(root, "shared")
	must(t, os.Mkdir(shared, 0o700))
	shout(t, filepath.Join(shared, "open.sock"))
	shout(t, filepath.Join(root, "control.sock"))
	must(t, os.Symlink("../control.sock", filepath.Join(shared, "link.sock")))
	far, _ := export(t, shared, "token")
	for request, want := range map[string]string{
		"token open.sock": "HI", "wrong open.sock": "", " open.sock": "", "wrong": "", "": "",
		"token ../control.sock": "", "token " + root + "/control.sock": "", "token link.sock": "",
	} {
		conn, err := call(far, request)
		must(t, err)
		if got := exchange(conn, "hi"); got != want {
			t.Errorf("%q got %q, want %q", request, got, want)
		}
	}
}

// A network says what dialling each port does: a missing one answers.
type network struct {
	mu     sync.Mutex
	faults map[int]error
}

var errDropped = errors.New("dropped")

func (n *network) set(faults map[int]error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.faults = faults
}

func (n *network) dial(ctx context.Context, _, target string) (net.Conn, error) {
	var fault error
	n.mu.Lock()
	for port, err := range n.faults {
		if target == address("peer", port) {
			fault = err
		}
	}
	n.mu.Unlock()
	if errors.Is(fault, errDropped) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	if fault != nil {
		return nil, fault
	}
	near, far := net.Pipe()
	go newExporter().serve(far)
	return near, nil
}

func TestTheCanaryTellsBlockedFromNothingListening(t *testing.T) {
	const open, egress, ingress = wire.FerryPort, wire.EgressCanaryPort, wire.IngressCanaryPort
	refused := syscall.ECONNREFUSED
	for name, c := range map[string]struct {
		faults map[int]error
		want   wire.Verdict
	}{
		"a firewall that refuses": {map[int]error{egress: refused, ingress: refused}, wire.Enforced},
		"a firewall that drops":   {map[int]error{egress: errDropped, ingress: errDropped}, wire.Enforced},
		"no firewall":             {nil, wire.EgressOpen},
		"only ingress enforced":   {map[int]error{ingress: errDropped}, wire.EgressOpen},
		"only egress enforced":    {map[int]error{egress: refused}, wire.IngressOpen},
		"nothing listens":         {map[int]error{open: refused, egress: refused, ingress: refused}, wire.NoContact},
		"a fault of our own":      {map[int]error{egress: syscall.EMFILE, ingress: refused}, wire.NoContact},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			world := &network{faults: c.faults}
			if got := (canary{dial: world.dial}).prove(t.Context(), []string{"peer"}); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestTheCanaryWaitsForAPolicyThatIsLate(t *testing.T) {
	world := &network{}
	time.AfterFunc(100*time.Millisecond, func() {
		world.set(map[int]error{wire.EgressCanaryPort: syscall.EPERM, wire.IngressCanaryPort: syscall.ECONNREFUSED})
	})
	if got := (canary{world.dial, time.Minute}).prove(t.Context(), []string{"peer"}); got != wire.Enforced {
		t.Errorf("got %s", got)
	}
}

func FuzzANameFromTheFarEndStaysInItsFolder(f *testing.F) {
	for _, seed := range []string{"mcp.sock\n", "../x\n", "..\n", "\n", "/etc/x\nrest"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, sent string) {
		name, err := readLine(strings.NewReader(sent))
		if err == nil && isSocketName(name) && filepath.Dir(filepath.Join("/a/b", name)) != "/a/b" {
			t.Errorf("%q leaves the folder", name)
		}
	})
}
