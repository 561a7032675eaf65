// Package screen follows what a program does to its terminal, so that another
// terminal can be put in the same state, and the first one put back.
package screen

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	csi = "\x1b["
	// maxKeyboardDepth bounds the stack of keyboard protocols, as terminals do.
	maxKeyboardDepth = 16
)

// Modes tracks the settings that outlast a program. Write its output here. The zero value is a fresh terminal.
type Modes struct {
	scanner scanner
	// flipped holds the private modes that differ from their defaults.
	flipped map[int]bool
	// keyboards holds the pushed kitty keyboard protocols, for the main screen and the alternate one.
	keyboards [2][]string
	// settings holds the last sequence of each kind, under the sequence that undoes it.
	settings  map[string]string
	alternate int // the mode that entered the alternate screen, or 0
	styled    bool
}

func (m *Modes) Write(output []byte) (int, error) {
	m.scanner.scan(output, func(byte) {}, m.follow)
	return len(output), nil
}

// Enter returns what puts a fresh terminal in these modes.
func (m *Modes) Enter() string {
	out := strings.Join(m.keyboards[0], "")
	if m.alternate != 0 {
		out += private(m.alternate, true) + strings.Join(m.keyboards[1], "")
	}
	for _, mode := range slices.Sorted(maps.Keys(m.flipped)) {
		out += private(mode, !onByDefault(mode))
	}
	for _, undo := range slices.Sorted(maps.Keys(m.settings)) {
		out += m.settings[undo]
	}
	return out
}

// Leave returns what makes a terminal in these modes fresh again.
func (m *Modes) Leave() string {
	out := strings.Join(slices.Sorted(maps.Keys(m.settings)), "")
	for _, mode := range slices.Sorted(maps.Keys(m.flipped)) {
		out += private(mode, onByDefault(mode))
	}
	if m.alternate != 0 {
		out += strings.Repeat(csi+"<u", len(m.keyboards[1])) + private(m.alternate, false)
	}
	out += strings.Repeat(csi+"<u", len(m.keyboards[0]))
	if m.styled {
		out += csi + "m"
	}
	return out
}

func private(mode int, on bool) string {
	if on {
		return csi + "?" + strconv.Itoa(mode) + "h"
	}
	return csi + "?" + strconv.Itoa(mode) + "l"
}

// onByDefault holds for line wrapping and a visible cursor.
func onByDefault(mode int) bool { return mode == 7 || mode == 25 }

func (m *Modes) follow(sequence string) {
	switch sequence {
	case "\x1bc":
		*m = Modes{scanner: m.scanner}
	case "\x1b=", "\x1b>":
		m.set("\x1b>", sequence, sequence == "\x1b>")
	}
	body, isControl := strings.CutPrefix(sequence, csi)
	if !isControl {
		return
	}
	params, final := body[:len(body)-1], body[len(body)-1]
	switch {
	case (final == 'h' || final == 'l') && strings.HasPrefix(params, "?"):
		for param := range strings.SplitSeq(params[1:], ";") {
			mode, _ := strconv.Atoi(param)
			m.setPrivate(mode, final == 'h')
		}
	case final == 'u' && params != "":
		m.setKeyboard(sequence, params)
	case final == 'm' && strings.HasPrefix(params, ">4"): // xterm's modifyOtherKeys
		m.set(csi+">4m", sequence, params == ">4" || params == ">4;0")
	case final == 'm':
		m.styled = params != "" && params != "0"
	case final == 'q' && strings.HasSuffix(params, " "): // the cursor's shape
		m.set(csi+"0 q", sequence, params == " " || params == "0 ")
	case final == 'r' && strings.Trim(params, "0123456789;") == "": // the scrolling region; resetting it moves the cursor
		m.set("\x1b7"+csi+"r\x1b8", sequence, params == "")
	}
}

func (m *Modes) set(undo, sequence string, isDefault bool) {
	if m.settings == nil {
		m.settings = map[string]string{}
	}
	m.settings[undo] = sequence
	if isDefault {
		delete(m.settings, undo)
	}
}

func (m *Modes) setPrivate(mode int, on bool) {
	switch mode {
	case 47, 1047, 1049:
		m.alternate = 0
		if on {
			m.alternate = mode
		}
	// Cursor keys, wrapping, the cursor, the mouse, focus, bracketed paste, held frames, and theme and size reports.
	case 1, 7, 25, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 2026, 2027, 2031, 2048:
		if m.flipped == nil {
			m.flipped = map[int]bool{}
		}
		m.flipped[mode] = true
		if on == onByDefault(mode) {
			delete(m.flipped, mode)
		}
	}
}

func (m *Modes) setKeyboard(sequence, params string) {
	stack := &m.keyboards[min(m.alternate, 1)]
	switch params[0] {
	case '>':
		if len(*stack) < maxKeyboardDepth {
			*stack = append(*stack, sequence)
		}
	case '<':
		count, _ := strconv.Atoi(params[1:])
		*stack = (*stack)[:max(len(*stack)-max(count, 1), 0)]
	}
}
