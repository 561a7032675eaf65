package screen

import (
	"slices"
	"strings"
	"testing"
)

func TestATitleKeepsItsNameWhereverWritesDivideIt(t *testing.T) {
	const output = "a\x1b]0;one\a]2;text\x1b\x1b]2;two\x1b\\\x1b]8;;link\a\x1b]22;shape\a"
	const want = "\x1b[22;0t\x1b]0;s01\a" +
		"a\x1b]0;s01 · one\a]2;text\x1b\x1b]2;s01 · two\x1b\\\x1b]8;;link\a\x1b]22;shape\a" + "\x1b]0;\a\x1b[23;0t"
	for size := 1; size <= len(output); size++ {
		var shown strings.Builder
		titled := Title(&shown, "s01")
		for piece := range slices.Chunk([]byte(output), size) {
			_, _ = titled.Write(piece)
		}
		titled.Restore()
		if shown.String() != want {
			t.Fatalf("in pieces of %d: %q", size, shown.String())
		}
	}
}
