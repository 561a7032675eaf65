package distil

import (
	"io"
	"strings"
	"sync"
	"time"
)

// maxOutput is the most that is held back or shortened.
const maxOutput = 32 << 20

// A hold keeps a command's output back until its fate is known. It lets go by
// itself when the command falls silent, since the harness may be about to kill
// one that hangs, and the agent then needs to see how far it got.
type hold struct {
	patience time.Duration

	mu       sync.Mutex
	chunks   []chunk
	size     int
	released bool
	silence  *time.Timer
}

type chunk struct {
	to   io.Writer
	text string
}

// A heldWriter is one of the command's streams.
type heldWriter struct {
	*hold
	to io.Writer
}

func (w heldWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.size += len(p)
	if w.size > maxOutput {
		w.flush()
	}
	if w.released {
		return w.to.Write(p)
	}
	w.chunks = append(w.chunks, chunk{w.to, string(p)})
	if w.silence == nil {
		w.silence = time.AfterFunc(w.patience, w.release)
	}
	w.silence.Reset(w.patience)
	return len(p), nil
}

// release passes on what was held, as it came, and holds no more.
func (h *hold) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.flush()
}

func (h *hold) flush() {
	for _, c := range h.chunks {
		_, _ = io.WriteString(c.to, c.text) // with the reader gone there is nobody to tell
	}
	h.chunks, h.released = nil, true
}

// replace offers what is held to shorter, and holds its answer instead unless that is "".
func (h *hold) replace(stdout io.Writer, shorter func(string) string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	// One stream after the other, so that no line is cut by the other's chunk.
	var out, others strings.Builder
	for _, c := range h.chunks {
		if c.to == stdout {
			out.WriteString(c.text)
		} else {
			others.WriteString(c.text)
		}
	}
	if out.Len() > 0 && others.Len() > 0 && !strings.HasSuffix(out.String(), "\n") {
		out.WriteByte('\n')
	}
	if short := shorter(out.String() + others.String()); short != "" {
		h.chunks = []chunk{{stdout, short}}
	}
}
