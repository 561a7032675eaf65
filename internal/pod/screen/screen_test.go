package screen_test

import (
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/screen"
)

// spelt lets a case write ESC as ^.
func spelt(text string) string { return strings.ReplaceAll(text, "^", "\x1b") }

func TestModesAreEnteredAndLeft(t *testing.T) {
	for _, c := range []struct{ name, output, enter, leave string }{
		{"plain text", "hello ^[1mbold^[0m", "", ""},
		{"undone by the program", "^[?1049h^[?25l^[>1u^[<u^[?25h^[?1049l", "", ""},
		{"several at once", "^[?1000;1006h^[?25l", "^[?25l^[?1000h^[?1006h", "^[?25h^[?1000l^[?1006l"},
		{"a keyboard for each screen", "^[>1u^[?1049h^[>5u", "^[>1u^[?1049h^[>5u", "^[<u^[?1049l^[<u"},
		{"xterm's keys and a colour", "^[>4;2m^[31m", "^[>4;2m", "^[>4m^[m"},
		{"a full reset", "^[?2004h^c", "", ""},
	} {
		var modes screen.Modes
		for _, b := range []byte(spelt(c.output)) {
			_, _ = modes.Write([]byte{b})
		}
		if modes.Enter() != spelt(c.enter) || modes.Leave() != spelt(c.leave) {
			t.Errorf("%s: enters with %q and leaves with %q", c.name, modes.Enter(), modes.Leave())
		}
	}
}

func TestARedrawHoldsOnlyWhatDraws(t *testing.T) {
	for _, c := range []struct{ name, output, drawn string }{
		{"queries and bells", "a^[c^[6n^[?u^[>q^]11;?\a^P+q544e^\\\ab^[1;31m^[2Ac", "ab^[1;31m^[2Ac"},
		{"a cleared screen", "old^[2Jnew", "new"},
		{"back from the alternate screen", "main^[?1049hother^[?1049l again", "main again"},
		{"half a sequence", "text^[3", "text^[3"},
	} {
		var backlog screen.Backlog
		_, _ = backlog.Write([]byte(spelt(c.output)))
		if got := string(backlog.Redraw()); got != spelt("^[H^[2J"+c.drawn) {
			t.Errorf("%s: got %q", c.name, got)
		}
	}
}

func TestABacklogIsBounded(t *testing.T) {
	var backlog screen.Backlog
	for range 100 {
		_, _ = backlog.Write([]byte(strings.Repeat("a line\r\n", 4000)))
	}
	_, _ = backlog.Write([]byte("the end"))
	if got := string(backlog.Redraw()); len(got) > 1<<20 || !strings.HasSuffix(got, "a line\r\nthe end") {
		t.Errorf("kept %d bytes", len(got))
	}
}

func FuzzLeavingUndoesEntering(f *testing.F) {
	f.Add(spelt("^[>1u^[?1049h^[>5u^[?25l^[2;20r^[4 q^=^]0;title\a^[31m"))
	f.Add(spelt("^[2;20r^[1;1;5;5;1$r")) // the second styles a rectangle, and sets no region
	f.Fuzz(func(t *testing.T, output string) {
		var backlog screen.Backlog
		var first, second screen.Modes
		_, _ = backlog.Write([]byte(output))
		_, _ = first.Write([]byte(output))
		_, _ = second.Write(backlog.Redraw())
		if second.Enter() != first.Enter() {
			t.Errorf("a redraw enters %q, and the program entered %q", second.Enter(), first.Enter())
		}
		_, _ = second.Write([]byte(first.Leave()))
		if second.Enter() != "" {
			t.Errorf("%q is left", second.Enter())
		}
	})
}
