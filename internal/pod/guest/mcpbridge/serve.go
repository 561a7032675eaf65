package mcpbridge

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// grace is how long a server gets at each step of MCP's shutdown: the end of
// its input, SIGTERM, and then SIGKILL.
const grace = 3 * time.Second

type server struct {
	command []string
	grace   time.Duration
}

func (s server) serve(ctx context.Context, socket string) error {
	listener, err := unixsock.Listen(socket)
	if err != nil {
		return err
	}
	var sessions sync.WaitGroup
	defer sessions.Wait()
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	for {
		conn, err := listener.Accept()
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		sessions.Go(func() { s.session(ctx, conn) })
	}
}

// session runs the server for one client, and leaves none of its processes behind.
func (s server) session(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	greeted := make(chan struct{})
	cmd := exec.CommandContext(ctx, s.command[0], s.command[1:]...)
	// Standard error stays in this container, since servers log their secrets there.
	cmd.Stdout, cmd.Stderr = gate{greeted, conn}, os.Stderr
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, s.grace
	cmd.Cancel = func() error {
		_ = conn.SetWriteDeadline(time.Now().Add(s.grace)) // the client may have stopped reading
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
	}
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		fmt.Fprintln(conn, notice.EscapeLine(err.Error()))
		return
	}
	fmt.Fprintln(conn)
	close(greeted)
	go func() {
		_, _ = io.Copy(stdin, conn) // however the input ends, the server is to stop
		stdin.Close()
		time.AfterFunc(s.grace, stop)
	}()
	if err := cmd.Wait(); err != nil && ctx.Err() == nil {
		fmt.Fprintf(os.Stderr, "omh: the MCP server %s ended: %v\n", s.command[0], err)
	}
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // usually nothing is left
}

// A gate holds writes back until open is closed.
type gate struct {
	open <-chan struct{}
	to   io.Writer
}

func (g gate) Write(p []byte) (int, error) {
	<-g.open
	return g.to.Write(p)
}
