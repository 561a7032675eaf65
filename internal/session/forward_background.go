package session

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
)

// A port in the background is a process with a mark: an empty file, PORT@ADDRESS, that it keeps locked.
// The lock shows that it lives, and removing the file tells it to end. So no process is known by
// its number, and the marks go with the pod's sockets, out of the agent's reach.

func (s *Session) markPath(port int, address string) string {
	return s.SocketPath("ports", fmt.Sprint(port, "@", address))
}

// HandOver starts a process that is to call ServeInherited, and gives it the listener and the locked mark.
func (f *Forwarder) HandOver(program string, args ...string) error {
	s := f.session
	if err := os.MkdirAll(s.SocketPath("ports"), 0o700); err != nil {
		return err
	}
	mark, err := os.Create(s.markPath(f.port, f.Address()))
	if err != nil {
		return err
	}
	defer mark.Close()
	if err := syscall.Flock(int(mark.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	listener, err := f.listener.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	defer listener.Close()
	child := exec.Command(program, args...)
	child.Dir, child.ExtraFiles = s.Store.Repo.Root, []*os.File{listener, mark}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return child.Start()
}

// ServeInherited serves what HandOver gave this process, until its mark goes or the pod stops.
func (s *Session) ServeInherited(ctx context.Context, port int) error {
	const listenerFD, markFD = 3, 4
	syscall.CloseOnExec(markFD)
	inherited := os.NewFile(listenerFD, "listener")
	listener, err := net.FileListener(inherited)
	if err != nil {
		return err
	}
	_ = inherited.Close()
	f := &Forwarder{session: s, port: port, listener: listener}
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		const tick, ticksPerProbe = 250 * time.Millisecond, 20
		for n := 1; exists(s.markPath(port, f.Address())); n++ {
			if n%ticksPerProbe == 0 && s.Probe(ctx).Pod == pod.Down {
				return
			}
			time.Sleep(tick)
		}
	}()
	return f.Serve(ctx)
}

// forwarded lists the ports that are served in the background.
func (s *Session) forwarded() []Port {
	var ports []Port
	marks, _ := os.ReadDir(s.SocketPath("ports"))
	for _, entry := range marks {
		number, address, _ := strings.Cut(entry.Name(), "@")
		port, _ := strconv.Atoi(number)
		mark, err := os.Open(s.markPath(port, address))
		if err != nil {
			continue
		}
		if isLocked(mark) {
			ports = append(ports, Port{Port: port, Address: address})
		}
		_ = mark.Close()
	}
	return ports
}

func isLocked(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

// StopForwarding ends the background serving of these ports of the pod, or of all, and returns once they are free.
func (s *Session) StopForwarding(ctx context.Context, only []int) ([]Port, error) {
	stopped := []Port{}
	for _, port := range s.forwarded() {
		if only != nil && !slices.Contains(only, port.Port) {
			continue
		}
		if err := removeMark(ctx, s.markPath(port.Port, port.Address)); err != nil {
			return stopped, notice.Errorf("stop serving %s: %w", port.Address, err).
				Hinting("end the git-omh process that listens there")
		}
		stopped = append(stopped, port)
	}
	return stopped, nil
}

func removeMark(ctx context.Context, path string) error {
	mark, err := os.Open(path)
	if err != nil {
		return err
	}
	defer mark.Close()
	if err := os.Remove(path); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for isLocked(mark) {
		if err := ctx.Err(); err != nil {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
	return nil
}
