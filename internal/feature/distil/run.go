package distil

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// A runner runs a command in place of the shell, and shortens its output if it succeeds.
type runner struct {
	home           string
	stdout, stderr *os.File
	patience       time.Duration
}

// run returns the status that a shell would give the command.
func (r runner) run(words []string) int {
	held := &hold{patience: r.patience}
	defer held.release()
	cmd := exec.Command(words[0], words[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) {
		cmd.Err = nil // the shell honours a relative PATH entry
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, heldWriter{held, r.stdout}, heldWriter{held, r.stderr}
	if sameFile(r.stdout, r.stderr) {
		cmd.Stderr = cmd.Stdout // one pipe keeps the order of the two
	}
	cmd.WaitDelay = time.Second // a build's daemon may keep the pipes open

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(r.stderr, err)
		if errors.Is(err, fs.ErrPermission) {
			return 126
		}
		return 127
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }() // ProcessState tells how it went
	for {
		select {
		case sig := <-signals:
			held.release()
			_ = cmd.Process.Signal(sig) // it may have just ended
		case <-ended:
			if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
				return 128 + int(status.Signal())
			}
			if cmd.ProcessState.Success() {
				held.replace(r.stdout, func(output string) string { return distil(r.home, output, noiseOf(words)) })
			}
			return cmd.ProcessState.ExitCode()
		}
	}
}

func sameFile(a, b *os.File) bool {
	aInfo, aErr := a.Stat()
	bInfo, bErr := b.Stat()
	return aErr == nil && bErr == nil && os.SameFile(aInfo, bInfo)
}
