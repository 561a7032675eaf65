// Package watcher is the one process that listens to a user's supervisors while they have agents.
// It imports commits at each turn's end and sends notifications, and it exits with the last pod.
// Nothing depends on it: every verb is right without it.
package watcher

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// Command is the hidden command that runs the watcher.
const Command = "watcher"

func runPath(h home.Home, name string) string { return h.Run(".watcher", name) }

// Wake has the watcher look for new pods, and starts it if none runs. It doesn't wait for it.
func Wake(ctx context.Context, h home.Home) error {
	if wakeRunning(ctx, h) {
		return nil
	}
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("start the watcher: %w", err)
	}
	cmd := exec.Command(self, Command)
	// It must keep no folder in use, and OMH_HOME may be relative.
	cmd.Dir, cmd.Env = "/", append(os.Environ(), "OMH_HOME="+h.Dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start the watcher: %w", err)
	}
	go cmd.Wait() //nolint:errcheck // the next launch starts another
	return nil
}

// wakeRunning only connects, since that is all that there is to say.
func wakeRunning(ctx context.Context, h home.Home) bool {
	conn, err := unixsock.Dial(ctx, runPath(h, "socket"))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}
