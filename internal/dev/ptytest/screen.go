package ptytest

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Screen returns the text that a terminal would be showing now, if it had always had the window's present size.
func (w *Window) Screen() string {
	rows, columns, err := pty.Getsize(w.tty)
	w.must(err)
	emulator := vt.NewEmulator(columns, rows)
	go func() { _, _ = io.Copy(io.Discard, emulator) }() // its answers to queries
	defer emulator.Close()
	_, err = emulator.WriteString(w.Raw())
	w.must(err)
	return emulator.String()
}

// ExpectOnScreen waits until the screen shows all of the texts at once.
func (w *Window) ExpectOnScreen(texts ...string) {
	w.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		screen := w.Screen()
		missing := slices.IndexFunc(texts, func(text string) bool { return !strings.Contains(screen, text) })
		if missing < 0 {
			return
		}
		if time.Now().After(deadline) {
			w.t.Fatalf("%q never appeared; the screen shows:\n%s", texts[missing], screen)
		}
	}
}
