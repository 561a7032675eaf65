package board

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session/review"
)

// A section of the preview is some text under a label.
type section struct {
	label string
	style style
	text  string
}

const labelWidth = 10

// preview shows the selected session in at most height lines.
func (b *board) preview(e *entry, height int) []string {
	state := cmp.Or(b.busy[e.key()], string(e.State))
	about := paint(dim, fmt.Sprintf("  %s, %s, in %s", e.Harness, state, b.Home.Label(e.Checkout)))
	if b.showsScreen {
		title := rule(paint(bold, e.Name)+about, paintKeys("tab summary"), b.width)
		return append([]string{title}, b.screenLines(e, height-1)...)
	}
	title := rule(paint(bold, e.Name)+about, paintKeys("tab screen"), b.width)
	return append([]string{title}, layOut(sectionsOf(e), b.width, height-1)...)
}

func (b *board) screenLines(e *entry, height int) (lines []string) {
	switch {
	case !e.hasAgent():
		return []string{paint(dim, "  No agent is running. Enter starts it again.")}
	case b.screen.of != e.key():
		return nil
	case b.screen.err != nil:
		return []string{paint(dim, "  There is no screen to show: "+b.screen.err.Error())}
	}
	for _, line := range b.screen.lines {
		// Empty lines and the frames of boxes would take most of the room.
		if strings.Trim(line, " ─━│┃╭╮╰╯╹▀▄") != "" {
			lines = append(lines, paint(plain, line))
		}
	}
	return lines[max(len(lines)-height, 0):]
}

func sectionsOf(e *entry) []section {
	labels := map[wire.Need]string{wire.Question: "Asks", wire.Conflict: "Conflict", wire.Failing: "Failed"}
	sections := []section{
		{"Task", dim, e.Task},
		{cmp.Or(labels[e.Need], "Says"), needStyle(e.Need), e.Message},
	}
	if e.Queued > 0 {
		sections = append(sections, section{"Queued", dim, notice.Count(e.Queued, "message")})
	}
	var overlaps, refused []string
	for _, file := range slices.Sorted(maps.Keys(e.Overlaps)) {
		overlaps = append(overlaps, file+" with "+strings.Join(e.Overlaps[file], " and "))
	}
	for _, host := range e.refused {
		refused = append(refused, fmt.Sprintf("%s (%d)", host.Host, host.Count))
	}
	for _, hazard := range e.Changes.Hazards {
		sections = append(sections, section{"Hazard", yellow, hazard.Text})
	}
	sections = append(sections,
		section{"Refused", yellow, notice.Some(refused, 20)},
		section{"Overlaps", yellow, notice.Some(overlaps, 20)},
		section{"Verdict", verdictStyle(e.verification.State), verdictText(e.verification)},
		section{"Changes", dim, changesText(e)})
	return slices.DeleteFunc(sections, func(s section) bool { return strings.TrimSpace(s.text) == "" })
}

func verdictText(v review.Verification) string {
	if v.Verdict == nil {
		return ""
	}
	var checks []string
	for _, check := range v.Verdict.Checks {
		checks = append(checks, check.Name+" "+string(check.State))
	}
	text := strings.Join(checks, ", ")
	if v.State == review.Stale {
		text += ", before the latest changes"
	}
	return text
}

func changesText(e *entry) string {
	const mostFiles = 100
	c := e.Changes
	if len(c.Files) == 0 && c.Behind == 0 {
		return ""
	}
	lines := []string{fmt.Sprintf("%s, %d uncommitted; %s ahead of %s, %d behind", notice.Count(len(c.Files), "file"),
		c.Uncommitted, notice.Count(c.Ahead, "commit"), cmp.Or(e.BaseBranch, "HEAD"), c.Behind)}
	for i, file := range c.Files[:min(len(c.Files), mostFiles)] {
		size := fmt.Sprintf("+%d -%d", file.Added, file.Deleted)
		if i >= len(c.Files)-c.Unread {
			size = "new"
		}
		lines = append(lines, notice.EscapeLine(file.Path)+"  "+size)
	}
	return strings.Join(lines, "\n")
}

// layOut gives each section one line, and then hands the rest out in turns, so that a long one crowds out no other.
func layOut(sections []section, width, height int) (lines []string) {
	wrapped, given := make([][]string, len(sections)), make([]int, len(sections))
	for i, s := range sections {
		wrapped[i] = wrap(s.text, width-labelWidth-len("  ")-len(" …"))
	}
	for before := -1; height > 0 && height != before; {
		before = height
		for i := range sections {
			if height > 0 && given[i] < len(wrapped[i]) {
				given[i]++
				height--
			}
		}
	}
	for i, s := range sections {
		for n, line := range wrapped[i][:given[i]] {
			label := ""
			if n == 0 {
				label = s.label
			}
			if n == given[i]-1 && given[i] < len(wrapped[i]) {
				line += " …"
			}
			lines = append(lines, "  "+fit(paint(s.style, label), labelWidth)+paint(plain, line))
		}
	}
	return lines
}
