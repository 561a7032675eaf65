package board

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// The smallest window that the board is laid out in.
const leastWidth, leastHeight = 50, 12

// View lays the screen out from top to bottom: a summary, the list, the preview, and two lines for a dialog.
func (b *board) View() tea.View {
	view := tea.View{AltScreen: true, WindowTitle: "omh: " + b.summary()}
	if b.width < leastWidth || b.height < leastHeight {
		view.Content = fit(fmt.Sprintf("The board needs %d by %d. q quits.", leastWidth, leastHeight), b.width)
		return view
	}
	lines := append([]string{paint(bold, "git omh") + "  " + paint(plain, b.summary())}, b.list()...)
	room := b.height - len(lines) - 2
	below := append(b.below(room), make([]string, room)...)
	lines = append(lines, below[:room]...)

	prompt, help := paint(dim, strings.Repeat("─", b.width)), keyHelp
	if d := b.dialog; d != nil {
		prompt, help = paint(bold, d.label)+" ", d.help
		if d.field != nil {
			prompt = ansi.Truncate(prompt, b.width/2, "… ")
			indent := ansi.StringWidth(prompt)
			typed, column := d.field.view(b.width - indent)
			prompt, view.Cursor = prompt+typed, tea.NewCursor(indent+column, b.height-2)
		}
	}
	lines = append(lines, prompt, paintKeys(help))
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, b.width, "…")
	}
	view.Content = strings.Join(lines, "\n")
	return view
}

// paintKeys stresses the first word of each item, which is its key.
func paintKeys(help string) string {
	items := strings.Split(help, "  ")
	for i, item := range items {
		key, meaning, _ := strings.Cut(item, " ")
		items[i] = paint(bold, key) + " " + paint(dim, meaning)
	}
	return strings.Join(items, "  ")
}

func (b *board) summary() string {
	counts := map[wire.Need]int{}
	for _, e := range b.entries {
		counts[e.Need]++
	}
	var parts []string
	for _, need := range []wire.Need{wire.Question, wire.Conflict, wire.Failing, wire.Finished, wire.Working} {
		switch n := counts[need]; {
		case n == 0:
		case need == wire.Question || need == wire.Conflict:
			parts = append(parts, notice.Count(n, string(need)))
		default:
			parts = append(parts, fmt.Sprint(n, " ", need))
		}
	}
	switch {
	case !b.loaded:
		return "reading the sessions"
	case parts == nil:
		return "no sessions"
	}
	return strings.Join(parts, ", ")
}

// below fills the room under the list: the preview, and then what the last command said.
func (b *board) below(room int) []string {
	var said []string
	if o := b.outcome; o != nil {
		lines := wrap(o.text, b.width-2)
		lines = lines[max(len(lines)-room+1, 0):]
		title := paint(yellow, "note")
		if o.failed {
			title = paint(red, "failed")
		} else if o.args != nil {
			title = paint(green, "done")
		}
		said = append(said, rule(title, "", b.width))
		for _, line := range lines {
			said = append(said, "  "+paint(plain, line))
		}
	}
	room -= len(said)
	var preview []string
	if e := b.current(); e != nil && room > 1 {
		preview = b.preview(e, room)
	} else if b.loaded && e == nil {
		preview = []string{"", "  " + paint(plain, "Press n to start an agent on a task.")}
	}
	preview = append(preview, make([]string, room)...)
	return append(preview[:room], said...)
}
