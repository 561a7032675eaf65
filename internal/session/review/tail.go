package review

import (
	"strings"

	"github.com/git-omh/git-omh/internal/file/redact"
)

const (
	tailShown = 3000
	// tailHeld is far more than is shown, so that a secret at the cut is still whole when it is redacted.
	tailHeld = 32 << 10
)

// A Tail keeps the end of what is written to it, however much that is.
type Tail struct{ held []byte }

func (t *Tail) Write(chunk []byte) (int, error) {
	t.held = append(t.held, chunk...)
	t.held = t.held[max(len(t.held)-tailHeld, 0):]
	return len(chunk), nil
}

// String returns the last lines, redacted.
func (t *Tail) String() string {
	text := redact.Text(string(t.held))
	if len(text) > tailShown {
		text = text[len(text)-tailShown:]
		if _, rest, _ := strings.Cut(text, "\n"); rest != "" {
			text = rest
		}
	}
	return strings.ToValidUTF8(text, "")
}
