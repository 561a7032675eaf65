package supervisor

import (
	"bytes"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// typeOpening sends a first message once the program has drawn the awaited text, and then gone silent. If that
// never happens the message is only pasted, since Enter could answer whatever the program is asking instead.
func (t *terminal) typeOpening(j *job, opening wire.Opening) {
	const silence, patience = 700 * time.Millisecond, time.Minute
	ready := false
	for start := time.Now(); !ready && time.Since(start) < patience; {
		before := t.writes.Load()
		select {
		case <-j.exited:
			return
		case <-time.After(silence):
		}
		ready = t.writes.Load() == before && t.hasDrawn(opening.After)
	}
	text := strings.ReplaceAll(opening.Text, "\x1b", "") // nothing in it may end the paste
	_, _ = t.master.WriteString("\x1b[200~" + text + "\x1b[201~")
	if ready {
		time.Sleep(silence) // a program may take an Enter that comes with a paste for part of it
		_, _ = t.master.WriteString("\r")
	}
}

func (t *terminal) hasDrawn(text string) bool {
	t.showing.Lock()
	defer t.showing.Unlock()
	return bytes.Contains(t.backlog.Redraw(), []byte(text))
}
