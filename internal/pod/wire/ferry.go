package wire

// The ports on which a ferry listens. Network policies leave only the first one open from end to end.
const (
	// FerryPort carries the sockets.
	FerryPort = 7412
	// EgressCanaryPort is closed by the caller's policy alone, and IngressCanaryPort by the listener's alone.
	EgressCanaryPort  = 7413
	IngressCanaryPort = 7414
)

// FerryDir is a folder of the container's own, in which its ferry waits for orders.
const FerryDir = "/run/omh/ferry"

// FerryOrders join a container to the others of its pod, on an engine where they share no sockets.
// They hold tokens, so they are sent to the running container and never stored.
type FerryOrders struct {
	Exports []Export `json:"exports,omitempty"`
	Imports []Import `json:"imports,omitempty"`
	// Peers are the addresses against which the network policies must be proved first.
	Peers []string `json:"peers,omitempty"`
}

// An Export serves the sockets in a folder to whoever has the token.
type Export struct {
	Folder string `json:"folder"`
	Token  string `json:"token"`
}

// An Import shows, in a folder, the sockets that the ferry at an address exports under a token.
type Import struct {
	Folder  string `json:"folder"`
	Address string `json:"address"`
	Token   string `json:"token"`
}

// A Verdict is what the canary found. The orders are carried out only after Enforced.
type Verdict string

// The verdicts.
const (
	Enforced Verdict = "enforced"
	// EgressOpen and IngressOpen mean that a port answered which that kind of rule should have closed.
	EgressOpen  Verdict = "egress-open"
	IngressOpen Verdict = "ingress-open"
	// NoContact means that the open port didn't answer either, so that silence on the others proves nothing.
	NoContact Verdict = "no-contact"
)

// Variables that tell a gateway that it runs in a cluster, whose own addresses it refuses.
const (
	// ClusterNodeVariable is the address of the gateway's node.
	ClusterNodeVariable = "OMH_CLUSTER_NODE"
	// ClusterAPIVariable is the host at which the user reaches the API server.
	ClusterAPIVariable = "OMH_CLUSTER_API"
)
