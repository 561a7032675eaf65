package attentionbench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/session/watcher"
)

// idle weighs the board and the watcher over a minute, with 34 sessions of which one has a waiting agent.
func (b bench) idle(ctx context.Context, repo string) ([]measure.Row, error) {
	const period, mostPercent, mostMegabytes = time.Minute, 1, 40
	board := b.Command(ctx, repo, b.binary, "board")
	board.Env = append(board.Env, "TERM=xterm-256color")
	terminal, err := pty.StartWithSize(board, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		return nil, err
	}
	defer func() { _, _, _ = board.Process.Signal(syscall.SIGTERM), board.Wait(), terminal.Close() }()
	if err := awaitText(terminal, "34 finished"); err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, terminal) }()
	own, err := b.watcher()
	if err != nil {
		return nil, err
	}
	processes := []measure.Process{measure.Process(fmt.Sprint("/proc/", board.Process.Pid)), own}

	time.Sleep(3 * time.Second)
	before, _, err := weigh(processes)
	if err != nil {
		return nil, err
	}
	time.Sleep(period)
	after, megabytes, err := weigh(processes)
	percent := 100 * float64(after-before) / float64(period)
	return []measure.Row{{
		Work: "an idle board and watcher", Got: percent, Unit: "% of a core",
		Target: fmt.Sprintf("under %d%%", mostPercent), Met: percent < mostPercent,
	}, {
		Work: "their memory", Got: megabytes, Unit: "MB",
		Target: fmt.Sprintf("under %d MB", mostMegabytes), Met: megabytes < mostMegabytes,
	}}, err
}

func awaitText(terminal io.Reader, text string) error {
	var shown strings.Builder
	for reader := bufio.NewReader(terminal); !strings.HasSuffix(shown.String(), text); {
		c, err := reader.ReadByte()
		if err != nil {
			return fmt.Errorf("the board never showed %q: %w: %q", text, err, shown.String())
		}
		shown.WriteByte(c)
	}
	return nil
}

// watcher finds this user's by its command line and its home.
func (b bench) watcher() (measure.Process, error) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if !measure.Process(process).Runs(watcher.Command) {
			continue
		}
		environment, _ := os.ReadFile(filepath.Join(process, "environ"))
		if strings.Contains(string(environment), "HOME="+b.Home+"\x00") {
			return measure.Process(process), nil
		}
	}
	return "", errors.New("no watcher is running")
}

func weigh(processes []measure.Process) (busy time.Duration, megabytes float64, err error) {
	for _, process := range processes {
		used, busyErr := process.Busy()
		held, memoryErr := process.Megabytes()
		busy, megabytes, err = busy+used, megabytes+held, errors.Join(err, busyErr, memoryErr)
	}
	return busy, megabytes, err
}
