package client

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Suspend stops this job, as Ctrl-Z would have, and returns when the user's shell continues it.
// It reports whether the job has the terminal again, which it has after fg and not after bg.
func (s Streams) Suspend() (foreground bool) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	_ = syscall.Kill(0, syscall.SIGTSTP) // the whole group, since the shell waits for git
	select {
	case <-continued:
	case <-time.After(time.Second): // with no shell to continue it, a job isn't stopped
	}
	terminal, isFile := s.In.(*os.File)
	if !isFile {
		return false
	}
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}
