// Package supervisor is the first process of the agent's container. It runs
// commands for the host, owns the agent's terminal so that the host can come and
// go, bridges the loopback to the gateway, and ends the pod when it is idle.
package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/pod/unixsock"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

type supervisor struct {
	config   wire.Config
	children *reaper
	shutdown context.CancelFunc
	// talk has a lock of its own, which is taken after mu.
	talk *conversation

	mu    sync.Mutex
	agent *job
	// task is the latest, and nil if there has been none.
	task        *task
	clients     int
	lastActive  time.Time
	gatewayLost bool
}

// Main runs the supervisor, whose one argument is Config.Arg, and returns its exit status.
func Main(args []string) int {
	var config wire.Config
	if len(args) != 1 || json.Unmarshal([]byte(args[0]), &config) != nil || config.Socket == "" {
		report(errors.New("the one argument must be a configuration in JSON that names a socket"))
		return 2
	}
	if err := supervise(config); err != nil {
		report(err)
		return 1
	}
	return 0
}

// report writes to the container's log.
func report(err error) { fmt.Fprintln(os.Stderr, "omh supervisor:", err) }

func supervise(config wire.Config) error {
	ctx, shutdown := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer shutdown()
	s := &supervisor{config: config, children: startReaper(), shutdown: shutdown, lastActive: time.Now()}
	s.talk = openConversation(config.AttentionFile, s.endTurn)
	s.endTurn() // a killed pod leaves the file behind

	// The bridges come first, so that they are there for the first command.
	for _, bridge := range config.Bridges {
		listener, err := net.Listen("tcp", bridge.Listen)
		if err != nil {
			return err
		}
		go unixsock.Serve(listener, func(conn net.Conn) { carry(ctx, bridge, conn, report) })
	}
	if config.Names.Socket != "" {
		if err := serveNames(ctx, config.Names); err != nil {
			report(fmt.Errorf("programs that ignore the proxy will reach nothing: %w", err))
		}
	}
	listener, err := unixsock.Listen(config.Socket)
	if err != nil {
		return err
	}
	go unixsock.Serve(listener, s.serve)
	if config.Lifeline != "" {
		go s.holdLifeline(ctx)
	}
	if config.IdleTimeout > 0 {
		go s.stopWhenIdle()
	}

	<-ctx.Done()
	_ = listener.Close()
	s.stopWork()
	return nil
}

func (s *supervisor) status() wire.Status {
	s.mu.Lock()
	status := wire.Status{Busy: s.busy(), Clients: s.clients, GatewayLost: s.gatewayLost, Tasks: true}
	status.Attention, _ = s.talk.current()
	if s.task.underWay() {
		status.Running, status.Attached, status.Label = true, true, s.task.Agent.Label
	}
	agent := s.agent
	s.mu.Unlock()
	if agent != nil {
		status.Running, status.Label = true, agent.label
		status.Interactive = agent.terminal != nil
		status.Attached = agent.terminal == nil || agent.terminal.viewer.Load() != nil
	}
	return status
}
