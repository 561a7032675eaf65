package markdown

import (
	"regexp"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/git-omh/git-omh/internal/notice"
)

// The verbs of a mark, which is a comment such as <!-- omh:append -->.
const (
	overwrite = "overwrite"
	appendTo  = "append"
)

var markPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<!--\s*omh\s*:\s*([a-z]+)\s*-->`)
})

type mark struct {
	verb string
	line int
}

// marks finds the marks that are real comments, and not examples in code. A mark
// belongs to the heading on its line, or to the heading just above it.
func (p parsed) marks() (byHeading map[ast.Node]mark, faults []error) {
	byHeading = map[ast.Node]mark{}
	p.walk(func(node ast.Node) {
		var owner ast.Node
		var lines []text.Segment
		switch node := node.(type) {
		case *ast.RawHTML:
			owner, lines = node.Parent(), node.Segments.Sliced(0, node.Segments.Len())
		case *ast.HTMLBlock:
			owner, lines = node.PreviousSibling(), node.Lines().Sliced(0, node.Lines().Len())
			if node.HasClosure() {
				lines = append(lines[:len(lines):len(lines)], node.ClosureLine)
			}
		}
		if len(lines) == 0 {
			return
		}
		start := lines[0].Start
		html := p.Text[start:lines[len(lines)-1].Stop]
		for _, match := range markPattern().FindAllStringSubmatchIndex(html, -1) {
			found := mark{strings.ToLower(html[match[2]:match[3]]), p.line(start + match[0])}
			_, taken := byHeading[owner]
			switch {
			case found.verb != overwrite && found.verb != appendTo:
				faults = append(faults, notice.Errorf("omh:%s is not a mark", found.verb).At(p.File, found.line).
					Hinting("write <!-- omh:%s -->", notice.Nearest(found.verb, []string{overwrite, appendTo})))
			case !opensSection(owner) || taken || strings.TrimSpace(html) != html[match[0]:match[1]]:
				faults = append(faults, notice.Errorf("the mark omh:%s has no heading of its own", found.verb).
					At(p.File, found.line).
					Hinting("put it at the end of a heading, or alone on the line below one"))
			default:
				byHeading[owner] = found
			}
		}
	})
	return byHeading, faults
}

// opensSection is false for a heading that is empty, or inside a list or a quotation.
func opensSection(node ast.Node) bool {
	heading, ok := node.(*ast.Heading)
	return ok && heading.Parent().Kind() == ast.KindDocument && heading.Lines().Len() > 0
}
