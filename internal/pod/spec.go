package pod

import "strings"

// A Spec describes a pod: containers that share a name and a lifetime, and no namespace unless they say so.
type Spec struct {
	Name       string
	Labels     map[string]string
	Containers []Container
}

// A Container runs as the user's own uid, with no capabilities and no way to gain any.
type Container struct {
	// Name is the container's name within its pod.
	Name  string
	Image string
	// Command replaces the image's entry point, and Args its command. Without either the image runs its own.
	Command, Args []string
	// Env is added to the image's environment. Nothing comes from the host's.
	Env     map[string]string
	WorkDir string
	// Secrets are more variables. An engine that copies hands them to the running container, and stores them nowhere.
	// Unless the map is nil it does the same with the command, whose arguments may hold secrets too.
	Secrets map[string]string `json:",omitempty"`
	Mounts  []Mount
	// Tmpfs lists folders that are kept in memory and that anyone may write to.
	Tmpfs []string
	// HostNetwork shares the host's network. Otherwise there is only a loopback.
	HostNetwork bool
	// Beside names an earlier container of the pod, whose loopback this one shares.
	Beside string
	Limits Limits
}

// A Mount shows a file or folder of the host at Target.
type Mount struct {
	Source, Target string
	ReadOnly       bool

	// The rest matter only to an engine that copies. It sends Source before the container starts.

	// Sockets says that the folder holds nothing but sockets, which last no longer than the pod.
	Sockets bool `json:",omitempty"`
	// Mirror says that what the container changes comes back to the host, and doesn't stay on the engine.
	// RunOnce sees to that. For a pod the caller does, with Copies, and pushes it before the pod starts.
	Mirror bool `json:",omitempty"`
	// Additive says that what the host deletes stays on the engine, and SkipIgnored that what git ignores isn't sent.
	Additive    bool `json:",omitempty"`
	SkipIgnored bool `json:",omitempty"`
	// Omit lists the names at the top of Source that are not copied.
	Omit []string `json:",omitempty"`
	// Secret names the credential that Source holds, which must not be copied to another computer.
	Secret string `json:",omitempty"`
}

// Limits bound a container, and zero leaves the engine's default. Info.Enforces says which can apply.
type Limits struct {
	// Memory is in bytes.
	Memory int64
	CPUs   float64
	Pids   int64
}

// AddEnv puts NAME=VALUE pairs into a container's Env.
func AddEnv(env map[string]string, pairs []string) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
}
