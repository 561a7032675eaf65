package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// Streams are the host's ends of a command. A nil In is empty, and a nil Out or Err discards.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
	// Signals passes the interrupts, terminations and hang-ups that omh gets on
	// to a command on pipes, as suits one that the user started. An agent always gets them.
	Signals bool
	// Courier serves the pastes into an agent on a terminal. It may be nil.
	Courier Courier
	// Title starts the title of the terminal, while a command has that.
	Title string
}

// Run runs a command in the pod and returns its exit status, which is 128 plus
// the signal's number if a signal ended it.
//
// When ctx ends the command is stopped, unless it is an agent on a terminal.
// That one is left running, as it is by Ctrl-] or a signal to omh, which give ErrDetached.
func (c Supervisor) Run(ctx context.Context, command Command, streams Streams) (int, error) {
	return c.relay(ctx, wire.Request{Op: wire.OpRun, Command: command}, streams)
}

// Attach joins the interactive agent and redraws it, and then goes on as Run does.
func (c Supervisor) Attach(ctx context.Context, streams Streams) (int, error) {
	return c.relay(ctx, wire.Request{Op: wire.OpAttach, Command: Command{Agent: true, Terminal: true}}, streams)
}

// A link joins the host's streams to one process in the pod.
type link struct {
	conn    *wire.Conn
	command Command
	streams Streams
	console *console
	// inFlight holds a token for each input frame that the process has yet to take.
	inFlight chan struct{}
	// resizing makes the last size that is read the last one sent.
	resizing sync.Mutex
	// end stops the link early, for the given reason.
	end context.CancelCauseFunc
}

func (c Supervisor) relay(ctx context.Context, request wire.Request, streams Streams) (int, error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	l := &link{command: request.Command, streams: streams, inFlight: make(chan struct{}, wire.Window), end: end}

	// Signals are caught for as long as the terminal is raw.
	signals := make(chan os.Signal, 8)
	if l.command.Terminal || l.command.Agent || streams.Signals {
		signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGWINCH)
		defer signal.Stop(signals)
	}
	var err error
	if l.command.Terminal {
		if l.console, err = openConsole(streams); err != nil {
			return 0, err
		}
		defer l.console.restore()
		l.streams.Out, request.Size = l.console, l.console.size()
	}
	l.streams.Out, l.streams.Err = guarded(streams.Out, l.streams.Out), guarded(streams.Err, l.streams.Err)
	if l.conn, _, err = c.open(ctx, request); err != nil {
		return 0, err
	}
	if request.Op == wire.OpAttach {
		_ = l.conn.Send(wire.Signal, []byte("SIGCONT")) // an agent that has suspended itself has no shell to do it
	}
	context.AfterFunc(ctx, func() { _ = l.conn.Close() })

	in, release := interruptible(streams.In)
	defer release()
	go l.sendInput(ctx, in)
	go l.watchSignals(ctx, signals)

	status, err := l.receive()
	if err != nil && ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	return status, err
}

func (l *link) receive() (status int, err error) {
	for {
		kind, payload, err := l.conn.Receive()
		switch {
		case err != nil:
			return 0, fmt.Errorf("%w: it stopped while the command ran (%w)", ErrUnreachable, err)
		case kind == wire.Stdout:
			err = deliver(l.streams.Out, payload)
		case kind == wire.Stderr:
			err = deliver(l.streams.Err, payload)
		case kind == wire.Consumed:
			select {
			case <-l.inFlight:
			default: // never wait on a count that the pod controls
			}
		case kind == wire.Displaced:
			return 0, ErrDisplaced
		case kind == wire.Exit && json.Unmarshal(payload, &status) == nil && status >= 0 && status <= 255:
			return status, nil
		default:
			return 0, fmt.Errorf("%w: %w", ErrUnreachable, errGarbled)
		}
		if err != nil && l.console != nil {
			return 0, l.hangUp()
		} else if err != nil {
			return 0, err
		}
	}
}

func deliver(to io.Writer, output []byte) error {
	if to == nil {
		return nil
	}
	_, err := to.Write(output)
	return err
}

// hangUp is the outcome when the user's terminal goes, or omh is told to.
func (l *link) hangUp() error {
	if l.command.Agent {
		return ErrDetached
	}
	return context.Canceled
}
