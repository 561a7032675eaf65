package client

import (
	"bytes"
	"slices"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// keyWatcher finds the detach key in what the user types, and not in what they paste.
type keyWatcher struct {
	pasting bool
	// recent is the end of the input so far, as a read may split a sequence.
	recent []byte
}

// beforeDetach returns how much of input comes before Ctrl-], and whether that key is there.
func (w *keyWatcher) beforeDetach(input []byte) (n int, found bool) {
	// A program may ask the terminal to spell keys in kitty's way, where Caps
	// Lock and Num Lock count too, or in xterm's.
	spellings := []string{
		"\x1d", "\x1b[27;5;93~",
		"\x1b[93;5u", "\x1b[93;69u", "\x1b[93;133u", "\x1b[93;197u", "\x1b[93;5:1u", "\x1b[93;133:1u",
	}
	seen := slices.Concat(w.recent, input)
	for at := len(w.recent); at < len(seen); at++ {
		endsWith := func(sequence string) bool { return bytes.HasSuffix(seen[:at+1], []byte(sequence)) }
		if w.pasting {
			w.pasting = !endsWith(pasteEnd)
		} else if i := slices.IndexFunc(spellings, endsWith); i >= 0 {
			return max(at+1-len(spellings[i])-len(w.recent), 0), true
		} else {
			w.pasting = endsWith(pasteStart)
		}
	}
	w.recent = seen[max(len(seen)-16, 0):]
	return len(input), false
}
