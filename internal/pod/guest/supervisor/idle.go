package supervisor

import "time"

func (s *supervisor) touch() { s.countClients(0) }

func (s *supervisor) countClients(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients += change
	s.lastActive = time.Now()
}

func (s *supervisor) stopWhenIdle() {
	for s.idleFor() < s.config.IdleTimeout {
		time.Sleep(min(s.config.IdleTimeout/10, 5*time.Second))
	}
	s.shutdown()
}

func (s *supervisor) idleFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients > 0 || s.busy() || s.task.underWay() {
		s.lastActive = time.Now()
	}
	return time.Since(s.lastActive)
}
