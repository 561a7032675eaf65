package board

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/traffic"
)

// A style is the parameter of an SGR sequence. Styles only stress what the words say already.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// paint is the one way for text to reach the screen, and escapes it.
func paint(s style, text string) string {
	text = notice.EscapeLine(text)
	if s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[m"
}

// fit cuts or pads painted text to exactly width columns.
func fit(text string, width int) string {
	text = ansi.Truncate(text, width, "…")
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0))
}

// wrap breaks text into escaped lines of at most width columns, without its empty ones.
func wrap(text string, width int) (lines []string) {
	text = notice.Escape(strings.NewReplacer("\t", "  ", "\r\n", "\n").Replace(text))
	for line := range strings.SplitSeq(ansi.Wrap(text, max(width, 1), ""), "\n") {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// rule is a line across the screen, with painted text at either end.
func rule(left, right string, width int) string {
	if right != "" {
		right = " " + right + " " + paint(dim, "─")
	}
	left = ansi.Truncate(paint(dim, "─")+" "+left+" ", width-ansi.StringWidth(right), "…")
	return left + paint(dim, strings.Repeat("─", max(width-ansi.StringWidth(left+right), 0))) + right
}

// brief spells a count of tokens in at most six columns. A + says that some replies gave none.
func brief(t traffic.Tokens) string {
	var text string
	switch n := float64(t.Sum); {
	case t.Sum == 0 && !t.Known():
		return "?"
	case n < 1e3:
		text = fmt.Sprint(t.Sum)
	case n < 999_500:
		text = fmt.Sprintf("%.0fk", n/1e3)
	case n < 99e6:
		text = fmt.Sprintf("%.1fM", n/1e6)
	default:
		text = fmt.Sprintf("%.0fM", n/1e6)
	}
	if !t.Known() {
		text += "+"
	}
	return text
}
