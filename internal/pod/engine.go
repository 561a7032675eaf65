// Package pod describes pods, and the engine that runs them. It runs nothing itself.
package pod

import (
	"context"
	"errors"
	"net"
)

// Engines holds the user's engines. A command makes one set, and passes it down.
type Engines interface {
	// Named never fails: an engine that isn't set up says so whenever it is used. Local is the one on this computer.
	Named(name string) Engine
	// Validate returns what is wrong with an engine's settings. It connects to nothing.
	Validate(name string) error
}

// Local names the Podman of this computer, which on macOS is its running machine.
const Local = "local"

// An Engine runs pods for this host. It connects when it is first needed, and is safe for concurrent use.
type Engine interface {
	Runner
	// Dial connects to a socket that one of a pod's containers serves.
	Dial(ctx context.Context, socket Socket) (net.Conn, error)
	// Copies returns what keeps the engine's copies of the host's files, or nil if its pods mount the files themselves.
	Copies() Copies
}

// A Runner runs containers and holds their images.
type Runner interface {
	// Check returns an error, with the way out, if the engine can't be used.
	Check(ctx context.Context) error
	// Info is slow beside a launch, so ask only when it matters.
	Info(ctx context.Context) (Info, error)

	// StartPod leaves nothing behind if it fails. A name that is taken gives ErrConflict.
	StartPod(ctx context.Context, spec Spec) error
	// RemovePod kills a pod's containers and removes it. An absent pod is no error.
	RemovePod(ctx context.Context, name string) error
	// State says whether a pod's container runs. With an error it is Unknown.
	State(ctx context.Context, pod, container string) (State, error)
	// ListPods returns the pods that have a label, given as "KEY" or "KEY=VALUE".
	ListPods(ctx context.Context, label string) ([]Listing, error)
	// Logs returns the last lines that a pod's container printed.
	Logs(ctx context.Context, pod, container string) (string, error)

	// RunOnce runs a container to its end and removes it. A command that fails
	// is not an error: see Result.Exit.
	RunOnce(ctx context.Context, container Container) (Result, error)

	// Build makes an image and returns its id.
	Build(ctx context.Context, build Build) (string, error)
	// ImageExists reports whether the engine has the image with this name or id.
	ImageExists(ctx context.Context, name string) (bool, error)
	// ImageID returns the id of the named image, or ErrNotFound.
	ImageID(ctx context.Context, name string) (string, error)
	// RemoveImage gives ErrConflict for an image in use, and no error for an absent one.
	RemoveImage(ctx context.Context, name string) error
}

// Errors of an Engine, to match with errors.Is.
var (
	// ErrNotFound means that there is no such pod, container or image.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that a pod's name is taken, or that an image is in use.
	ErrConflict = errors.New("in use")
)

// A State is whether a pod runs. Unknown must never be taken for Down.
type State int

// The states.
const (
	Unknown State = iota
	Down
	Up
)

// A Socket is a unix socket that a container serves in a mounted folder.
type Socket struct {
	Pod, Container string
	// Path is where that container has the socket, and Source its path under the mount's source.
	Path, Source string
}

// ProxyFile is the one of a build's Files that exports the user's proxy variables.
const ProxyFile = "proxy.sh"

// A Build makes an image on the host's network. Its base is pulled if it is absent.
type Build struct {
	Tag           string
	Containerfile string
	// Target is the stage to stop at, if not the last.
	Target string
	// Files are the rest of the build's context, by name. One that starts with #! can be run.
	Files  map[string][]byte
	Args   map[string]string
	Labels map[string]string
	// Progress gets each line that the build prints. It may be nil.
	Progress func(line string)
}
