package pod

import (
	"slices"
	"time"
)

// Result is what a short-lived container printed, and how it ended.
type Result struct {
	Stdout, Stderr []byte
	Exit           int
}

// Listing is a pod as an engine lists it.
type Listing struct {
	Name       string
	Labels     map[string]string
	Created    time.Time
	Containers []ContainerState
}

// ContainerState is a container of a listed pod.
type ContainerState struct {
	// Name is the name within the pod.
	Name string `json:"Names"`
	// Status is the engine's word: "created", "running", "exited" and so on.
	Status string
}

// Running reports whether the pod has containers, and all of them run.
func (p Listing) Running() bool {
	return len(p.Containers) > 0 && !slices.ContainsFunc(p.Containers, func(c ContainerState) bool {
		return c.Status != "running"
	})
}

// Info describes an engine.
type Info struct {
	Version string
	// Arch is the processor's architecture, as Go spells it.
	Arch string
	// Runtime is the OCI runtime, such as "crun" or "runc".
	Runtime       string
	StorageDriver string
	Enforces      Enforced
	IsCluster     bool
	// EndsAtLogout says that another machine ends the user's pods when their last connection to it does.
	EndsAtLogout bool
}

// Enforced says which of a container's Limits this machine can apply.
type Enforced struct{ Memory, CPUs, Pids bool }
