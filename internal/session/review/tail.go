package review

import (
	"strings"

	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// tailShown is far less than a tail holds, so that a secret at the cut is still whole when it is redacted.
const tailShown = 3000

// A Tail keeps the end of what is written to it, however much that is.
type Tail struct{ wire.Tail }

// String returns the last lines, redacted.
func (t *Tail) String() string { return LastLines(t.Tail.String()) }

// LastLines returns the end of some output, redacted.
func LastLines(output string) string {
	text := redact.Text(output[max(len(output)-wire.MaxTail, 0):])
	if len(text) > tailShown {
		text = text[len(text)-tailShown:]
		if _, rest, _ := strings.Cut(text, "\n"); rest != "" {
			text = rest
		}
	}
	return strings.ToValidUTF8(text, "")
}
