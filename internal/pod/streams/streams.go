// Package streams carries many connections over one, between the host and an engine that copies.
package streams

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// A Session is one end of a link. Either end can open a stream.
type Session struct{ *yamux.Session }

// New starts a session over link. Exactly one of the two ends is the host.
func New(link io.ReadWriteCloser, isHost bool) Session {
	config := yamux.DefaultConfig()
	config.LogOutput = io.Discard
	config.MaxStreamWindowSize = 4 << 20
	// A link that has gone silent is given up within half a minute.
	config.KeepAliveInterval, config.ConnectionWriteTimeout = 10*time.Second, 20*time.Second
	start := yamux.Server
	if isHost {
		start = yamux.Client
	}
	session, _ := start(link, config) // it fails only for a bad configuration
	return Session{session}
}

// Open opens a stream.
func (s Session) Open() (net.Conn, error) {
	stream, err := s.OpenStream()
	if err != nil {
		return nil, err
	}
	return halfClosing{stream}, nil
}

// Serve calls handle, in a goroutine, for each stream that the other end opens. It returns when the link ends.
func (s Session) Serve(handle func(net.Conn)) {
	defer s.Close()
	for {
		stream, err := s.AcceptStream()
		if err != nil {
			return
		}
		go func() {
			defer stream.Close()
			handle(halfClosing{stream})
		}()
	}
}

// halfClosing names what a stream's Close does, so that a reply can still follow the end of input.
type halfClosing struct{ *yamux.Stream }

func (h halfClosing) CloseWrite() error { return h.Close() }

// Send writes a message as a line of JSON.
func Send(w io.Writer, message any) error { return json.NewEncoder(w).Encode(message) }

// Receive reads such a line a byte at a time, since another protocol follows right behind it.
func Receive(r io.Reader, message any) error {
	const longest = 64 << 10
	var line []byte
	for next := make([]byte, 1); len(line) < longest; line = append(line, next[0]) {
		if _, err := io.ReadFull(r, next); err != nil {
			return err
		}
		if next[0] == '\n' {
			return json.Unmarshal(line, message)
		}
	}
	return errors.New("the message is too long")
}

// A Greeting is the first thing that a keeper says.
type Greeting struct {
	// Volume is a random name that changes if the volume is made anew.
	Volume string `json:"volume"`
}

// A Call starts a stream. It asks to be connected to Address, or with none to the copies.
type Call struct {
	Address string `json:"address,omitempty"`
	// Login asks the host instead for a token of that login, other than Refused.
	Login   string `json:"login,omitempty"`
	Refused string `json:"refused,omitempty"`
}

// An Answer follows a call with an address. The connection comes next, unless there is an error.
type Answer struct {
	Error string `json:"error,omitempty"`
	// Token answers a call for a login. It is empty if the user has made none.
	Token string `json:"token,omitempty"`
}

// Connect makes a call with an address on a new stream, and closes that if it fails.
func Connect(stream net.Conn, address string) error {
	var answer Answer
	err := Send(stream, Call{Address: address})
	if err == nil {
		err = Receive(stream, &answer)
	}
	if err == nil && answer.Error != "" {
		err = Refusal(answer.Error)
	}
	if err != nil {
		stream.Close()
	}
	return err
}

// A Refusal is the other end's word for why it can't connect. The link itself works.
type Refusal string

func (r Refusal) Error() string { return notice.EscapeLine(string(r)) }

// Join answers a call with the result of dialling its address, and carries the connection to its end.
func Join(stream, conn net.Conn, dialErr error) {
	if dialErr != nil {
		_ = Send(stream, Answer{Error: dialErr.Error()}) // a caller that has gone needs no answer
		return
	}
	defer conn.Close()
	if Send(stream, Answer{}) == nil {
		unixsock.Pipe(stream, conn)
	}
}

// Secrets are the command and the variables of a container whose spec must hold neither.
type Secrets struct {
	Command []string          `json:"command"`
	Env     map[string]string `json:"env"`
}
