package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
)

// A section is a heading, its own text, and the sections under it. The section of a
// whole document has level 0 and no heading.
type section struct {
	level int
	title string
	// heading and body are the source text. A marked heading is never written out.
	heading, body string
	mark          mark
	children      []*section
	parent        *section
}

// outline splits a document into sections.
func outline(doc Document) (*section, []error) {
	p := parse(doc)
	marks, faults := p.marks()
	root := &section{}
	current, bodyStart := root, 0
	for node := p.root.FirstChild(); node != nil; node = node.NextSibling() {
		if !opensSection(node) {
			continue
		}
		start, end := p.headingSpan(node)
		current.body = doc.Text[bodyStart:start]
		next := &section{
			level:   node.(*ast.Heading).Level,
			title:   p.words(node.Lines()),
			heading: doc.Text[start:end],
			mark:    marks[node],
		}
		if next.mark.verb != "" {
			next.title = strings.TrimSpace(markPattern().ReplaceAllString(next.title, ""))
			if next.mark.line > p.line(end-1) {
				end = p.nextLine(node.NextSibling().Lines().At(0).Start)
			}
		}
		for current.level >= next.level {
			current = current.parent
		}
		current.adopt(next)
		current, bodyStart = next, end
	}
	current.body = doc.Text[bodyStart:]
	return root, faults
}

// headingSpan covers a heading's whole lines, the underline of a setext one included.
func (p parsed) headingSpan(heading ast.Node) (start, end int) {
	lines := heading.Lines()
	first := lines.At(0).Start
	start, end = p.lineStart(first), p.nextLine(lines.At(lines.Len()-1).Start)
	if !strings.Contains(p.Text[start:first], "#") {
		end = p.nextLine(end)
	}
	return start, end
}

func (s *section) adopt(child *section) {
	child.parent = s
	s.children = append(s.children, child)
}

func (s *section) sameTitle(other *section) bool { return strings.EqualFold(s.title, other.title) }

func (s *section) spelt() string { return strings.Repeat("#", s.level) + " " + s.title }

func (s *section) write(out *strings.Builder) {
	out.WriteString(s.heading + s.body)
	for _, child := range s.children {
		child.write(out)
	}
}

func (s *section) text() string {
	var out strings.Builder
	s.write(&out)
	return out.String()
}

// pad ends the section's own text with a blank line, so that nothing that comes to
// follow it runs into it.
func (s *section) pad() {
	if s.heading != "" && !strings.HasSuffix(s.heading, "\n") {
		s.heading += "\n"
	}
	s.body = strings.TrimRight(s.body, "\n")
	if s.body != "" {
		s.body += "\n"
	}
	s.body += "\n"
}

// last returns the section whose own text ends this one.
func (s *section) last() *section {
	if len(s.children) == 0 {
		return s
	}
	return s.children[len(s.children)-1].last()
}
