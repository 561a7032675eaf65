package supervisor

import (
	"time"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// Every harness draws its progress while it works, so a long silence means that it doesn't.
const (
	turnSilence  = 4 * time.Second
	startSilence = 30 * time.Second
)

// attend looks after an interactive agent until it exits. It types the queued
// messages, and notices a turn that has stopped without the harness saying so.
func (s *supervisor) attend(j *job) {
	t := j.terminal
	writes, lastSign := t.writes.Load(), time.Now()
	for {
		attention, changed := s.talk.current()
		message, dismiss, due := s.talk.next()
		var tick <-chan time.Time
		switch {
		case due && dismiss:
			s.dismiss(j)
		case due:
			s.deliver(j, message)
		case attention.Need == wire.Working:
			tick = time.After(turnSilence / 8)
		}
		select {
		case <-j.exited:
			return
		case <-changed:
			lastSign = time.Now()
		case <-tick:
		}
		if now := t.writes.Load(); now != writes {
			writes, lastSign = now, time.Now()
		}
		s.talk.silentFor(time.Since(lastSign))
	}
}

// silentFor draws the conclusion from a time without output or events.
func (c *conversation) silentFor(silence time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.agent
	if a == nil || silence < turnSilence || c.attention.Need != wire.Working || a.ending.running > 0 {
		return
	}
	switch {
	case a.prolonged: // harnesses limit how often a hook can do that
		c.rest(a, wire.Finished, a.said, true)
	case a.midTurn && !a.Failures:
		c.rest(a, wire.Failing, "the turn stopped before its end; attach to see why", true)
	case a.Prompted && !a.talked && silence > startSilence:
		c.rest(a, wire.Failing, "the agent has not started on its message; attach to see why", true)
	default:
		return
	}
	c.publish()
}
