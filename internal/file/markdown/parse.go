// Package markdown merges and compares rules by their structure. It parses as
// CommonMark does, so a "#" in a code block is no heading.
package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// A Document is clean Markdown with no front matter.
type Document struct {
	// File is what errors call the document.
	File string
	// Skipped counts the file's lines before Text, so that lines are the file's own.
	Skipped int
	Text    string
}

// parsed is a document with its syntax tree.
type parsed struct {
	Document
	root     ast.Node
	newlines []int
}

func parse(doc Document) parsed {
	p := parsed{Document: doc, root: goldmark.DefaultParser().Parse(text.NewReader([]byte(doc.Text)))}
	for at := range len(doc.Text) {
		if doc.Text[at] == '\n' {
			p.newlines = append(p.newlines, at)
		}
	}
	return p
}

func (p parsed) line(offset int) int {
	before, _ := slices.BinarySearch(p.newlines, offset)
	return p.Skipped + before + 1
}

func (p parsed) lineStart(offset int) int { return strings.LastIndexByte(p.Text[:offset], '\n') + 1 }

func (p parsed) nextLine(offset int) int {
	if at := strings.IndexByte(p.Text[offset:], '\n'); at >= 0 {
		return offset + at + 1
	}
	return len(p.Text)
}

// walk calls visit for every node, in the order of the text.
func (p parsed) walk(visit func(ast.Node)) {
	_ = ast.Walk(p.root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			visit(node)
		}
		return ast.WalkContinue, nil
	})
}

// words returns the text of a block's lines, however they were wrapped.
func (p parsed) words(lines *text.Segments) string {
	var words []string
	for _, line := range lines.Sliced(0, lines.Len()) {
		words = append(words, strings.Fields(p.Text[line.Start:line.Stop])...)
	}
	return strings.Join(words, " ")
}
