// Package wire is the protocol between the host and a pod's supervisor.
//
// A connection carries one request. The host sends an Open frame, and the
// supervisor answers with Ready or Failed. For a process, streams follow until
// Exit. For a port, the rest of the connection is the port's own bytes.
package wire

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"sync"
)

// A Kind says what a frame holds.
type Kind byte

// The host's frames.
const (
	Open     Kind = iota + 1 // a Request
	Stdin                    // bytes; at most Window of these await Consumed
	StdinEnd                 // nothing; it counts against Window too
	Resize                   // a Size
	Signal                   // a signal's name, as numbers differ between systems
)

// The supervisor's frames.
const (
	Ready     Kind = iota + 64 // a Status
	Failed                     // a Failure
	Stdout                     // bytes
	Stderr                     // bytes
	Consumed                   // nothing: one Stdin frame has reached the process
	Exit                       // the exit status, as a shell gives it
	Displaced                  // nothing: another terminal has attached
	Progress                   // a TaskReport
)

const (
	// MaxFrame bounds what either side reads at once. It leaves room for the longest command line.
	MaxFrame = 4 << 20
	// Chunk is the most of a stream that goes in one frame.
	Chunk = 64 << 10
	// Window bounds the input in flight. The supervisor can then always read on,
	// and sees a signal or a hang-up even when the process reads nothing.
	Window = 16

	headerSize = 5
)

// A Conn exchanges frames. Any goroutine may send, and one may receive.
type Conn struct {
	net.Conn
	sending sync.Mutex
	buffer  []byte
}

// Send writes one frame.
func (c *Conn) Send(kind Kind, payload []byte) error {
	frame := net.Buffers{binary.BigEndian.AppendUint32([]byte{byte(kind)}, uint32(len(payload)))}
	if len(payload) > 0 {
		frame = append(frame, payload)
	}
	c.sending.Lock()
	defer c.sending.Unlock()
	_, err := frame.WriteTo(c.Conn)
	return err
}

// SendJSON writes one frame that holds value.
func (c *Conn) SendJSON(kind Kind, value any) error {
	payload, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return c.Send(kind, payload)
}

// Receive reads exactly one frame. The payload is valid until the next call.
func (c *Conn) Receive() (Kind, []byte, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(c.Conn, header[:]); err != nil {
		return 0, nil, err
	}
	size := binary.BigEndian.Uint32(header[1:])
	if size > MaxFrame {
		return 0, nil, fmt.Errorf("a frame of %d bytes is past the limit of %d", size, MaxFrame)
	}
	if int(size) > len(c.buffer) {
		c.buffer = make([]byte, size)
	}
	_, err := io.ReadFull(c.Conn, c.buffer[:size])
	return Kind(header[0]), c.buffer[:size], err
}
