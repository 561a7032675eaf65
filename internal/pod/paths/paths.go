// Package paths names the places inside the agent's container.
package paths

// What the agent can write.
const (
	Work = "/work"
	Home = "/home/agent"
	// HookState is where hooks keep what outlasts one call.
	HookState = Home + "/.omh/state"
	// Refusals collects what the gateway said to programs that went round the proxy, and so couldn't be told.
	Refusals = HookState + "/refusals"
	// Services holds each service's data and log.
	Services = Home + "/.omh/services"
	// Inbox holds the files that the user has pasted.
	Inbox = Home + "/inbox"
	// Attention is where the supervisor leaves what the agent wants, and News what the agent is yet to be told.
	Attention = HookState + "/attention.json"
	News      = HookState + "/news"
	// TaskReport is where the supervisor keeps how its latest task stands.
	TaskReport = HookState + "/task.json"
	// GitDir is the session's private git directory.
	GitDir = "/omh/git"
	// Caches holds this repository's dependency caches.
	Caches = "/omh/cache"
	// Supervisor holds the socket that the host talks to.
	Supervisor       = "/run/omh/supervisor"
	SupervisorSocket = Supervisor + "/supervisor.sock"
)

// What the agent can only read.
const (
	Omh = "/opt/omh/bin/omh"
	// Profile holds what omh stages outside the harness's own folders, such as hook scripts.
	Profile = "/opt/omh/profile"
	Harness = "/opt/omh/harness"
	// Lent holds the folders of the mounts setting.
	Lent = "/mnt"
	// HostObjects is the repository's object store, which the private git directory borrows.
	HostObjects = "/opt/omh/objects"
	CABundle    = "/opt/omh/ca-bundle.crt"
	// Tools holds every toolchain that is installed, and Managers this pod's package managers from npm.
	Tools    = "/opt/omh/tools"
	Managers = "/opt/omh/managers"
	// Toolbox picks this pod's tools, by the links in its bin.
	Toolbox = "/opt/omh/toolbox"
	// Added holds the tools that the agent has asked for, and a bin of its own.
	Added = "/opt/omh/added"
	// Gateway holds the gateway's sockets, and Servers those of MCP servers that run apart.
	Gateway = "/run/omh/gateway"
	Servers = "/run/omh/servers"
)

// Control holds the gateway's control socket, in the gateway's container alone.
const Control = "/run/omh/control"

// CheckpointRefs is where the pod keeps its checkpoints: trees, under names that sort by time.
const CheckpointRefs = "refs/omh/checkpoints/"

// FilteredMark is a file in the pod's git directory, which is there if the index marks filtered files as unchanged.
const FilteredMark = "omh-filtered"

// Mise is the installer of tools, in the containers that have a network.
const Mise = "/opt/omh/mise/bin/mise"

// AddedList is the file in Added that lists what was asked for, one tool a line.
const AddedList = "list"

// Volume is where the keeper of an engine's copies has them. Files is the folder in it that stands for the host's root.
const (
	Volume = "/omh/volume"
	Files  = "files"
)
