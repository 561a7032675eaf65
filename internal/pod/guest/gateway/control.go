package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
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
		g.answer(conn)
	}
}

// answer serves one update, and closes the connection unless a route or the relay has taken it over.
func (g *gateway) answer(conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(5 * time.Second))
	var message policy.Update
	err := json.NewDecoder(conn).Decode(&message)
	if err == nil {
		err = g.receive(message)
	}
	receipt := policy.Receipt{Understood: true, Limits: true}
	if err != nil {
		receipt.Error = err.Error()
	}
	_ = json.NewEncoder(conn).Encode(receipt) // a host that hung up wants no receipt
	if err == nil && message.Relays {
		g.host.attach(conn)
	} else if err != nil || !g.attachRenewer(message.Renews, conn) {
		conn.Close()
	}
}

func (g *gateway) receive(message policy.Update) error {
	if message.Version != policy.ControlVersion {
		return fmt.Errorf("it takes version %d, and got %d", policy.ControlVersion, message.Version)
	}
	if message.Renews != "" || message.Relays {
		return nil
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
		message.Policy.Limits.Tokens = now.pushed.Limits.Tokens
		return g.enforce(message.Policy)
	}
	amended := now.pushed
	amended.AllowHosts = slices.Concat(amended.AllowHosts, message.Allow)
	return g.enforce(amended)
}
