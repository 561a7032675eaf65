package gateway

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// A rig is a running gateway in a made-up world, where only the test's own servers can be dialled.
type rig struct {
	t      testing.TB
	dir    string
	client *http.Client
	ended  chan error

	mu      sync.Mutex
	names   map[string][]string
	servers map[string]string
	asked   []string
}

func newRig(t testing.TB, tune ...func(*gateway)) *rig {
	t.Helper()
	r := &rig{
		t:       t,
		dir:     t.TempDir(),
		ended:   make(chan error, 1),
		names:   map[string][]string{},
		servers: map[string]string{},
	}
	log, err := traffic.OpenWriter(filepath.Join(r.dir, "log"), traffic.Limit)
	must(t, err)
	g := newGateway(outside{r.lookup, r.dial, []netip.Addr{netip.MustParseAddr("203.0.113.99")}}, log)
	for _, change := range tune {
		change(g)
	}
	ctx, stop := context.WithCancel(context.Background())
	go func() { r.ended <- g.run(ctx, r.dir, r.dir, time.Hour); close(r.ended) }()
	r.client = &http.Client{Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return r.socket(policy.Socket), nil },
	}}
	t.Cleanup(func() { r.client.CloseIdleConnections(); stop(); must(t, <-r.ended) })
	return r
}

func (r *rig) lookup(_ context.Context, _, host string) ([]netip.Addr, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked = append(r.asked, "lookup "+host)
	if r.names[host] == nil {
		return nil, errors.New("no such host")
	}
	var found []netip.Addr
	for _, address := range r.names[host] {
		found = append(found, netip.MustParseAddr(address))
	}
	return found, nil
}

func (r *rig) dial(_ context.Context, network, address string) (net.Conn, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked = append(r.asked, "dial "+address)
	if r.servers[address] == "" {
		return nil, errors.New("connection refused")
	}
	return net.Dial(network, r.servers[address])
}

func (r *rig) name(host string, addresses ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.names[host] = addresses
}

// place makes a loopback server answer at a made-up address.
func (r *rig) place(address, serverURL string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.servers[address] = strings.TrimPrefix(serverURL, "http://")
}

func (r *rig) serve(address string, handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	r.t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	r.place(address, server.URL)
}

// questions lists the lookups and dials so far.
func (r *rig) questions() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.asked)
}

func (r *rig) push(pushed policy.Policy) {
	r.t.Helper()
	control := client.Gateway{Dial: unixsock.Dialer(filepath.Join(r.dir, policy.ControlSocket))}
	must(r.t, control.Push(context.Background(), pushed))
}

func (r *rig) socket(name string) net.Conn {
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(time.Millisecond) {
		conn, err := unixsock.Dial(context.Background(), filepath.Join(r.dir, name))
		if err == nil {
			_ = conn.SetDeadline(time.Now().Add(30 * time.Second))
			return conn
		}
		if time.Now().After(deadline) {
			panic(err)
		}
	}
}

func (r *rig) log() traffic.Log {
	r.t.Helper()
	log, err := traffic.ReadLog(filepath.Join(r.dir, "log"), time.Time{})
	must(r.t, err)
	return log
}

type answer struct {
	code         int
	status, body string
}

func readAnswer(t testing.TB, reader *bufio.Reader) answer {
	t.Helper()
	reply, err := http.ReadResponse(reader, nil)
	must(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	must(t, err)
	return answer{reply.StatusCode, reply.Status, string(body)}
}

// ask sends a request line exactly as written, which no HTTP client would.
func (r *rig) ask(line, body string, headers ...string) answer {
	r.t.Helper()
	conn := r.socket(policy.Socket)
	defer conn.Close()
	headers = append(headers, "Host: "+policy.Address, fmt.Sprint("Content-Length: ", len(body)))
	fmt.Fprintf(conn, "%s HTTP/1.1\r\n%s\r\n\r\n%s", line, strings.Join(headers, "\r\n"), body)
	return readAnswer(r.t, bufio.NewReader(conn))
}

// connect sends CONNECT and then early, and returns the status line.
func (r *rig) connect(hostport, early string) (string, net.Conn, *bufio.Reader) {
	r.t.Helper()
	conn := r.socket(policy.Socket)
	r.t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n%s", hostport, early)
	reader := bufio.NewReader(conn)
	status, err := reader.ReadString('\n')
	for line := status; err == nil && line != "\r\n"; {
		line, err = reader.ReadString('\n')
	}
	must(r.t, err)
	return status, conn, reader
}

const getRoot = "GET / HTTP/1.1\r\nHost: any\r\n\r\n"

func hello(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}
