// Package transfer takes files into a session's pod, and out of it. They go through the supervisor as
// tar streams, so the pod's paths and links mean what they do to the agent, and nothing on this machine.
package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/bundle"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/session"
)

// ErrExists is the cause when a copy would replace something.
var ErrExists = errors.New("is there already")

// receive unpacks its input into the folder $1, beside the real names until it has all of it.
// It replaces files if $2 is set, and never a folder. The other arguments are the names to expect.
const receive = `
dir=$1 force=$2; shift 2
mkdir -p -- "$dir"; cd -- "$dir"
for name; do
	if [ -d "./$name" ] || { [ -z "$force" ] && { [ -e "./$name" ] || [ -L "./$name" ]; }; }; then
		printf %s "$dir/$name" >&2; exit 17
	fi
done
stage=$(mktemp -d .omh-XXXXXXXX); trap 'rm -rf "$stage"' EXIT; trap 'exit 1' HUP INT TERM
tar -xf - -C "$stage"
for name; do mv -fT "$stage/$name" "./$name"; done`

const statusExists = 17

// send gives the pod's folder dir the names that fill packs.
func send(
	ctx context.Context, s *session.Session, dir string, names []string, force bool, fill func(bundle.Packer) error,
) error {
	stream := bundle.Stream(fill)
	defer stream.Close()
	replace := ""
	if force {
		replace = "yes"
	}
	return script(ctx, s, client.Streams{In: stream}, receive, slices.Concat([]string{dir, replace}, names)...)
}

// script runs a shell script in the pod, and makes an error of what it says when it fails.
func script(ctx context.Context, s *session.Session, streams client.Streams, text string, args ...string) error {
	var said head
	streams.Err = &said
	command := client.Command{Argv: append([]string{"sh", "-ec", text, "sh"}, args...)}
	exit, err := s.Supervisor().Run(ctx, command, streams)
	switch {
	case err != nil || exit == 0:
		return err
	case exit == statusExists:
		return errExists(s.Name + ":" + string(said))
	}
	return fmt.Errorf("in the pod of %s: %s", s.Name, strings.TrimSpace(string(said)))
}

func errExists(name string) error {
	return notice.Errorf("%s %w", name, ErrExists).
		Hinting("give another name; --force replaces a file, and nothing replaces a folder")
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(text []byte) (int, error) {
	const kept = 1000
	*h = append(*h, text[:min(len(text), kept-len(*h))]...)
	return len(text), nil
}
