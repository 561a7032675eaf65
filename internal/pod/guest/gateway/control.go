package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

func (g *gateway) serveControl(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		answer := policy.Receipt{Understood: true}
		_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
		if err := g.receive(conn); err != nil {
			answer.Error = err.Error()
		}
		_ = json.NewEncoder(conn).Encode(answer) // a host that hung up wants no receipt
		conn.Close()
	}
}

func (g *gateway) receive(r io.Reader) error {
	var message policy.Update
	if err := json.NewDecoder(r).Decode(&message); err != nil {
		return err
	}
	if message.Version != policy.ControlVersion {
		return fmt.Errorf("it takes version %d, and got %d", policy.ControlVersion, message.Version)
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
	if message.KeepRoutes {
		message.Policy.Routes, message.Policy.Proxy = now.pushed.Routes, now.pushed.Proxy
		return g.enforce(message.Policy)
	}
	amended := now.pushed
	amended.AllowHosts = slices.Concat(amended.AllowHosts, message.Allow)
	return g.enforce(amended)
}
