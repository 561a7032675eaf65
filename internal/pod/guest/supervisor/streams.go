package supervisor

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

const (
	// lingerTime is how long a silent stream stays open after its process has
	// exited, which happens only when the process left another in the background.
	lingerTime = 100 * time.Millisecond
	// maxLeftover is the most that a pipe can hold, so anything past it is from such another.
	maxLeftover = 1 << 20
)

// relayOutput passes on all that p writes to from, however slow deliver is.
func relayOutput(p *process, from *os.File, deliver func([]byte)) {
	go func() {
		<-p.exited
		_ = from.SetReadDeadline(time.Now()) // wakes the read below
	}()
	buffer := make([]byte, wire.Chunk)
	for {
		n, err := from.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			break
		} else if err != nil {
			return
		}
		deliver(buffer[:n])
	}
	for left, end := maxLeftover, time.Now().Add(stopGrace); left > 0; {
		_ = from.SetReadDeadline(time.Now().Add(lingerTime))
		late := time.Now().After(end)
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		deliver(buffer[:n])
		left -= n
		if late && n < len(buffer) {
			return // the stream has been emptied, so the process's own output is all through
		}
	}
}

// relayInput serves the host's frames for a job until the host goes.
func relayInput(conn *wire.Conn, j *job, stdin *os.File) {
	queue := make(chan []byte, wire.Window)
	defer close(queue)
	go func() {
		for input := range queue {
			if input == nil {
				_ = stdin.Close()
			} else {
				_, _ = stdin.Write(input) // a process needn't read all its input
			}
			_ = conn.Send(wire.Consumed, nil)
		}
	}()
	for {
		kind, payload, err := conn.Receive()
		if err != nil {
			return
		}
		var size wire.Size
		switch {
		case kind == wire.Stdin && len(payload) > 0:
			if j.typed != nil {
				j.typed(payload)
			}
			queue <- slices.Clone(payload)
		case kind == wire.StdinEnd && j.terminal == nil:
			queue <- nil
		case kind == wire.Resize && j.terminal != nil && json.Unmarshal(payload, &size) == nil:
			j.terminal.resize(size)
		case kind == wire.Signal:
			if sig := unix.SignalNum(string(payload)); sig != 0 {
				j.signal(sig)
			}
		}
	}
}
