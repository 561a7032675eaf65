package mcpbridge

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// TestMain lets the test binary stand in for omh, and for an MCP server.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 2 && os.Args[1] == "guest":
		os.Exit(Main(os.Args[3:]))
	case len(os.Args) == 2 && os.Args[1] == "mcp":
		server := mcp.NewServer(&mcp.Implementation{Name: "sample"}, nil)
		mcp.AddTool(server, &mcp.Tool{Name: "whoami"}, func(context.Context, *mcp.CallToolRequest,
			struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: os.Getenv("TOKEN")}}}, nil, nil
		})
		_ = server.Run(context.Background(), &mcp.StdioTransport{})
	default:
		m.Run()
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestClientsReachAServerThatAloneHasTheSecret(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	home := t.TempDir()
	socket := filepath.Join(home, "mcp.sock")
	serve := exec.Command(self, "guest", "mcpbridge", "serve", socket, self, "mcp")
	serve.Env = []string{"HOME=" + home, "TOKEN=dummy"}
	must(t, serve.Start())
	defer func() { must(t, serve.Process.Signal(syscall.SIGTERM)); must(t, serve.Wait()) }()

	for range 2 {
		bridge := exec.Command(self, "guest", "mcpbridge", "connect", socket)
		bridge.Env = []string{"HOME=" + home}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "harness"}, nil).Connect(t.Context(),
			&mcp.CommandTransport{Command: bridge}, nil)
		must(t, err)
		defer session.Close()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "whoami"})
		must(t, err)
		if got := result.Content[0].(*mcp.TextContent).Text; got != "dummy" {
			t.Errorf("the server has the token %q", got)
		}
	}
}

func start(t *testing.T, command ...string) (socket string) {
	socket = filepath.Join(t.TempDir(), "mcp.sock")
	ended := make(chan error)
	go func() { ended <- server{command, 300 * time.Millisecond}.serve(t.Context(), socket) }()
	t.Cleanup(func() { must(t, <-ended) })
	return socket
}

func TestServerThatIgnoresItsEndIsKilled(t *testing.T) {
	var out strings.Builder
	must(t,
		connect(start(t, "sh", "-c", `trap "" TERM; cat; echo bye; exec sleep 600`), strings.NewReader("hello\n"),
			&out))
	if out.String() != "hello\nbye\n" {
		t.Errorf("got %q", out.String())
	}
}

func TestMissingServerIsNamed(t *testing.T) {
	err := connect(start(t, "no-such-server"), strings.NewReader(""), io.Discard)
	if !strings.Contains(fmt.Sprint(err), `did not start: exec: "no-such-server"`) {
		t.Errorf("got %v", err)
	}
}

func TestGatewayIsOfferedAndOutlivedByNothing(t *testing.T) {
	socket := filepath.Join(t.TempDir(), "gateway.sock")
	listener, err := unixsock.Listen(socket)
	must(t, err)
	watched := make(chan struct{}, 8)
	gateway := &http.Server{Handler: http.NotFoundHandler(), ConnState: func(net.Conn, http.ConnState) {
		select {
		case watched <- struct{}{}:
		default:
		}
	}}
	go func() { _ = gateway.Serve(listener) }()
	ctx, err := alongside(t.Context(), socket, "")
	must(t, err)
	<-watched

	loopback, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer loopback.Close()
	go relay(ctx, loopback, socket)
	reply, err := http.Get("http://" + loopback.Addr().String())
	must(t, err)
	reply.Body.Close()
	if reply.StatusCode != http.StatusNotFound || ctx.Err() != nil {
		t.Errorf("%s, %v", reply.Status, ctx.Err())
	}
	must(t, gateway.Close())
	<-ctx.Done()
}
