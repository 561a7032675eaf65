package screen

import (
	"bytes"
	"slices"
	"strings"
)

// backlogSize holds several screens of the most colourful output.
const backlogSize = 256 << 10

// A Backlog keeps what a program drew lately. Write its output here.
//
// It keeps only what draws. A query must not be sent twice, since the program
// would take the second answer for typing.
type Backlog struct {
	modes Modes
	// drawn is the output since the last clearing, for the main screen and the alternate one.
	drawn [2][]byte
}

func (b *Backlog) Write(output []byte) (int, error) {
	b.modes.scanner.scan(output, b.keepText, b.keepSequence)
	for i, drawn := range b.drawn {
		if len(drawn) > 2*backlogSize {
			recent := drawn[len(drawn)-backlogSize:]
			// A line or a sequence is a place to start that splits no character.
			b.drawn[i] = append(drawn[:0], recent[max(bytes.IndexAny(recent, "\n\x1b"), 0):]...)
		}
	}
	return len(output), nil
}

// Redraw returns what brings a fresh terminal to where the program's terminal is.
func (b *Backlog) Redraw() []byte {
	drawn := *b.current()
	if len(drawn) == 0 {
		return slices.Concat([]byte(b.modes.Enter()), b.modes.scanner.unfinished())
	}
	return slices.Concat([]byte(b.modes.Enter()+csi+"H"+csi+"2J"), drawn, b.modes.scanner.unfinished())
}

// TakesPaste reports whether the program has asked for pasted text to be marked as such.
func (b *Backlog) TakesPaste() bool { return b.modes.flipped[2004] }

func (b *Backlog) current() *[]byte { return &b.drawn[min(b.modes.alternate, 1)] }

func (b *Backlog) keepText(c byte) {
	const enquiry = 0x05
	drawn := b.current()
	if c != bell && c != enquiry {
		*drawn = append(*drawn, c)
	}
}

func (b *Backlog) keepSequence(sequence string) {
	b.modes.follow(sequence)
	if b.modes.alternate == 0 {
		b.drawn[1] = nil
	}
	drawn := b.current()
	switch {
	case sequence == csi+"2J" || sequence == "\x1bc":
		*drawn = (*drawn)[:0]
	case draws(sequence):
		*drawn = append(*drawn, sequence...)
	}
}

// draws holds for the sequences that move the cursor, erase, scroll, or choose colours and character sets.
func draws(sequence string) bool {
	body, isControl := strings.CutPrefix(sequence, csi)
	if !isControl {
		return strings.ContainsAny(sequence[1:2], "78DEM()")
	}
	final := strings.TrimLeft(body, "0123456789;:")
	return len(final) == 1 && strings.ContainsAny(final, "@ABCDEFGHJKLMPSTX`bdfmrsu")
}
