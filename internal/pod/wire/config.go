package wire

import (
	"encoding/json"
	"time"
)

// Config is the supervisor's one argument. Its paths are as the pod sees them.
type Config struct {
	// Socket is where the supervisor serves the host.
	Socket  string   `json:"socket"`
	Bridges []Bridge `json:"bridges,omitempty"`
	Names   Names    `json:"names,omitzero"`
	// Lifeline is a socket of the gateway. The supervisor holds it open, and the gateway exits when it closes.
	Lifeline string `json:"lifeline,omitempty"`
	// IdleTimeout ends the pod after that long with no client, no turn and no output. Zero is never.
	IdleTimeout time.Duration `json:"idle_timeout,omitempty"`
	// BusyFile exists while a turn is in progress. The agent's hooks make and remove it.
	BusyFile string `json:"busy_file,omitempty"`
	// AttentionFile holds a StoredAttention.
	AttentionFile string `json:"attention_file,omitempty"`
}

// A Bridge joins a port on the pod's loopback to a socket of the gateway.
type Bridge struct {
	Listen string `json:"listen"`
	Socket string `json:"socket"`
	// Connect is a host:port to ask for with HTTP CONNECT, for clients that know nothing of proxies.
	Connect string `json:"connect,omitempty"`
}

// Names has the supervisor resolve host names, for programs that ignore the proxy.
type Names struct {
	// Socket is the gateway's.
	Socket string `json:"socket"`
	// Refusals is a file that gets a line for each connection that the gateway turns down.
	Refusals string `json:"refusals"`
}

// Arg spells the configuration as the supervisor takes it.
func (c Config) Arg() string {
	text, _ := json.Marshal(c) // strings and numbers always have a spelling
	return string(text)
}
