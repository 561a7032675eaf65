package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// maxForwarded is how many signals a command may ignore before omh lets go of it.
const maxForwarded = 2

func (l *link) sendInput(ctx context.Context, in io.Reader) {
	var keys keyWatcher
	pastes := paster{courier: l.streams.Courier}
	buffer := make([]byte, wire.Chunk)
	for {
		n, err := in.Read(buffer)
		input := buffer[:n]
		var leaving error
		if l.command.Agent && l.command.Terminal {
			n, leaving = keys.beforeLeaving(input)
			input = pastes.rewrite(ctx, input[:n])
		}
		if len(input) > 0 && !l.send(ctx, wire.Stdin, input) {
			return
		}
		switch {
		case leaving != nil:
			l.end(leaving)
		case err == nil:
			continue
		case l.console != nil:
			l.end(l.hangUp())
		case errors.Is(err, io.EOF):
			l.send(ctx, wire.StdinEnd, nil)
		default:
			l.end(fmt.Errorf("read the command's input: %w", err)) // half an input must not pass for all of it
		}
		return
	}
}

func (l *link) send(ctx context.Context, kind wire.Kind, input []byte) (sent bool) {
	select {
	case l.inFlight <- struct{}{}:
		return l.conn.Send(kind, input) == nil
	case <-ctx.Done():
		return false
	}
}

// watchSignals sends in the background, so a pod that reads nothing can't keep omh from being stopped.
func (l *link) watchSignals(ctx context.Context, signals <-chan os.Signal) {
	for forwarded := 0; ; {
		var caught os.Signal
		select {
		case <-ctx.Done():
			return
		case caught = <-signals:
		}
		switch {
		case caught == syscall.SIGWINCH:
			go l.sendSize()
		case l.console != nil:
			l.end(l.hangUp())
		case forwarded == maxForwarded:
			l.end(context.Canceled)
		default:
			forwarded++
			go func() { _ = l.conn.Send(wire.Signal, []byte(unix.SignalName(caught.(syscall.Signal)))) }()
		}
	}
}

func (l *link) sendSize() {
	if l.console == nil {
		return
	}
	l.resizing.Lock()
	defer l.resizing.Unlock()
	_ = l.conn.SendJSON(wire.Resize, l.console.size()) // receive reports a pod that has gone
}
