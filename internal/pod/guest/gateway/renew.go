package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

const (
	// renewerWait is how long the host's process may take to turn up after a launch.
	renewerWait = 5 * time.Second
	// renewalTimeout is longer than the host gives the user's command.
	renewalTimeout = 90 * time.Second
	// renewalPause keeps an agent from having the user's command run as often as it likes.
	renewalPause = 10 * time.Second
)

// A renewedKey is a route's key that comes from a command on the host, and may expire.
type renewedKey struct {
	headers atomic.Pointer[map[string]string]
	// attached is closed once host is set.
	attached chan struct{}
	host     net.Conn

	mu      sync.Mutex
	asked   time.Time
	failure error
}

// carryKeys keeps the keys that the routes still use, and lets the host's processes for the others go.
func carryKeys(earlier map[string]*renewedKey, routes []policy.Route) map[string]*renewedKey {
	keys := map[string]*renewedKey{}
	for _, route := range routes {
		if route.Renewal == "" {
			continue
		}
		key := earlier[route.Renewal]
		if key == nil {
			key = &renewedKey{attached: make(chan struct{})}
			key.headers.Store(&route.Headers)
		}
		keys[route.Renewal] = key
	}
	for renewal, key := range earlier {
		if keys[renewal] == nil && key.host != nil {
			key.host.Close()
		}
	}
	return keys
}

// attachRenewer gives conn to the key that awaits it, and reports whether there is one.
func (g *gateway) attachRenewer(renewal string, conn net.Conn) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.regime == nil {
		return false
	}
	key := g.regime.keys[renewal]
	if key == nil || key.host != nil {
		return false
	}
	key.host = conn
	close(key.attached)
	return true
}

func (k *renewedKey) current(context.Context) (map[string]string, error) {
	return *k.headers.Load(), nil
}

func (k *renewedKey) replace(_ context.Context, refused map[string]string) (map[string]string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !maps.Equal(*k.headers.Load(), refused) {
		return *k.headers.Load(), nil
	}
	if time.Since(k.asked) > renewalPause {
		k.failure = k.ask()
		k.asked = time.Now()
	}
	if k.failure != nil {
		return nil, &credentialError{fmt.Sprintf("the key was refused, and there is no new one: %v", k.failure)}
	}
	return *k.headers.Load(), nil
}

func (k *renewedKey) ask() error {
	gone := errors.New("the process on the host that runs key_command has gone; leave the agent and launch again")
	select {
	case <-k.attached:
	case <-time.After(renewerWait):
		return gone
	}
	_ = k.host.SetDeadline(time.Now().Add(renewalTimeout))
	var key policy.Key
	_, err := fmt.Fprintln(k.host)
	if err != nil || json.NewDecoder(k.host).Decode(&key) != nil {
		return gone
	}
	if key.Error != "" {
		return errors.New(key.Error)
	}
	k.headers.Store(&key.Headers)
	return nil
}
