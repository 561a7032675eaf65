package supervisor

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// stopGrace is how long a process has to save its state before it is killed.
const stopGrace = 2 * time.Second

// A process leads its own session and process group.
type process struct {
	pid int
	// exited closes once status is set.
	exited chan struct{}
	status int
}

func (p *process) signal(sig syscall.Signal) {
	select {
	case <-p.exited: // its number may be another's by now
	default:
		_ = syscall.Kill(-p.pid, sig)
	}
}

// stop asks with sig, insists after a while, and returns when the process has gone.
func (p *process) stop(sig syscall.Signal) {
	p.signal(sig)
	select {
	case <-p.exited:
	case <-time.After(stopGrace):
		p.signal(syscall.SIGKILL)
		<-p.exited
	}
}

// reaper does all the waiting for children. A first process inherits every
// orphan, and waiting for those would otherwise steal statuses from os/exec.
type reaper struct {
	mu      sync.Mutex
	started map[int]*process
}

func startReaper() *reaper {
	r := &reaper{started: map[int]*process{}}
	deaths := make(chan os.Signal, 1)
	signal.Notify(deaths, syscall.SIGCHLD)
	go func() {
		for range deaths {
			r.reap()
		}
	}()
	return r
}

func (r *reaper) reap() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if pid <= 0 {
			return
		}
		if p := r.started[pid]; p != nil {
			delete(r.started, pid)
			p.status = status.ExitStatus()
			if status.Signaled() {
				p.status = 128 + int(status.Signal())
			}
			close(p.exited)
		}
	}
}

// stdio is a process's standard input, output and error.
type stdio [3]*os.File

func (r *reaper) start(command wire.Command, streams stdio) (*process, error) {
	if len(command.Argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	if _, err := os.Stat(command.Dir); command.Dir != "" && err != nil {
		return nil, fmt.Errorf("the pod has no folder %s", command.Dir)
	}
	env := (&exec.Cmd{Env: append(os.Environ(), command.Env...)}).Environ() // the last of each name wins
	program, found := findProgram(command.Argv[0], command.Dir, env)
	if !found {
		return nil, &wire.Failure{Reason: wire.NoProgram, Message: "the pod has no program " + command.Argv[0]}
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	pid, err := syscall.ForkExec(program, command.Argv, &syscall.ProcAttr{
		Dir: command.Dir, Env: env,
		Files: []uintptr{streams[0].Fd(), streams[1].Fd(), streams[2].Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: command.Terminal},
	})
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", command.Argv[0], err)
	}
	r.started[pid] = &process{pid: pid, exited: make(chan struct{})}
	return r.started[pid], nil
}

// findProgram searches the command's own PATH, which exec.LookPath can't.
func findProgram(name, dir string, env []string) (path string, found bool) {
	if strings.Contains(name, "/") {
		if filepath.IsAbs(name) {
			dir = ""
		}
		_, err := os.Stat(filepath.Join(dir, name))
		return name, err == nil
	}
	for _, pair := range env {
		if folders, ok := strings.CutPrefix(pair, "PATH="); ok {
			for _, folder := range filepath.SplitList(folders) {
				if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil && filepath.IsAbs(path) {
					return path, true
				}
			}
		}
	}
	return "", false
}
