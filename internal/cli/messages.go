package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/git-omh/git-omh/internal/notice"
)

// A colour is the parameter of an SGR sequence.
type colour string

const (
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func paint(file *os.File, c colour, text string) string {
	if c == "" || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !isTerminal(file) {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// write is the one way to standard error. The caller has escaped the text.
func (e *Env) write(text string, isDetail bool) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.detailShown {
		text = "\r\x1b[K" + text
	}
	e.detailShown = isDetail
	fmt.Fprint(e.Err, text)
}

// message indents every line but the first, so that text from a repository can't pose as a message of its own.
func (e *Env) message(c colour, text string) string {
	return paint(e.Err, c, "omh:") + " " + strings.ReplaceAll(notice.Escape(text), "\n", "\n     ") + "\n"
}

func (e *Env) say(c colour, text string) { e.write(e.message(c, text), false) }

func (e *Env) hint(text string) {
	if text != "" {
		e.say(dim, "hint: "+text)
	}
}

// Notify prints a notice, once.
func (e *Env) Notify(n notice.Notice) {
	e.mutex.Lock()
	for _, earlier := range e.notices {
		if earlier == n {
			e.mutex.Unlock()
			return
		}
	}
	e.notices = append(e.notices, n)
	held := e.hold != nil && e.hold(n)
	e.mutex.Unlock()
	if held {
		return
	}

	text := e.message(yellow, n.Text)
	for line := range strings.Lines(notice.Escape(n.Detail)) {
		line = strings.TrimSuffix(line, "\n")
		text += "     │ " + paint(e.Err, diffColour(line), line) + "\n"
	}
	if n.Hint != "" {
		text += e.message(dim, "hint: "+n.Hint)
	}
	e.write(text, false)
}

// NotifyAll prints each notice.
func (e *Env) NotifyAll(notices []notice.Notice) {
	for _, n := range notices {
		e.Notify(n)
	}
}

func diffColour(line string) colour {
	switch {
	case strings.HasPrefix(line, "+"):
		return green
	case strings.HasPrefix(line, "-"):
		return red
	}
	return ""
}

// Progress announces a slow step.
func (e *Env) Progress(line string) { e.say(dim, line) }

// Detail shows a slow step's latest line of output in place, if someone is watching.
func (e *Env) Detail(line string) {
	width, _, err := term.GetSize(int(e.Err.Fd()))
	if err == nil && width > 10 {
		e.write(paint(e.Err, dim, fmt.Sprintf("     %.*s", width-6, notice.EscapeLine(strings.TrimSpace(line)))), true)
	}
}

// gitErrors is standard error for git, which quotes file names, attributes and a remote's words as they are.
func (e *Env) gitErrors() io.Writer { return escapingWriter{e} }

type escapingWriter struct{ env *Env }

// Write escapes each piece by itself. A character that two pieces share becomes a replacement mark, which is safe.
func (w escapingWriter) Write(text []byte) (int, error) {
	w.env.write(notice.Escape(string(text)), false)
	return len(text), nil
}
