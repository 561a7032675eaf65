package kubernetes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/copied"
)

// announced prints one byte before it becomes the command, since kubectl doesn't say when that has started.
const announced = `command -v "$1" >/dev/null || exit 127; printf .; exec "$@"`

func execArgs(name, container string, command []string) []string {
	return slices.Concat([]string{"exec", "--stdin", name, "--container=" + container, "--"}, command)
}

// Exec starts a command in a running container that has a shell. The error matches pod.ErrNotFound only
// if the cluster says that the container doesn't run, or if it is a keeper that never got its binary.
func (b *Backend) Exec(ctx context.Context, place copied.Place, command []string) (io.ReadWriteCloser, error) {
	name, container := memberName(place.Pod, place.Container), label(place.Container)
	if place.Keeper != "" {
		name, container = label(place.Keeper), keeperContainer
	}
	s, failure := b.stream(ctx, name, container, command)
	if failure == nil {
		return s, nil
	}
	if place.Keeper != "" && strings.Contains(failure.Error(), exitNotice+"127") {
		return nil, fmt.Errorf("%s in the keeper: %w", command[0], pod.ErrNotFound)
	}
	if errors.Is(failure, errNoAnswer) {
		return nil, failure
	}
	var p podObject
	var err error
	if place.Keeper != "" {
		p, err = b.findKeeper(ctx, name)
	} else {
		p, err = b.find(ctx, place.Pod, place.Container)
	}
	switch {
	case errors.Is(err, pod.ErrNotFound):
		return nil, err
	case err != nil:
		return nil, failure
	case !p.runs(container):
		return nil, fmt.Errorf("a running container %s in %s: %w", container, p.Metadata.Name, pod.ErrNotFound)
	case p.Metadata.Name != name:
		return b.stream(ctx, p.Metadata.Name, container, command) // it is beside another
	case hasEnded(failure):
		return nil, fmt.Errorf("a running container %s in %s: %w", container, name, pod.ErrNotFound)
	}
	return nil, failure
}

// hasEnded recognises the node's word that a container has ended, which the pod's status shows a moment later.
func hasEnded(failure error) bool {
	return slices.ContainsFunc([]string{
		"container not found", "container is not running", "CONTAINER_EXITED",
		"in a stopped state", "in a stopped container",
	}, func(words string) bool { return strings.Contains(failure.Error(), words) })
}

// A stream is the standard input and output of a kubectl exec.
type stream struct {
	io.Reader
	io.Writer
	close func()
}

func (s stream) Close() error {
	s.close()
	return nil
}

func (b *Backend) stream(ctx context.Context, name, container string, command []string) (io.ReadWriteCloser, error) {
	doing := "run a command in " + name
	defer trace.Start(ctx, "engine", doing)()
	// The output has a pipe of its own, since Wait would close StdoutPipe's with bytes unread.
	stdout, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	life, kill := context.WithCancel(context.WithoutCancel(ctx))
	var stderr bytes.Buffer
	cmd := b.kubectl(life, execArgs(name, container, slices.Concat([]string{"sh", "-c", announced, "sh"}, command))...)
	cmd.Stdout, cmd.Stderr = theirs, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C at the terminal is not meant for it
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	theirs.Close()
	if err != nil {
		kill()
		stdout.Close()
		return nil, b.failed(ctx, doing, err, "")
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()

	starting, cancel := context.WithTimeoutCause(ctx, callTimeout, errNoAnswer)
	defer cancel()
	spare := context.AfterFunc(starting, kill)
	_, err = stdout.Read(make([]byte, 1))
	if err != nil {
		err = errors.Join(err, <-ended)
	}
	if !spare() || err != nil {
		kill()
		stdout.Close()
		if err == nil {
			<-ended
		}
		return nil, b.failed(starting, doing, errors.Join(err, starting.Err()), stderr.String())
	}
	return stream{stdout, stdin, func() {
		// The end of its input is what ends the command, so kubectl gets a moment to pass that on.
		stdin.Close()
		stdout.Close()
		time.AfterFunc(2*time.Second, kill)
	}}, nil
}
