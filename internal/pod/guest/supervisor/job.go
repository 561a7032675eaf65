package supervisor

import (
	"syscall"
	"time"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// A job is a process that the host asked for. One of them may be the agent.
type job struct {
	*process
	label string
	began time.Time
	// terminal is nil for a job on pipes.
	terminal *terminal
	// reported closes once the job's client has been told how it ended.
	reported chan struct{}
	// typed hears of the user's keys. Only an interactive agent has one.
	typed func(keys []byte)
}

// admit starts a job, and gives it the agent's place if its command asks for that.
func (s *supervisor) admit(command wire.Command, on *terminal, streams stdio) (*job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.refuseSecondAgent(); command.Agent && err != nil {
		return nil, err
	}
	return s.startJob(command, on, streams)
}

// refuseSecondAgent is called with the lock held. A task keeps the agent's place while it verifies.
func (s *supervisor) refuseSecondAgent() error {
	var label string
	switch {
	case s.agent != nil:
		label = s.agent.label
	case s.task.underWay():
		label = s.task.Agent.Label
	default:
		return nil
	}
	return &wire.Failure{Reason: wire.AgentRunning, Message: label + " is already running in this pod"}
}

// startJob is called with the lock held.
func (s *supervisor) startJob(command wire.Command, on *terminal, streams stdio) (*job, error) {
	started, err := s.children.start(command, streams)
	if err != nil {
		return nil, err
	}
	j := &job{process: started, label: command.Label, terminal: on, reported: make(chan struct{})}
	j.began = time.Now()
	if command.Agent {
		s.agent = j
		s.talk.agentStarted(command)
	}
	if command.Agent && on != nil {
		j.typed = func(keys []byte) { s.userTyped(on, keys) }
		go s.attend(j)
	}
	return j, nil
}

// await returns when a job has exited, and has given up the agent's place if it had it.
func (s *supervisor) await(j *job) {
	<-j.exited
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.agent == j {
		s.agent = nil
		s.endTurn()
		s.talk.agentExited(j.status)
	}
}

func (s *supervisor) currentAgent() *job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.agent
}

func (s *supervisor) stopAgent() {
	agent := s.currentAgent()
	if agent == nil {
		return
	}
	s.talk.agentStopping()
	agent.stop(syscall.SIGTERM)
	s.await(agent)
	select {
	case <-agent.reported:
	case <-time.After(stopGrace): // its client has stopped reading
	}
}
