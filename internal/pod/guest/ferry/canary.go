package ferry

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

const (
	// proofWait is how long a cluster may take to apply a new pod's policies.
	proofWait = 20 * time.Second
	// leastSilence is how long a port must stay silent before it counts as blocked.
	leastSilence = 250 * time.Millisecond
	// knocks is how many connections are tried on each port, so that a lost packet isn't taken for a firewall.
	knocks = 3
)

// A canary proves that network policies are enforced. A peer's ferry listens on three ports, all in one
// process. If the open one answers before and after the other two fail, something is blocking those.
type canary struct {
	dial func(ctx context.Context, network, address string) (net.Conn, error)
	wait time.Duration
}

func (c canary) prove(ctx context.Context, peers []string) wire.Verdict {
	deadline := time.Now().Add(c.wait)
	for _, peer := range peers {
		verdict := c.try(ctx, peer)
		for verdict != wire.Enforced && time.Now().Before(deadline) {
			time.Sleep(50 * time.Millisecond)
			verdict = c.try(ctx, peer)
		}
		if verdict != wire.Enforced {
			return verdict
		}
	}
	return wire.Enforced
}

func (c canary) try(ctx context.Context, peer string) wire.Verdict {
	if !c.greets(ctx, peer) {
		return wire.NoContact
	}
	knocking, stop := context.WithCancel(ctx)
	defer stop()
	verdicts := make(chan wire.Verdict, 2*knocks)
	for range knocks {
		go func() { verdicts <- c.knock(knocking, address(peer, wire.EgressCanaryPort), wire.EgressOpen) }()
		go func() { verdicts <- c.knock(knocking, address(peer, wire.IngressCanaryPort), wire.IngressOpen) }()
	}
	// A greeting that sets out with the knocks shows how long an open port takes, however busy the machine is.
	start := time.Now()
	if !c.greets(ctx, peer) {
		return wire.NoContact
	}
	silence := max(leastSilence, 4*time.Since(start))
	defer time.AfterFunc(silence, stop).Stop()
	worst := wire.Enforced
	for range 2 * knocks {
		if verdict := <-verdicts; verdict != wire.Enforced && worst != wire.EgressOpen {
			worst = verdict
		}
	}
	if worst == wire.Enforced && !c.greets(ctx, peer) {
		return wire.NoContact
	}
	return worst
}

// knock returns ifOpen for a port that answers. Some firewalls refuse a connection, and others drop it.
func (c canary) knock(ctx context.Context, address string, ifOpen wire.Verdict) wire.Verdict {
	conn, err := c.dial(ctx, "tcp", address)
	if err == nil {
		conn.Close()
		return ifOpen
	}
	for _, blocked := range []error{
		context.Canceled, syscall.ECONNREFUSED, syscall.EHOSTUNREACH, syscall.ENETUNREACH,
		syscall.EPERM, syscall.EACCES,
	} {
		if errors.Is(err, blocked) {
			return wire.Enforced
		}
	}
	return wire.NoContact
}

func (c canary) greets(ctx context.Context, peer string) bool {
	// This is under a second, when TCP would try again, since a policy may have arrived in the meantime.
	dialling, cancel := context.WithTimeout(ctx, 900*time.Millisecond)
	defer cancel()
	conn, err := c.dial(dialling, "tcp", address(peer, wire.FerryPort))
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
	fmt.Fprintln(conn, hello)
	answer, _ := readLine(conn)
	return answer == hello
}
