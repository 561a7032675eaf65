package attention

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// blockingStatus is how a script asks every harness to go on with the turn.
const blockingStatus = 2

// A holder runs a hook of the turn's end, and keeps the turn from counting as over meanwhile.
type holder struct{ aside, prolongs []string }

// run passes on the hook's input, output and status as they are. It runs the hook even if no supervisor answers.
func (h holder) run(socket, command string) int {
	payload, _ := io.ReadAll(os.Stdin) // the hook is the judge of a payload that is cut short
	var conn *wire.Conn
	if !hasMark(string(payload), h.aside) {
		conn, _ = open(socket, wire.Request{Op: wire.OpHold})
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	var reply bytes.Buffer
	hook := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	hook.Stdin, hook.Stdout, hook.Stderr = bytes.NewReader(payload), &reply, os.Stderr
	hook.Cancel = func() error { return hook.Process.Signal(syscall.SIGTERM) }
	hook.WaitDelay = 100 * time.Millisecond // for what the hook leaves running with its output open
	if err := hook.Run(); hook.ProcessState == nil {
		fmt.Fprintln(os.Stderr, "attention:", err)
		return 1
	}
	status := hook.ProcessState.ExitCode()
	if conn != nil {
		release(conn, status == blockingStatus || h.isProlonging(reply.Bytes()))
	}
	_, _ = os.Stdout.Write(reply.Bytes())
	return status
}

func (h holder) isProlonging(reply []byte) bool {
	var compact bytes.Buffer
	return json.Compact(&compact, reply) == nil && hasMark(compact.String(), h.prolongs)
}

// release waits for the supervisor to hang up, so that it has heard of this turn before the harness starts another.
func release(conn *wire.Conn, prolonged bool) {
	defer conn.Close()
	kind := wire.StdinEnd
	if prolonged {
		kind = wire.Stdin
	}
	_ = conn.SetDeadline(time.Now().Add(patience))
	if conn.Send(kind, nil) == nil {
		_, _, _ = conn.Receive()
	}
}

// hasMark reports whether text holds one of the marks, in which * stands for any text.
func hasMark(text string, marks []string) bool {
	return slices.ContainsFunc(marks, func(mark string) bool {
		rest, found := text, true
		for piece := range strings.SplitSeq(mark, "*") {
			if _, rest, found = strings.Cut(rest, piece); !found {
				break
			}
		}
		return found
	})
}
