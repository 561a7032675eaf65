package board

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// A start is a launch of a new session from the board.
type start struct {
	checkout string
	// ended is zero while the launch has the terminal.
	began, ended time.Time
	// typed is what the user has typed since coming back, which is meant for the new session.
	typed []tea.Msg
}

// holdBack keeps input for the session that has just been started, if that is not on the board yet.
func (b *board) holdBack(input tea.Msg) bool {
	if b.started != nil {
		b.started.typed = append(b.started.typed, input)
	}
	return b.started != nil
}

// selectStarted selects the session that has just been started, once it shows, and acts on what was typed for it.
func (b *board) selectStarted(shown snapshot) tea.Cmd {
	s := b.started
	if s == nil {
		return nil
	}
	// Any later one was started from elsewhere while the user was attached.
	var first *entry
	for _, e := range shown.entries {
		isNew := e.Checkout == s.checkout && !e.Created.Before(s.began)
		if isNew && (first == nil || e.Created.Before(first.Created)) {
			first = e
		}
	}
	if first == nil {
		if !s.ended.IsZero() && !shown.began.Before(s.ended) {
			b.started = nil // the launch left no session, and the keys were meant for no other
		}
		return nil
	}
	b.selected, b.started = first.key(), nil
	var commands []tea.Cmd
	for _, input := range s.typed {
		_, command := b.Update(input)
		commands = append(commands, command)
	}
	return tea.Sequence(commands...)
}
