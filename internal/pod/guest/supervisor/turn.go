package supervisor

import (
	"bytes"
	"os"
	"slices"
	"time"
)

// busy reports whether a turn is under way. The harness's hooks make and remove the file.
func (s *supervisor) busy() bool {
	_, err := os.Lstat(s.config.BusyFile)
	return err == nil || s.talk.inTurn()
}

func (s *supervisor) endTurn() { _ = os.Remove(s.config.BusyFile) }

// isInterrupt knows Escape and Ctrl-C, plain and as kitty and xterm spell them.
func isInterrupt(input []byte) bool {
	return slices.Contains(
		[]string{"\x1b", "\x1b\x1b", "\x03", "\x1b[27u", "\x1b[27;1u", "\x1b[99;5u", "\x1b[27;5;99~"}, string(input))
}

func (s *supervisor) userTyped(t *terminal, keys []byte) {
	switch {
	case isInterrupt(keys):
		go s.endTurnIfSilent(t)
	case isChoice(keys):
		s.talk.chosen()
	}
	// A terminal also sends reports of its own, and those start with an escape.
	if keys[0] != '\x1b' {
		t.lastKey.Store(time.Now().UnixNano())
	}
}

// isChoice knows the keys that pick from a menu: Enter, a number, y and n.
func isChoice(keys []byte) bool {
	return string(keys) == "\x1b[13u" || len(keys) == 1 && bytes.ContainsAny(keys, "\r123456789yn")
}

// endTurnIfSilent stands in for the turn-end hook, which harnesses skip after an
// interrupt. One that took the key another way is still drawing its progress.
func (s *supervisor) endTurnIfSilent(t *terminal) {
	const silence, tries = 2 * time.Second, 5
	turn := s.talk.escape()
	for range tries {
		before := t.writes.Load()
		time.Sleep(silence)
		if t.writes.Load() == before {
			s.talk.interrupt(turn)
			return
		}
	}
}
