package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
)

// A Span is the bytes from Start up to End of some code, without the backticks or fences around it.
type Span struct {
	Start, End int
	// Block tells a code block from code within a line.
	Block bool
}

// Spans are in the order of the text.
type Spans []Span

// Code finds the code in a text.
func Code(text string) Spans {
	var spans Spans
	parse(Document{Text: text}).walk(func(node ast.Node) {
		switch node.Kind() {
		case ast.KindCodeSpan:
			first, hasFirst := node.FirstChild().(*ast.Text)
			last, hasLast := node.LastChild().(*ast.Text)
			if hasFirst && hasLast {
				spans = append(spans, Span{Start: first.Segment.Start, End: last.Segment.Stop})
			}
		case ast.KindCodeBlock, ast.KindFencedCodeBlock:
			if lines := node.Lines(); lines.Len() > 0 {
				spans = append(spans, Span{lines.At(0).Start, lines.At(lines.Len() - 1).Stop, true})
			}
		}
	})
	return spans
}

// At returns the code that holds the byte at offset, if any does.
func (s Spans) At(offset int) (Span, bool) {
	at, _ := slices.BinarySearchFunc(s, offset, func(span Span, offset int) int { return span.End - 1 - offset })
	if at == len(s) || offset < s[at].Start {
		return Span{}, false
	}
	return s[at], true
}

var include = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\s)@([\w~./](?:\\ |[^\s\\])*)`) })

// Includes returns the paths that a text names as @PATH, outside code. Many are no files, but people or packages.
func Includes(text string) []string {
	if !strings.Contains(text, "@") {
		return nil
	}
	var paths []string
	code := sync.OnceValue(func() Spans { return Code(text) })
	for _, match := range include().FindAllStringSubmatchIndex(text, -1) {
		path, _, _ := strings.Cut(text[match[2]:match[3]], "#")
		path = strings.TrimRight(strings.ReplaceAll(path, `\ `, " "), ".,;:!?)*")
		if _, inCode := code().At(match[2]); !inCode && path != "" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}
