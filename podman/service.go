package podman

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

const serviceIdleTime = 2 * time.Minute

// service is the user's Podman service: the standard one if it is enabled, and
// otherwise one that omh starts on a socket of its own.
type service struct {
	standard string
	dir      string
}

func findService() (service, error) {
	uid := strconv.Itoa(os.Getuid())
	for _, parent := range []string{os.Getenv("XDG_RUNTIME_DIR"), "/run/user/" + uid} {
		if dir := filepath.Join(parent, "omh"); filepath.IsAbs(dir) && makePrivate(dir) {
			return service{standard: filepath.Join(parent, "podman", "podman.sock"), dir: dir}, nil
		}
	}
	dir := "/tmp/omh-" + uid
	if !makePrivate(dir) {
		return service{}, notice.Errorf("there is no private folder for Podman's socket, and %s is not yours alone",
			dir).
			Hinting("set XDG_RUNTIME_DIR to a folder that only you can open")
	}
	return service{dir: dir}, nil
}

// makePrivate reports whether dir is now a folder that no other user can enter.
func makePrivate(dir string) bool {
	_ = os.Mkdir(dir, 0o700) // it is judged by what is there afterwards
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && info.Mode().Perm() == 0o700 &&
		int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

func (s service) socket() string { return filepath.Join(s.dir, "podman.sock") }

func dialSocket(ctx context.Context, path string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", path)
}

// dial connects to the service, and starts it if it has to.
func (s service) dial(ctx context.Context) (net.Conn, error) {
	for _, path := range []string{s.standard, s.socket()} {
		if conn, err := dialSocket(ctx, path); err == nil {
			return conn, nil
		}
	}
	unlock, err := atomicfile.Lock(ctx, filepath.Join(s.dir, "podman.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	// Another omh may have started it meanwhile. Starting replaces the socket,
	// so a call that was cancelled, or found the service busy, must not.
	conn, err := dialSocket(ctx, s.socket())
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
		return s.start(ctx)
	}
	return conn, err
}

func (s service) start(ctx context.Context) (net.Conn, error) {
	program, err := exec.LookPath("podman")
	if err != nil {
		return nil, notice.Errorf("Podman is not installed, and omh runs each agent in a rootless Podman pod").
			Hinting("install Podman %s or newer; on Debian or Ubuntu: sudo apt install podman uidmap", oldestVersion)
	}
	log, err := os.Create(filepath.Join(s.dir, "podman.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	_ = os.Remove(s.socket()) // a killed service leaves it behind

	// The log is shown if the service fails to start, and warnings would bury the cause.
	cmd := exec.Command(program, "system", "service", "--log-level=error",
		fmt.Sprintf("--time=%.0f", serviceIdleTime.Seconds()), "unix://"+s.socket())
	cmd.Dir, cmd.Stderr = "/", log
	// Even an empty one would make podman a client, which has no such command.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "CONTAINER_HOST=") })
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return nil, refused("start", err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState says how it ended
		close(exited)
	}()

	for deadline := time.After(greetingTimeout); ; {
		if conn, err := dialSocket(ctx, s.socket()); err == nil {
			return conn, nil
		}
		select {
		case <-time.After(2 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-exited:
			said, _ := os.ReadFile(log.Name())
			return nil, refused("start", fmt.Errorf("%s (%s)", strings.TrimSpace(string(said)), cmd.ProcessState))
		case <-deadline:
			_ = cmd.Process.Kill()
			return nil, refused("start", fmt.Errorf("its service did not answer within %s", greetingTimeout))
		}
	}
}
