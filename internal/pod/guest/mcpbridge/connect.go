package mcpbridge

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// startWait is how long another container of the pod may take to start.
const startWait = 30 * time.Second

func connect(socket string, stdin io.Reader, stdout io.Writer) error {
	conn, err := await(context.Background(), socket)
	if err != nil {
		return fmt.Errorf("the MCP server's container does not answer: %w", err)
	}
	defer conn.Close()
	// The first line is the bridge's own: empty, or why the server did not start.
	replies := bufio.NewReader(conn)
	fault, err := replies.ReadString('\n')
	if err != nil {
		return fmt.Errorf("the MCP server's container hung up: %w", err)
	}
	fault = strings.TrimSpace(fault)
	if fault != "" {
		return errors.New("the MCP server did not start: " + fault)
	}
	go func() {
		_, _ = io.Copy(conn, stdin) // a server that has gone shows in the other direction
		_ = conn.(*net.UnixConn).CloseWrite()
	}()
	if _, err = io.Copy(stdout, replies); errors.Is(err, syscall.ECONNRESET) {
		return nil // the server ended with input unread
	}
	return err
}

// await dials a socket whose server may still be starting.
func await(ctx context.Context, socket string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, startWait)
	defer cancel()
	for {
		conn, err := unixsock.Dial(context.WithoutCancel(ctx), socket)
		if err == nil {
			return conn, nil
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(10 * time.Millisecond):
		}
	}
}
