package client

import (
	"bytes"
	"fmt"
	"slices"
	"unicode"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
)

// spellings are the ways in which a terminal sends Ctrl with key. A program may ask for
// xterm's way, or for kitty's, where Caps Lock and Num Lock count too.
func spellings(key rune) []string {
	all := []string{string(unicode.ToUpper(key) - '@'), fmt.Sprintf("\x1b[27;5;%d~", key)}
	for _, modifiers := range []int{5, 69, 133, 197} {
		all = append(all, fmt.Sprintf("\x1b[%d;%du", key, modifiers), fmt.Sprintf("\x1b[%d;%d:1u", key, modifiers))
	}
	return all
}

// keyWatcher finds the keys that leave the agent in what the user types, and not in what they paste.
type keyWatcher struct {
	pasting bool
	// recent is the end of the input so far, as a read may split a sequence.
	recent []byte
}

// beforeLeaving returns how much of input comes before Ctrl-] or Ctrl-Z, and what that key ends the link with.
func (w *keyWatcher) beforeLeaving(input []byte) (n int, outcome error) {
	detach, suspend := spellings(']'), spellings('z')
	keys := slices.Concat(detach, suspend)
	seen := slices.Concat(w.recent, input)
	for at := len(w.recent); at < len(seen); at++ {
		endsWith := func(sequence string) bool { return bytes.HasSuffix(seen[:at+1], []byte(sequence)) }
		if w.pasting {
			w.pasting = !endsWith(pasteEnd)
			continue
		}
		key := slices.IndexFunc(keys, endsWith)
		if key < 0 {
			w.pasting = endsWith(pasteStart)
			continue
		}
		n = max(at+1-len(keys[key])-len(w.recent), 0)
		if key < len(detach) {
			return n, ErrDetached
		}
		return n, ErrSuspended
	}
	w.recent = seen[max(len(seen)-16, 0):]
	return len(input), nil
}
