package board

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
)

// A column of the list is as wide as its cells, up to most. The task has what is left.
type column struct {
	title string
	most  int
	cell  func(*entry) string
}

const (
	taskColumn = 2
	leastTask  = 6
	gap        = "  "
)

func (b *board) columns() []column {
	return []column{
		{"SESSION", b.width / 5, b.nameCell},
		{"ATTENTION", 13, attentionCell},
		{"TASK", b.width, func(e *entry) string { return paint(plain, notice.Line(e.Task, b.width)) }},
		{"CHANGES", 13, changesCell},
		{"TOKENS", 6, func(e *entry) string { return paint(plain, brief(e.tokens)) }},
		{"VERDICT", 9, b.verdictCell},
		{"FLAGS", b.width, b.flagsCell},
	}
}

// listHeight leaves the preview at least half of the screen.
func (b *board) listHeight() int { return min(len(b.entries), max((b.height-4)/2-1, 1)) }

func (b *board) list() []string {
	if len(b.entries) == 0 {
		return nil
	}
	height, at := b.listHeight(), b.position()
	b.top = min(max(min(b.top, at), at-height+1, 0), len(b.entries)-height)
	shown := b.entries[b.top : b.top+height]

	columns := b.columns()
	cells, widths := make([][]string, height+1), make([]int, len(columns))
	for i, c := range columns {
		cells[0] = append(cells[0], paint(dim, c.title))
		for row, e := range shown {
			cell := c.cell(e)
			cells[row+1] = append(cells[row+1], cell)
			widths[i] = max(widths[i], min(ansi.StringWidth(cell), c.most))
		}
		if widths[i] > 0 || i < len(columns)-1 {
			widths[i] = max(widths[i], len(c.title))
		}
	}
	widths = b.share(widths)

	lines := make([]string, len(cells))
	for row := range cells {
		lines[row] = " "
		if row > 0 && b.top+row-1 == at {
			lines[row] = paint(bold, ">")
		}
		var fitted []string
		for i, width := range widths {
			fitted = append(fitted, fit(cells[row][i], width))
		}
		lines[row] = strings.TrimRight(lines[row]+" "+strings.Join(fitted, gap), " ")
	}
	if hidden := len(b.entries) - height; hidden > 0 {
		lines = append(lines, paint(dim, fmt.Sprintf("  %d above, %d below", b.top, hidden-b.top)))
	}
	return lines
}

// share gives the task the room that is left, and drops columns from the right until that is enough.
func (b *board) share(widths []int) []int {
	for {
		left := b.width - len("> ")
		for i, width := range widths {
			if i != taskColumn && width > 0 {
				left -= width + len(gap)
			}
		}
		if left >= leastTask || len(widths) == taskColumn+1 {
			widths[taskColumn] = max(min(left, widths[taskColumn]), 1)
			return widths
		}
		widths = widths[:len(widths)-1]
	}
}

// nameCell names the repository too, once there are sessions of more than one.
func (b *board) nameCell(e *entry) string {
	name := paint(plain, e.Name)
	if e.key() == b.selected {
		name = paint(bold, e.Name)
	}
	elsewhere := func(other *entry) bool { return other.Session.Store.ID != e.Session.Store.ID }
	if slices.ContainsFunc(b.entries, elsewhere) {
		name += paint(dim, " "+filepath.Base(e.Checkout))
	}
	return name
}

func needStyle(need wire.Need) style {
	styles := map[wire.Need]style{
		wire.Question: bold + ";" + yellow, wire.Conflict: yellow, wire.Failing: red, wire.Finished: green,
		wire.Working: cyan,
	}
	return styles[need]
}

func attentionCell(e *entry) string {
	if e.State == session.Unknown || e.State == session.Broken {
		return paint(red, string(e.State))
	}
	return paint(needStyle(e.Need), fmt.Sprintf("%-8s", e.Need)) + " " + paint(dim, notice.Age(e.Since))
}

func changesCell(e *entry) string {
	if e.Merged {
		return paint(dim, "merged")
	}
	if len(e.Changes.Files) == 0 {
		return paint(dim, "-")
	}
	if e.Changes.Unread > 0 {
		return paint(plain, notice.Count(len(e.Changes.Files), "file"))
	}
	added, deleted := session.Lines(e.Changes.Files)
	return paint(green, fmt.Sprint("+", added)) + " " + paint(red, fmt.Sprint("-", deleted))
}

func verdictStyle(state review.State) style {
	return map[review.State]style{review.Passed: green, review.Failed: red, review.Stale: dim}[state]
}

func (b *board) verdictCell(e *entry) string {
	switch state := e.verification.State; {
	case b.busy[e.key()] == "verifying":
		return paint(cyan, "running")
	case state == review.Missing:
		return paint(dim, "-")
	default:
		return paint(verdictStyle(state), string(state))
	}
}

// flagsCell points at sections of the preview. In a narrow window it has only their initials.
func (b *board) flagsCell(e *entry) string {
	const wide = 120
	var words []string
	add := func(word string, count int) {
		if count > 0 && b.width >= wide {
			words = append(words, word)
		} else if count > 0 {
			words = append(words, strings.ToUpper(word[:1]))
		}
	}
	add("overlaps", len(e.Overlaps))
	add("refused", len(e.refused))
	add("hazard", len(e.Changes.Hazards))
	return paint(yellow, strings.Join(words, " "))
}
