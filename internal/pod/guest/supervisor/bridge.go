package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// gatewayStartTime is how long a connection waits for the gateway, whose container starts beside this one.
const gatewayStartTime = 15 * time.Second

func dialGateway(ctx context.Context, socket string) (net.Conn, error) {
	for wait := time.Millisecond; ; wait = min(2*wait, 50*time.Millisecond) {
		conn, err := unixsock.Dial(ctx, socket)
		if err == nil || ctx.Err() != nil {
			return conn, err
		}
		time.Sleep(wait)
	}
}

// holdLifeline keeps its connection until the process ends, however it ends.
// The gateway writes on it whenever it refuses a request at a limit.
func (s *supervisor) holdLifeline(ctx context.Context) {
	conn, err := dialGateway(ctx, s.config.Lifeline)
	if err != nil {
		return
	}
	defer conn.Close()
	for stops := json.NewDecoder(conn); ; {
		var stop traffic.Stop
		if stops.Decode(&stop) != nil {
			break
		}
		s.limitMet(stop)
	}
	_, _ = io.Copy(io.Discard, conn)
	report(errors.New("the gateway has gone"))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gatewayLost = true
}

// carry joins a client to the gateway, and tells refused why if the gateway won't connect it.
func carry(ctx context.Context, b wire.Bridge, client net.Conn, refused func(error)) {
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, gatewayStartTime)
	defer cancel()
	gateway, err := dialGateway(ctx, b.Socket)
	if err != nil {
		report(err)
		return
	}
	defer gateway.Close()
	if b.Connect != "" {
		if err := tunnel(gateway, b.Connect); err != nil {
			refused(fmt.Errorf("connect to %s: %w", b.Connect, err))
			return
		}
	}
	unixsock.Pipe(client, gateway)
}

// tunnel reads the answer a byte at a time, because a server that speaks first follows right behind it.
func tunnel(gateway net.Conn, target string) error {
	if _, err := fmt.Fprintf(gateway, "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\n\r\n", target); err != nil {
		return err
	}
	var head strings.Builder
	for !strings.HasSuffix(head.String(), "\r\n\r\n") {
		if _, err := io.CopyN(&head, gateway, 1); err != nil {
			return err
		}
	}
	status, _, _ := strings.Cut(head.String(), "\r\n")
	if _, code, _ := strings.Cut(status, " "); !strings.HasPrefix(code, "200") {
		return fmt.Errorf("the gateway answered %s", code)
	}
	return nil
}
