package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// Main runs the gateway: SHARED_FOLDER PRIVATE_FOLDER LOG_FILE. It needs to
// write in the log's folder, and ends when the agent's container does.
func Main(args []string) int {
	if len(args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: omh guest gateway SHARED_FOLDER PRIVATE_FOLDER LOG_FILE")
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, os.Interrupt)
	defer stop()
	log, err := traffic.OpenWriter(args[2], traffic.Limit)
	if err == nil {
		dialer := &net.Dialer{Timeout: dialTimeout}
		world := outside{net.DefaultResolver.LookupNetIP, dialer.DialContext, ownAddresses()}
		g := newGateway(world, log)
		g.cluster = findCluster(ctx, os.Getenv, world)
		err = g.run(ctx, args[0], args[1], time.Minute)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, signature+err.Error())
		return 1
	}
	return 0
}

// run serves until the lifeline closes, or until nobody has taken it within grace.
func (g *gateway) run(ctx context.Context, shared, private string, grace time.Duration) error {
	// The control socket comes last, so a gateway that took a policy has all three.
	var listeners []net.Listener
	for _, path := range []string{
		filepath.Join(shared, policy.Socket), filepath.Join(shared, policy.LifelineSocket),
		filepath.Join(private, policy.ControlSocket),
	} {
		listener, err := unixsock.Listen(path)
		if err != nil {
			return err
		}
		defer listener.Close()
		listeners = append(listeners, listener)
	}
	ended := make(chan error, len(listeners))
	go func() { ended <- g.server.Serve(listeners[0]) }()
	go func() { ended <- g.holdLifeline(listeners[1], grace) }()
	go func() { ended <- g.serveControl(listeners[2]) }()
	defer g.shutdown()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (g *gateway) holdLifeline(listener net.Listener, grace time.Duration) error {
	deadline := time.AfterFunc(grace, func() { listener.Close() })
	conn, err := listener.Accept()
	deadline.Stop()
	if errors.Is(err, net.ErrClosed) {
		return fmt.Errorf("the agent's container did not start within %s", grace)
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	g.mu.Lock()
	g.lifeline = conn
	untold := g.untold
	g.mu.Unlock()
	if untold != nil {
		g.tellSupervisor(*untold)
	}
	_, _ = io.Copy(io.Discard, conn) // a reset is as much an end as a close
	return nil
}

// shutdown gives the replies that were cut off a moment to log their usage.
func (g *gateway) shutdown() {
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	if g.server.Shutdown(ctx) != nil {
		g.server.Close()
	}
}
