package screen_test

import (
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/screen"
)

func FuzzTheGuardPassesOnlyWhatItWouldPassAgain(f *testing.F) {
	f.Add("a\x1b]52;c;?\a\x1b]0;é\x1b\\\x1b_Gt=f;a\x1b\\\x1b\x1b]1337;a\u009d\x1b[1m", uint8(3))
	f.Fuzz(func(t *testing.T, output string, size uint8) {
		guarded := func(rest string, size int) string {
			var passed strings.Builder
			guard := screen.Guard{Out: &passed}
			for rest != "" {
				count, _ := guard.Write([]byte(rest[:min(size, len(rest))])) // a Builder takes all
				rest = rest[count:]
			}
			return passed.String()
		}
		whole := guarded(output, len(output))
		if divided := guarded(output, int(size)+1); divided != whole {
			t.Errorf("whole it passes %q, and divided %q", whole, divided)
		}
		if again := guarded(whole, len(whole)); again != whole || strings.Contains(whole, "\x1b]52;c;?") {
			t.Errorf("it passes %q, and of that %q", whole, again)
		}
	})
}
