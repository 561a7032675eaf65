package board

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/git-omh/git-omh/internal/notice"
)

// A dialog is a question on the board's last two lines. It takes either one of choices, or a line of text.
type dialog struct {
	label, help string
	choices     map[string]func() tea.Cmd

	field  *field
	submit func(text string) tea.Cmd
	// cycle is what Tab does, if anything.
	cycle func()
}

func (b *board) answer(key tea.KeyPressMsg) tea.Cmd {
	d := b.dialog
	switch name := key.String(); {
	case d.field == nil:
		b.dialog = nil
		if choose := d.choices[name]; choose != nil {
			return choose()
		}
	case name == "esc" || name == "ctrl+c":
		b.dialog = nil
	case name == "enter":
		b.dialog = nil
		return d.submit(string(d.field.text))
	case name == "tab" && d.cycle != nil:
		d.cycle()
	default:
		d.field.edit(key)
	}
	return nil
}

// A field is a line that is being typed. The usual library for one searches
// the PATH for a clipboard program whenever the binary starts, in hooks too.
type field struct {
	text []rune
	at   int
}

func (f *field) insert(text string) {
	added := []rune(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	f.text = slices.Insert(f.text, f.at, added...)
	f.at += len(added)
}

func (f *field) cut(from, to int) {
	from, to = max(from, 0), min(to, len(f.text))
	f.text, f.at = slices.Delete(f.text, from, to), from
}

// edit knows the keys of a shell's line editor.
func (f *field) edit(key tea.KeyPressMsg) {
	switch key.String() {
	case "left", "ctrl+b":
		f.at = max(f.at-1, 0)
	case "right", "ctrl+f":
		f.at = min(f.at+1, len(f.text))
	case "home", "ctrl+a":
		f.at = 0
	case "end", "ctrl+e":
		f.at = len(f.text)
	case "backspace", "ctrl+h":
		f.cut(f.at-1, f.at)
	case "delete", "ctrl+d":
		f.cut(f.at, f.at+1)
	case "ctrl+u":
		f.cut(0, f.at)
	case "ctrl+k":
		f.cut(f.at, len(f.text))
	case "ctrl+w", "alt+backspace":
		before := strings.TrimRightFunc(string(f.text[:f.at]), unicode.IsSpace)
		before = strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })
		f.cut(len([]rune(before)), f.at)
	default:
		f.insert(key.Text)
	}
}

// view returns the part of the line around the cursor that fits in width, and the cursor's column in that.
func (f *field) view(width int) (shown string, column int) {
	spell := func(text []rune) string { return notice.EscapeLine(strings.ReplaceAll(string(text), "\n", "↵")) }
	before := spell(f.text[max(f.at-width, 0):f.at])
	if excess := ansi.StringWidth(before) - width + 1; excess > 0 {
		before = ansi.TruncateLeft(before, excess+1, "…")
	}
	after := spell(f.text[f.at:min(f.at+width, len(f.text))])
	return ansi.Truncate(before+after, width, "…"), ansi.StringWidth(before)
}
