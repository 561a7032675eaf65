package supervisor

import (
	"cmp"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/git-omh/git-omh/internal/pod/screen"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// A terminal is a pseudo-terminal that at most one client views at a time.
type terminal struct {
	master *os.File
	viewer atomic.Pointer[wire.Conn]
	size   atomic.Pointer[wire.Size]
	// writes counts the program's output, to tell when it has gone silent.
	writes atomic.Int64
	// lastKey is when the user last typed, in nanoseconds since 1970.
	lastKey atomic.Int64

	// showing keeps a new viewer's redraw and the live output in order.
	showing sync.Mutex
	backlog screen.Backlog
	ended   bool
}

func openTerminal(size wire.Size) (t *terminal, tty *os.File, err error) {
	master, tty, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer master.Close()
	// Only a descriptor that is non-blocking when it becomes a File has deadlines.
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		_ = tty.Close()
		return nil, nil, err
	}
	_ = unix.SetNonblock(fd, true)
	t = &terminal{master: os.NewFile(uintptr(fd), master.Name())}
	t.resize(size)
	return t, tty, nil
}

func (s *supervisor) runOnTerminal(conn *wire.Conn, command wire.Command, size wire.Size) error {
	t, tty, err := openTerminal(size)
	if err != nil {
		return err
	}
	t.showing.Lock() // nobody attaches before the first viewer is in place
	j, err := s.admit(command, t, stdio{tty, tty, tty})
	_ = tty.Close()
	if err != nil {
		_ = t.master.Close()
		return err
	}
	t.viewer.Store(conn)
	s.ready(conn)
	t.showing.Unlock()

	go s.display(j)
	if command.Opening.Text != "" {
		go t.typeOpening(j, command.Opening)
	}
	t.view(conn, j)
	if !command.Agent {
		j.stop(syscall.SIGHUP)
	}
	return nil
}

// display shows a job's output to whoever views it, and then how it ended.
func (s *supervisor) display(j *job) {
	t := j.terminal
	defer close(j.reported)
	defer t.master.Close()
	relayOutput(j.process, t.master, func(output []byte) {
		s.touch()
		t.writes.Add(1)
		t.showing.Lock()
		defer t.showing.Unlock()
		_, _ = t.backlog.Write(output)
		if viewer := t.viewer.Load(); viewer != nil {
			_ = viewer.Send(wire.Stdout, output)
		}
	})
	s.await(j)
	t.showing.Lock()
	defer t.showing.Unlock()
	t.ended = true
	if viewer := t.viewer.Load(); viewer != nil {
		_ = viewer.SendJSON(wire.Exit, j.status)
	}
}

func (s *supervisor) attach(conn *wire.Conn, size wire.Size) error {
	agent := s.currentAgent()
	if agent == nil || agent.terminal == nil {
		return &wire.Failure{Reason: wire.NoAgent, Message: "no interactive agent is running in this pod"}
	}
	t := agent.terminal
	s.ready(conn)
	if old := t.viewer.Load(); old != nil {
		_ = old.SetWriteDeadline(time.Now().Add(time.Second)) // a frozen viewer must not hold up its successor
	}

	t.showing.Lock()
	if old := t.viewer.Swap(conn); old != nil {
		_ = old.Send(wire.Displaced, nil)
		_ = old.Close()
	}
	for chunk := range slices.Chunk(t.backlog.Redraw(), wire.Chunk) {
		_ = conn.Send(wire.Stdout, chunk)
	}
	if t.ended {
		_ = conn.SendJSON(wire.Exit, agent.status)
	}
	t.showing.Unlock()

	t.nudge(size)
	t.view(conn, agent)
	return nil
}

func (t *terminal) view(conn *wire.Conn, j *job) {
	relayInput(conn, j, t.master)
	t.viewer.CompareAndSwap(conn, nil)
}

// nudge makes the program redraw at the viewer's size. Most programs pass over
// a SIGWINCH that changes nothing, so an equal size is first made narrower.
func (t *terminal) nudge(size wire.Size) {
	size = orStandard(size)
	if size == *t.size.Load() {
		t.resize(wire.Size{Rows: size.Rows, Columns: size.Columns - 1})
		time.Sleep(100 * time.Millisecond)
	}
	t.resize(size)
}

func (t *terminal) resize(size wire.Size) {
	size = orStandard(size)
	t.size.Store(&size)
	if raw, err := t.master.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, &unix.Winsize{Row: size.Rows, Col: size.Columns})
		})
	}
}

func orStandard(size wire.Size) wire.Size {
	return wire.Size{Rows: cmp.Or(size.Rows, 24), Columns: cmp.Or(size.Columns, 80)}
}
