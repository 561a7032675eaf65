package board

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session/review"
)

// A command is a run of omh, in the checkout of a session, or else in dir.
type command struct {
	of   *entry
	dir  string
	args []string
	// onFailure may open a dialog. It gets what the command said.
	onFailure func(said string)

	// In the foreground, a quiet command's output is shown on the board. One that
	// lingers may print without a pager, and so end before it could be read.
	quiet, lingers bool
}

// An outcome is how a command ended, or else some notices.
type outcome struct {
	command
	background bool
	failed     bool
	text       string
}

func (o *outcome) add(n notice.Notice) {
	for _, line := range []string{n.Text, n.Detail, n.Hint} {
		o.text = strings.TrimSpace(o.text + "\n" + line)
	}
}

func (b *board) prepare(c command) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, b.Omh, c.args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.Dir = c.dir
	if c.of != nil {
		cmd.Dir = c.of.Checkout
	}
	// git sets these for the board's own checkout, and the command may be for another.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_DIR=") || strings.HasPrefix(variable, "GIT_WORK_TREE=")
	})
	cmd.Env = append(cmd.Env, "OMH_HOME="+b.Home.Dir)
	return cmd
}

func outcomeOf(c command, said string, err error) outcome {
	said = strings.TrimSpace(strings.ReplaceAll("\n"+said, "\nomh: ", "\n"))
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		said = strings.TrimSpace(said + "\n" + err.Error())
	}
	return outcome{command: c, failed: err != nil, text: said}
}

// inBackground leaves the board in use. doing is shown beside the session meanwhile.
func (b *board) inBackground(c command, doing string) tea.Cmd {
	if earlier := b.busy[c.of.key()]; earlier == doing && doing != "sending" {
		return nil
	}
	b.busy[c.of.key()] = doing
	cmd := b.prepare(c)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // nothing in it may take the terminal
	return func() tea.Msg {
		var said review.Tail
		cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &said, &said, time.Second
		err := cmd.Run()
		ended := outcomeOf(c, said.String(), err)
		ended.background = true
		return ended
	}
}

// inForeground gives the command the terminal until it ends.
func (b *board) inForeground(c command) tea.Cmd {
	run := &foreground{command: c, cmd: b.prepare(c), in: b.In, out: b.Out}
	return tea.Exec(run, func(err error) tea.Msg { return outcomeOf(c, run.said.String(), err) })
}

func (b *board) conclude(ended outcome) {
	if b.started != nil && ended.of == nil {
		b.started.ended = time.Now()
	}
	b.feed.poke()
	if ended.background {
		delete(b.busy, ended.of.key())
	}
	if ended.text != "" {
		b.outcome = &ended
	}
	if ended.failed && ended.onFailure != nil && b.dialog == nil {
		ended.onFailure(ended.text)
	}
}

// A foreground is a command with the terminal, which the board doesn't take back before its last words are read.
type foreground struct {
	command
	cmd     *exec.Cmd
	in, out *os.File
	said    review.Tail
}

func (f *foreground) Run() error {
	f.cmd.Stdin, f.cmd.Stdout, f.cmd.Stderr = f.in, f.out, f.out
	if f.quiet {
		f.cmd.Stdout, f.cmd.Stderr = &f.said, &f.said
		return f.cmd.Run()
	}
	began := time.Now()
	err := f.cmd.Run()
	if err != nil || f.lingers && time.Since(began) < 2*time.Second {
		fmt.Fprint(f.out, "omh: press Enter to go back to the board")
		_, _ = bufio.NewReader(f.in).ReadString('\n') // with no terminal left, the board ends too
	}
	return err
}

func (*foreground) SetStdin(io.Reader)  {}
func (*foreground) SetStdout(io.Writer) {}
func (*foreground) SetStderr(io.Writer) {}
