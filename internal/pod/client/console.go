package client

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/screen"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// IsTerminal reports whether the streams can carry a Command whose Terminal is set.
func (s Streams) IsTerminal() bool { return isTerminal(s.In) && isTerminal(s.Out) }

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// guarded returns out, behind a guard if the stream that it leads to is a terminal.
func guarded(stream, out io.Writer) io.Writer {
	if isTerminal(stream) {
		return &screen.Guard{Out: out}
	}
	return out
}

// A console is the user's terminal while a pod has it. It follows the modes
// that the pod sets, since a pod that is left or killed never undoes them.
type console struct {
	fd     int
	out    io.Writer
	cooked *term.State
	modes  screen.Modes
	// titled is nil if the terminal's title is left to the pod.
	titled *screen.Titled
}

func openConsole(streams Streams) (*console, error) {
	if !streams.IsTerminal() {
		return nil, notice.Errorf("this needs a terminal for both input and output").
			Hinting("run it without a pipe or a redirection")
	}
	c := &console{fd: int(streams.In.(*os.File).Fd()), out: streams.Out}
	var err error
	c.cooked, err = term.MakeRaw(c.fd)
	if err == nil && streams.Title != "" {
		c.titled = screen.Title(c.out, notice.EscapeLine(streams.Title))
		c.out = c.titled
	}
	return c, err
}

func (c *console) Write(output []byte) (int, error) {
	_, _ = c.modes.Write(output)
	return c.out.Write(output)
}

// size is zero if the terminal doesn't know, and the supervisor then picks one.
func (c *console) size() wire.Size {
	columns, rows, _ := term.GetSize(c.fd)
	return wire.Size{Rows: uint16(rows), Columns: uint16(columns)}
}

// restore can fail only on a terminal that has been closed.
func (c *console) restore() {
	_, _ = io.WriteString(c.out, c.modes.Leave())
	if c.titled != nil {
		c.titled.Restore()
	}
	_ = term.Restore(c.fd, c.cooked)
}
