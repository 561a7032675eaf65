package loopback

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

const controlLimit = 20 * time.Second

// Start returns the address of the page whose state is in a folder. If it is not
// up, Start runs argv apart from the terminal; argv must call Serve with that folder.
func Start(ctx context.Context, state string, argv []string) (address string, err error) {
	ctx, cancel := context.WithTimeout(ctx, controlLimit)
	defer cancel()
	unlock, err := atomicfile.Lock(ctx, filepath.Join(state, controlFile))
	if err != nil {
		return "", err
	}
	defer unlock()
	r, up := running(state)
	if up && r.Build == build() {
		return r.Address, nil
	}
	// Another omh's server may lack pages that this one has.
	if up {
		if err := end(ctx, state, r); err != nil {
			return "", err
		}
	}
	if err := os.RemoveAll(filepath.Join(state, recordFile)); err != nil {
		return "", err
	}

	log, err := os.Create(filepath.Join(state, logFile))
	if err != nil {
		return "", err
	}
	defer log.Close()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the log says more than the status
		close(ended)
	}()
	for {
		select {
		case <-ended:
			said, _ := os.ReadFile(log.Name())
			return "", notice.Errorf("the page's server ended: %s", strings.TrimSpace(string(said))).At(log.Name(), 0)
		case <-ctx.Done():
			_ = cmd.Process.Kill()
			return "", fmt.Errorf("start the page's server: %w", ctx.Err())
		case <-time.After(5 * time.Millisecond):
			if r, up := running(state); up {
				return r.Address, nil
			}
		}
	}
}

// Stop ends the page's server, and reports whether there was one.
func Stop(ctx context.Context, state string) (stopped bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, controlLimit)
	defer cancel()
	unlock, err := atomicfile.Lock(ctx, filepath.Join(state, controlFile))
	if err != nil {
		return false, err
	}
	defer unlock()
	r, up := running(state)
	if !up {
		return false, nil
	}
	err = end(ctx, state, r)
	return err == nil, err
}

func end(ctx context.Context, state string, r record) error {
	if err := syscall.Kill(r.PID, syscall.SIGTERM); err != nil {
		return fmt.Errorf("stop process %d: %w", r.PID, err)
	}
	release, err := atomicfile.Lock(ctx, filepath.Join(state, aliveFile))
	if err != nil {
		return err
	}
	release()
	return nil
}

func running(state string) (r record, up bool) {
	content, err := os.ReadFile(filepath.Join(state, recordFile))
	if err != nil || json.Unmarshal(content, &r) != nil || r.PID <= 0 {
		return r, false
	}
	alive := flock.New(filepath.Join(state, aliveFile))
	defer alive.Close()
	free, err := alive.TryLock()
	return r, err == nil && !free
}
