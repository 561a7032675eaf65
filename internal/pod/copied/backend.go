// Package copied is the engine of every machine that doesn't have the host's files.
//
// Such a machine has one volume for each host that uses it. The volume holds a copy of each mounted
// path, and a container called the keeper serves it. The host talks to the keeper over one exec stream:
//
//	omh ── unix socket ── the link ══ exec stream ══ the keeper ── the volume ── the pods
//	       any number     one process,  many streams
//	       of commands    on the host   over one
package copied

import (
	"context"
	"io"

	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// Where the keeper has the volume, and omh's binary.
const (
	VolumeInKeeper = paths.Volume
	BinaryInKeeper = "/tmp/omh"
)

// A Backend runs containers on one machine or cluster, for one host. Its volume, and all
// that it lists, are that host's alone: see Owner.
//
// The Source of each mount that it is given is a path in the volume, such as "files/home/me/.omh/x",
// and is there already. A container's Secrets are always empty.
type Backend interface {
	pod.Runner
	// StartKeeper makes the volume if there is none, and returns once the keeper runs, as it may already.
	StartKeeper(ctx context.Context, keeper Keeper) error
	// Exec starts a command in a running container, and returns its standard input and output, which outlive ctx.
	// Closing them ends the command. If that container doesn't run, the error matches pod.ErrNotFound.
	Exec(ctx context.Context, place Place, command []string) (io.ReadWriteCloser, error)
	// Reach says from where a pod's socket can be dialled, and by what path. The socket's Source is in the volume.
	// A zero place is the keeper.
	Reach(socket pod.Socket) (place Place, path string)
}

// A Place is a pod's container, or with only Keeper set the keeper of that name.
type Place struct {
	Keeper, Pod, Container string
}

// A Keeper is a container with no network that has the volume at VolumeInKeeper. It runs as the same
// user as the pods, and its command is `BinaryInKeeper guest keeper hold`, which ends when it is idle.
type Keeper struct {
	// Name differs for each owner and each build of omh.
	Name string
	// Image has a shell and git.
	Image string
	// Binary is the host's file that goes at BinaryInKeeper.
	Binary string
}

// An Owner is a short random name for one OMH_HOME on one computer, of lower-case letters and digits.
// The names of pods have it already when a Backend sees them, and so do their labels, under OwnerLabel.
type Owner string

// OwnerLabel is on every pod of an engine that copies.
const OwnerLabel = "omh.owner"

// Volume names the owner's volume.
func (o Owner) Volume() string { return "omh-" + string(o) }
