// Package paths names the places inside the agent's container.
package paths

// What the agent can write.
const (
	Work = "/work"
	Home = "/home/agent"
	// HookState is where hooks keep what outlasts one call.
	HookState = Home + "/.omh/state"
	// GitDir is the session's private git directory.
	GitDir = "/omh/git"
	// Caches holds this repository's dependency caches.
	Caches = "/omh/cache"
	// Supervisor holds the socket that the host talks to.
	Supervisor = "/run/omh/supervisor"
)

// What the agent can only read.
const (
	Omh = "/opt/omh/bin/omh"
	// Profile holds what omh stages outside the harness's own folders, such as hook scripts.
	Profile = "/opt/omh/profile"
	Harness = "/opt/omh/harness"
	// HostObjects is the repository's object store, which the private git directory borrows.
	HostObjects = "/opt/omh/objects"
	CABundle    = "/opt/omh/ca-bundle.crt"
	// Gateway holds the gateway's sockets, and Servers those of MCP servers that run apart.
	Gateway = "/run/omh/gateway"
	Servers = "/run/omh/servers"
)

// CheckpointRefs is where the pod keeps its checkpoints: trees, under names that sort by time.
const CheckpointRefs = "refs/omh/checkpoints/"

// FilteredMark is a file in the pod's git directory, which is there if the index marks filtered files as unchanged.
const FilteredMark = "omh-filtered"
