package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

const (
	controlVersion = 1
	pushTimeout    = 30 * time.Second
	allowTimeout   = 5 * time.Second
	restart        = "stop the pod with git omh s down, and launch again"
)

type push struct {
	Version int    `json:"version"`
	Policy  Policy `json:"policy,omitzero"`
	// Allow, if set, is added to the policy in force, and Policy is not read.
	Allow []string `json:"allow,omitempty"`
}

type receipt struct {
	Error string `json:"error,omitempty"`
}

// Push replaces the policy of the gateway at controlSocket, and returns once it
// is in force. It waits for a gateway that is still starting.
func Push(ctx context.Context, controlSocket string, policy Policy) error {
	if err := policy.Validate(); err != nil {
		return err
	}
	return send(ctx, controlSocket, push{Version: controlVersion, Policy: policy}, pushTimeout)
}

// Allow adds patterns to the allowed hosts of a running gateway. The rest of its
// policy stays, so the caller needs none of the keys that it holds.
func Allow(ctx context.Context, controlSocket string, patterns []string) error {
	return send(ctx, controlSocket, push{Version: controlVersion, Allow: patterns}, allowTimeout)
}

func send(ctx context.Context, controlSocket string, message push, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var answer receipt
	if err := exchange(ctx, controlSocket, message, &answer); err != nil {
		return notice.Errorf("the gateway does not answer: %w", err).Hinting(restart)
	}
	if answer.Error != "" {
		return notice.Errorf("the gateway rejects its policy: %s", answer.Error).Hinting(restart)
	}
	return nil
}

func exchange(ctx context.Context, socket string, message push, answer *receipt) error {
	conn, err := unixsock.Dial(ctx, socket)
	for err != nil {
		select {
		case <-ctx.Done():
			return err
		case <-time.After(3 * time.Millisecond):
			conn, err = unixsock.Dial(ctx, socket)
		}
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := json.NewEncoder(conn).Encode(message); err != nil {
		return err
	}
	return json.NewDecoder(conn).Decode(answer)
}

func (g *gateway) serveControl(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		var answer receipt
		_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
		if err := g.receive(conn); err != nil {
			answer.Error = err.Error()
		}
		_ = json.NewEncoder(conn).Encode(answer) // a host that hung up wants no receipt
		conn.Close()
	}
}

func (g *gateway) receive(r io.Reader) error {
	var message push
	if err := json.NewDecoder(r).Decode(&message); err != nil {
		return err
	}
	if message.Version != controlVersion {
		return fmt.Errorf("it takes version %d, and got %d", controlVersion, message.Version)
	}
	if message.Allow == nil {
		return g.enforce(message.Policy)
	}
	g.mu.Lock()
	now := g.regime
	g.mu.Unlock()
	if now == nil {
		return errors.New("it has no policy to add to")
	}
	amended := now.policy
	amended.AllowHosts = slices.Concat(amended.AllowHosts, message.Allow)
	return g.enforce(amended)
}
