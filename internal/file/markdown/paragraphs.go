package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// minDuplicate keeps phrases such as "For example:" from counting as a repeated rule.
const minDuplicate = 30

// A Paragraph is a run of prose, or the text of a list item.
type Paragraph struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Text has single spaces, so that wrapping and indentation make no difference.
	Text string `json:"text"`
}

// Paragraphs returns a document's prose, without its headings, code and HTML.
func Paragraphs(doc Document) []Paragraph {
	var paragraphs []Paragraph
	p := parse(doc)
	p.walk(func(node ast.Node) {
		if kind := node.Kind(); (kind == ast.KindParagraph || kind == ast.KindTextBlock) && node.Lines().Len() > 0 {
			paragraphs = append(paragraphs, Paragraph{doc.File, p.line(node.Lines().
				At(0).Start), p.words(node.Lines())})
		}
	})
	return paragraphs
}

// A Duplicate is one paragraph in two places.
type Duplicate struct {
	First  Paragraph `json:"first"`
	Second Paragraph `json:"second"`
}

// Duplicates returns the paragraphs of doc that one of earlier already has.
func Duplicates(earlier []Document, doc Document) []Duplicate {
	own := slices.DeleteFunc(Paragraphs(doc), func(p Paragraph) bool { return len(p.Text) < minDuplicate })
	seen := map[string]Paragraph{}
	for _, other := range earlier {
		if !slices.ContainsFunc(own, other.hasWordsOf) {
			continue
		}
		for _, paragraph := range Paragraphs(other) {
			if _, ok := seen[paragraph.Text]; !ok {
				seen[paragraph.Text] = paragraph
			}
		}
	}
	var duplicates []Duplicate
	for _, paragraph := range own {
		if first, ok := seen[paragraph.Text]; ok {
			duplicates = append(duplicates, Duplicate{first, paragraph})
		}
	}
	return duplicates
}

// hasWordsOf is a quick test that spares most documents from being parsed at each launch.
func (d Document) hasWordsOf(p Paragraph) bool {
	for word := range strings.SplitSeq(p.Text, " ") {
		if !strings.Contains(d.Text, word) {
			return false
		}
	}
	return true
}
