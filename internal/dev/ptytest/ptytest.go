// Package ptytest runs a command on a pseudo-terminal, as a user at a keyboard would.
package ptytest

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// A Window is a terminal of 30 rows and 100 columns with one command in it.
type Window struct {
	t           testing.TB
	cmd         *exec.Cmd
	master, tty *os.File
	before      term.State

	mu    sync.Mutex
	shown strings.Builder
}

// Open starts cmd, and kills it when the test ends.
func Open(t testing.TB, cmd *exec.Cmd) *Window {
	t.Helper()
	return OpenSized(t, cmd, 30, 100)
}

// OpenSized is Open for a window of another size.
func OpenSized(t testing.TB, cmd *exec.Cmd, rows, columns uint16) *Window {
	t.Helper()
	w := &Window{t: t, cmd: cmd}
	var err error
	w.master, w.tty, err = pty.Open()
	w.must(err)
	w.Resize(rows, columns)
	w.before = w.state()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = w.tty, w.tty, w.tty
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	w.must(cmd.Start())
	t.Cleanup(func() { _, _, _ = cmd.Process.Kill(), w.tty.Close(), w.master.Close() })
	go w.watch()
	return w
}

func (w *Window) watch() {
	for buffer := make([]byte, 4096); ; {
		n, err := w.master.Read(buffer)
		if err != nil {
			return
		}
		w.mu.Lock()
		w.shown.Write(buffer[:n])
		w.mu.Unlock()
	}
}

// Raw returns every byte that has been written to the window.
func (w *Window) Raw() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.shown.String()
}

var layout = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\s`) })

// Shows reports whether text has appeared. A full-screen program may move the cursor in place of a space, so spaces don't count.
func (w *Window) Shows(text string) bool {
	raw, bare := w.Raw(), layout().ReplaceAllString(text, "")
	return strings.Contains(raw, text) ||
		!strings.Contains(text, "\x1b") && strings.Contains(layout().ReplaceAllString(raw, ""), bare)
}

// patience is long because the first launch on a machine builds the image.
const patience = 6 * time.Minute

// Expect waits for text to appear.
func (w *Window) Expect(text string) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !w.Shows(text); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("%q never appeared; the window shows %q", text, w.Raw())
		}
	}
}

// Press types keys.
func (w *Window) Press(keys string) {
	_, err := w.master.WriteString(keys)
	w.must(err)
}

// Resize changes the window's size.
func (w *Window) Resize(rows, columns uint16) {
	w.must(pty.Setsize(w.tty, &pty.Winsize{Rows: rows, Cols: columns}))
}

// Signal signals the command.
func (w *Window) Signal(signal os.Signal) { w.must(w.cmd.Process.Signal(signal)) }

// ExpectExit waits for the command to end with that status, and with the terminal's modes as they were.
func (w *Window) ExpectExit(want int) {
	w.t.Helper()
	_ = w.cmd.Wait()
	if got := w.cmd.ProcessState.ExitCode(); got != want {
		w.t.Errorf("exit %d, want %d; the window shows %q", got, want, w.Raw())
	}
	if w.state() != w.before {
		w.t.Error("the terminal is not as it was")
	}
}

func (w *Window) state() term.State {
	state, err := term.GetState(int(w.tty.Fd()))
	w.must(err)
	return *state
}

func (w *Window) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}
