package supervisor

import (
	"fmt"
	"io"

	"github.com/charmbracelet/x/vt"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// screenshot sends the text on the agent's screen. The agent's output is
// interpreted here, in its own container, so that the host gets only text.
func (s *supervisor) screenshot(conn *wire.Conn) error {
	agent := s.currentAgent()
	if agent == nil || agent.terminal == nil {
		return &wire.Failure{Reason: wire.NoAgent, Message: "the agent has no terminal"}
	}
	t := agent.terminal
	t.showing.Lock()
	drawing := t.backlog.Redraw()
	t.showing.Unlock()
	text, err := render(drawing, *t.size.Load())
	if err != nil {
		return err
	}
	s.ready(conn)
	return conn.Send(wire.Stdout, []byte(text))
}

func render(drawing []byte, size wire.Size) (text string, err error) {
	// A preview is not worth the pod, which ends with this process.
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the screen can't be drawn: %v", fault)
		}
	}()
	emulator := vt.NewEmulator(int(size.Columns), int(size.Rows))
	emulator.SetScrollbackSize(1)
	// It answers some modes as a terminal would, and waits until the answer is read.
	go func() { _, _ = io.Copy(io.Discard, emulator) }()
	defer emulator.Close()
	_, err = emulator.Write(drawing)
	return emulator.String(), err
}
