package supervisor

import (
	"strings"
	"time"
)

const (
	// stillTime is a pause in a harness's output that no animation has.
	stillTime = 400 * time.Millisecond
	// stillPatience is the longest wait for such a pause, and startPatience for an interface to come up.
	stillPatience = 5 * time.Second
	startPatience = 30 * time.Second
	// typingPause is how long the user must have left the keyboard alone.
	typingPause = 2 * time.Second
	// A harness takes an Enter that closely follows a paste for part of it, so Enter is tried again.
	enterInterval = 500 * time.Millisecond
	enterTries    = 40
)

// deliver types a message at the agent's prompt, as a paste, and presses Enter until a turn starts.
func (s *supervisor) deliver(j *job, message string) {
	t := j.terminal
	t.awaitPrompt(j)
	if next, _, due := s.talk.next(); !due || next != message {
		return // the user has started a turn of their own meanwhile
	}
	turn := s.talk.turn()
	startsTurn := s.talk.offer(message)
	echoed := t.paste(j, message)
	if !startsTurn {
		// Nothing will say that it was taken, and a second Enter would pick from the menu that a command opens.
		time.Sleep(enterInterval)
		t.press("\r")
		s.talk.delivered(turn, true)
		return
	}
	// Where a paste shows nothing, there is a menu in place of the prompt, and Enter would choose from it.
	for try := 0; echoed && try < enterTries && s.talk.turn() == turn && !j.hasExited(); try++ {
		t.press("\r")
		waitUntil(j, enterInterval, func() bool { return s.talk.turn() != turn })
	}
	s.talk.delivered(turn, false)
}

// dismiss puts a question away with Escape, since text and an Enter would pick its first choice.
func (s *supervisor) dismiss(j *job) {
	j.terminal.awaitStill(j, stillTime) // a hook tells of the question before the harness has drawn it
	j.terminal.press("\x1b")
	s.talk.dismissed()
	go s.endTurnIfSilent(j.terminal)
}

func (t *terminal) awaitPrompt(j *job) {
	waitUntil(j, startPatience-time.Since(j.began), t.takesPaste)
	t.awaitStill(j, stillTime)
	for time.Since(time.Unix(0, t.lastKey.Load())) < typingPause && !j.hasExited() {
		time.Sleep(stillTime)
	}
}

// paste reports whether the program drew anything in answer.
func (t *terminal) paste(j *job, text string) (echoed bool) {
	before := t.writes.Load()
	if t.takesPaste() {
		text = "\x1b[200~" + strings.ReplaceAll(text, "\n", "\r") + "\x1b[201~"
	}
	t.press(text)
	echoed = waitUntil(j, 2*stillPatience, func() bool { return t.writes.Load() != before })
	t.awaitStill(j, stillTime/2)
	return echoed
}

func (t *terminal) press(keys string) { _, _ = t.master.WriteString(keys) } // it fails only once the agent has gone

func (t *terminal) takesPaste() bool {
	t.showing.Lock()
	defer t.showing.Unlock()
	return t.backlog.TakesPaste()
}

func (t *terminal) awaitStill(j *job, pause time.Duration) {
	for deadline := time.Now().Add(stillPatience); time.Now().Before(deadline) && !j.hasExited(); {
		before := t.writes.Load()
		time.Sleep(pause)
		if t.writes.Load() == before {
			return
		}
	}
}

// waitUntil reports whether the condition came to hold in time, and while the job ran.
func waitUntil(j *job, patience time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) || j.hasExited() {
			return false
		}
	}
	return true
}

func (j *job) hasExited() bool {
	select {
	case <-j.exited:
		return true
	default:
		return false
	}
}
