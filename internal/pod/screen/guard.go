package screen

import (
	"encoding/base64"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-omh/git-omh/internal/pod/pasted"
)

// maxString has room for an image, or a long answer on its way to the clipboard.
const maxString = 8 << 20

// A Guard passes a pod's output on to the user's terminal, without the sequences by which a
// terminal reads its clipboard or its machine's files, or takes commands.
//
// Those are all strings: ESC, a letter for the kind, a body and a terminator. Each is held until it
// ends, and written afresh if it is of a known sort, so that no terminal can read it in another way.
type Guard struct {
	Out io.Writer

	// partial is the start of a character, and escaped says that an ESC has been held back.
	partial []byte
	escaped bool
	// kind is the letter of the string that is being read, or 0.
	kind rune
	body []byte
}

func (g *Guard) Write(output []byte) (int, error) {
	rest := slices.Concat(g.partial, output)
	passed := make([]byte, 0, len(rest))
	for len(rest) > 0 && utf8.FullRune(rest) {
		r, size := utf8.DecodeRune(rest)
		passed, rest = g.take(passed, r), rest[size:]
	}
	g.partial = rest
	_, err := g.Out.Write(passed)
	return len(output), err
}

func (g *Guard) take(passed []byte, r rune) []byte {
	const cancel, substitute = 0x18, 0x1a
	switch {
	case r > unicode.MaxASCII && unicode.IsControl(r): // some terminals start a string with one of these
	case r == escape:
		g.escaped = true
	case r == cancel || r == substitute:
		g.escaped, g.kind = false, 0
	case g.escaped && !unicode.IsControl(r):
		return g.afterEscape(passed, r)
	case g.kind == ']' && r == bell:
		return g.endString(passed, "\a")
	case g.kind == 0:
		return utf8.AppendRune(passed, r)
	case !unicode.IsControl(r) && len(g.body) <= maxString:
		g.body = utf8.AppendRune(g.body, r)
	}
	return passed
}

func (g *Guard) afterEscape(passed []byte, r rune) []byte {
	g.escaped = false
	if g.kind != 0 && r == '\\' {
		return g.endString(passed, "\x1b\\")
	}
	g.kind, g.body = 0, nil
	switch {
	case strings.ContainsRune("]P_^X", r):
		g.kind = r
	case r < unicode.MaxASCII:
		return append(passed, escape, byte(r))
	}
	return passed
}

func (g *Guard) endString(passed []byte, terminator string) []byte {
	kind, body := g.kind, string(g.body)
	g.kind, g.body, g.escaped = 0, nil, false
	if len(body) > maxString || !isHarmless(kind, body) {
		return passed
	}
	return append(append(passed, escape, byte(kind)), body+terminator...)
}

func isHarmless(kind rune, body string) bool {
	switch kind {
	case ']':
		return isHarmlessCommand(body)
	case 'P': // a sixel image, or a question about a capability
		isImage := strings.HasPrefix(strings.TrimLeft(body, "0123456789;"), "q")
		names, isQuestion := strings.CutPrefix(body, "+q")
		return isImage || isQuestion && strings.Trim(names, "0123456789abcdefABCDEF;") == ""
	case '_': // one of kitty's images, unless it is to be read from a file
		keys, _, _ := strings.Cut(body, ";")
		return strings.HasPrefix(keys, "G") && !strings.Contains(strings.ReplaceAll(keys, "t=d", ""), "t=")
	}
	return false
}

func isHarmlessCommand(body string) bool {
	code, rest, _ := strings.Cut(body, ";")
	number, err := strconv.Atoi(code)
	if err != nil {
		return false
	}
	switch number {
	// Titles, colours, links, notifications, the pointer, sized text, and marks for a prompt.
	case 0, 1, 2, 4, 8, 10, 11, 12, 17, 19, 22, 66, 99, 104, 110, 111, 112, 133, 777:
		return true
	case 9: // a notification or a progress bar; ConEmu's other numbers run programs
		command, _, _ := strings.Cut(rest, ";")
		_, err := strconv.Atoi(command)
		return err != nil || command == "4"
	case 52: // the clipboard, where ? in place of a text reads it
		_, encoded, _ := strings.Cut(rest, ";")
		text, err := base64.StdEncoding.DecodeString(encoded)
		return err == nil && isFitToCopy(string(text))
	}
	return false
}

// isFitToCopy refuses a path that the user's next paste would send to the pod. Terminals differ
// in what they make of control characters in a paste, so a text that has any can't be judged.
func isFitToCopy(text string) bool {
	unsure := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unsure) && !pasted.MayBecomeFiles(text)
}
