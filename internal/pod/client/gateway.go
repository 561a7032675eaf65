package client

import (
	"bufio"
	"context"
	"encoding/json"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

const (
	pushTimeout  = 30 * time.Second
	allowTimeout = 5 * time.Second
	restartHint  = "stop the pod with git omh s down, and launch again"
)

// A Gateway talks to a pod's gateway, over the control socket that only the host can reach.
type Gateway struct {
	Dial DialFunc
}

// Push replaces the gateway's policy, and returns once it is in force. It waits
// for a gateway that is still starting.
func (g Gateway) Push(ctx context.Context, next policy.Policy) error {
	if err := next.Validate(); err != nil {
		return err
	}
	_, err := g.send(ctx, policy.Update{Policy: next}, pushTimeout)
	return err
}

// EnforcesLimits reports whether the gateway is new enough to know a policy's limits. It changes nothing.
func (g Gateway) EnforcesLimits(ctx context.Context) (bool, error) {
	receipt, err := g.send(ctx, policy.Update{Allow: []string{}}, allowTimeout)
	return receipt.Limits, err
}

// PushKeepingRoutes replaces all of the policy but its routes and their keys. It
// reports false if the gateway is too old for that, and so has changed nothing.
func (g Gateway) PushKeepingRoutes(ctx context.Context, next policy.Policy) (bool, error) {
	next.Routes = nil
	if err := next.Validate(); err != nil {
		return false, err
	}
	receipt, err := g.send(ctx, policy.Update{Policy: next, KeepRoutes: true, Allow: []string{}}, allowTimeout)
	return receipt.Understood, err
}

// Allow adds patterns to the allowed hosts of a running gateway. The rest of its
// policy stays, so the caller needs none of the keys that it holds.
func (g Gateway) Allow(ctx context.Context, patterns []string) error {
	_, err := g.send(ctx, policy.Update{Allow: append([]string{}, patterns...)}, allowTimeout)
	return err
}

func (g Gateway) send(ctx context.Context, update policy.Update, timeout time.Duration) (policy.Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	update.Version = policy.ControlVersion
	receipt, err := g.exchange(ctx, update)
	if err != nil {
		return receipt, notice.Errorf("the gateway does not answer: %w", err).Hinting(restartHint)
	}
	if receipt.Error != "" {
		return receipt, notice.Errorf("the gateway rejects its policy: %s", receipt.Error).Hinting(restartHint)
	}
	return receipt, nil
}

func (g Gateway) exchange(ctx context.Context, update policy.Update) (policy.Receipt, error) {
	var receipt policy.Receipt
	conn, err := g.Dial(ctx)
	for err != nil {
		select {
		case <-ctx.Done():
			return receipt, err
		case <-time.After(3 * time.Millisecond):
			conn, err = g.Dial(ctx)
		}
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := json.NewEncoder(conn).Encode(update); err != nil {
		return receipt, err
	}
	err = json.NewDecoder(conn).Decode(&receipt)
	return receipt, err
}

// Renew answers each of the gateway's requests for a route's key, until the route or the gateway has gone.
func (g Gateway) Renew(ctx context.Context, renewal string, key func() policy.Key) error {
	conn, err := g.Dial(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	encoder := json.NewEncoder(conn)
	err = encoder.Encode(policy.Update{Version: policy.ControlVersion, Renews: renewal, Allow: []string{}})
	lines := bufio.NewScanner(conn)
	lines.Scan() // the receipt
	for err == nil && lines.Scan() {
		err = encoder.Encode(key())
	}
	return err
}
