// Package attention carries a harness's events from its hooks to the supervisor.
package attention

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// patience keeps a supervisor that doesn't answer from holding up the agent.
const patience = 5 * time.Second

// Main takes "hold", or what has happened, and then flags.
func Main(args []string) int {
	if len(args) == 0 {
		fmt.Fprintln(os.Stderr, "usage: attention WHAT [FLAG...]")
		return 2
	}
	flags := flag.NewFlagSet("attention", flag.ContinueOnError)
	socket := flags.String("socket", paths.SupervisorSocket, "the supervisor's socket")
	holds := flags.Int("holds", 0, "how many other hooks run at the end of a turn")
	noReply := flags.String("no-reply", "", "the text that says that the model gave none")
	var h holder
	flags.Func("aside", "a mark of a payload that isn't the agent's", collect(&h.aside))
	flags.Func("prolongs", "a mark of a reply that prolongs the turn", collect(&h.prolongs))
	if flags.Parse(args[1:]) != nil {
		return 2
	}
	if args[0] == "hold" {
		return h.run(*socket, flags.Arg(0))
	}
	err := report(*socket, wire.Event{What: wire.Happening(args[0]), Holds: *holds}, *noReply)
	if err != nil {
		fmt.Fprintln(os.Stderr, "attention:", err)
		return 1
	}
	return 0
}

func collect(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, value)
		return nil
	}
}

// report reads the event's text from standard input, up to a NUL. The input ends when
// omh's own hooks have, and a turn is not over until then.
func report(socket string, event wire.Event, noReply string) error {
	input := bufio.NewReader(os.Stdin)
	text, err := input.ReadString(0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	event.Text = wire.Clip(strings.TrimSuffix(text, "\x00"))
	event.NoReply = noReply != "" && event.Text == noReply
	if event.What != wire.TurnEnded {
		return tell(socket, event)
	}
	hold, err := open(socket, wire.Request{Op: wire.OpHold})
	if err != nil {
		return err
	}
	defer release(hold, false)
	event.Holds++
	if err := tell(socket, event); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, input)
	return err
}

// tell sends an event, and prints what the supervisor has for the agent.
func tell(socket string, event wire.Event) error {
	conn, err := open(socket, wire.Request{Op: wire.OpEvent, Event: event})
	if err != nil {
		return err
	}
	defer conn.Close()
	_, reply, err := conn.Receive()
	if err == nil {
		_, err = os.Stdout.Write(reply)
	}
	return err
}

func open(socket string, request wire.Request) (*wire.Conn, error) {
	raw, err := unixsock.Dial(context.Background(), socket)
	if err != nil {
		return nil, err
	}
	_ = raw.SetDeadline(time.Now().Add(patience))
	conn := &wire.Conn{Conn: raw}
	request.Version = wire.Version
	err = conn.SendJSON(wire.Open, request)
	if err == nil {
		_, _, err = conn.Receive()
	}
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	return conn, nil
}
