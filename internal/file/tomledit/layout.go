package tomledit

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

type span struct{ start, end int }

// A layout says where everything in a text is.
type layout struct {
	// sections starts with the top level, which has no header.
	sections []*section
	// entries holds each key that is not inside an array, outer before inner.
	entries []*item
	// comments holds those inside arrays and inline tables, which an edit could cover.
	comments []span
}

// A section's span is its header.
type section struct {
	span
	path     []string
	repeated bool
	items    []*item
}

// An item is a "key = value", or an element of an array.
type item struct {
	span
	path  []string
	value *value
	// parent is the array or inline table around the item, if any.
	parent *value
	// comma is the offset of the comma after the item, or 0.
	comma int
}

type value struct {
	span
	kind  unstable.Kind
	text  string
	items []*item
}

func (v *value) isString() bool { return v.kind == unstable.String }
func (v *value) isArray() bool  { return v.kind == unstable.Array }
func (v *value) isTable() bool  { return v.kind == unstable.InlineTable }

func (v *value) strings() []string {
	texts := []string{}
	for _, element := range v.items {
		if element.value.isString() {
			texts = append(texts, element.value.text)
		}
	}
	return texts
}

func (l *layout) entry(path []string) *item {
	for _, entry := range l.entries {
		if slices.Equal(entry.path, path) {
			return entry
		}
	}
	return nil
}

// A scanner supplies the ranges that the parser leaves out: those of headers,
// arrays and inline tables.
type scanner struct {
	text string
	layout
}

// scan lays out text, which is known to be TOML.
func scan(text string) layout {
	current := &section{}
	s := scanner{text: text, layout: layout{sections: []*section{current}}}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			current.items = append(current.items, s.keyValue(node, current.path))
			continue
		}
		current = s.header(node)
		s.sections = append(s.sections, current)
	}
	for _, section := range s.sections {
		s.collect(section.items)
	}
	return s.layout
}

func (s *scanner) collect(items []*item) {
	for _, entry := range items {
		s.entries = append(s.entries, entry)
		if entry.value.isTable() {
			s.collect(entry.value.items)
		}
	}
}

func keyOf(node *unstable.Node) (parts []string, end int) {
	for keys := node.Key(); keys.Next(); {
		parts = append(parts, string(keys.Node().Data))
		end = spanOf(keys.Node()).end
	}
	return parts, end
}

func spanOf(node *unstable.Node) span {
	return span{int(node.Raw.Offset), int(node.Raw.Offset + node.Raw.Length)}
}

func (s *scanner) header(node *unstable.Node) *section {
	path, keyEnd := keyOf(node)
	header := &section{path: path, repeated: node.Kind == unstable.ArrayTable}
	header.span = span{skipSpaces(s.text, lineStart(s.text, keyEnd)), skipSpaces(s.text, keyEnd) + len("]")}
	if header.repeated {
		header.end++
	}
	return header
}

func (s *scanner) keyValue(node *unstable.Node, table []string) *item {
	key, keyEnd := keyOf(node)
	path := slices.Concat(table, key)
	start := skipSpaces(s.text, skipSpaces(s.text, keyEnd)+len("="))
	return &item{span: spanOf(node), path: path, value: s.value(node.Value(), start, path)}
}

func (s *scanner) value(node *unstable.Node, start int, path []string) *value {
	v := &value{kind: node.Kind}
	if !v.isArray() && !v.isTable() {
		v.span, v.text = spanOf(node), string(node.Data)
		return v
	}
	at, _ := s.gap(start + 1)
	for children := node.Children(); children.Next(); {
		var child *item
		if v.isTable() {
			child = s.keyValue(children.Node(), path)
		} else {
			element := s.value(children.Node(), at, nil)
			child = &item{span: element.span, value: element}
		}
		child.parent = v
		at, child.comma = s.gap(child.end)
		v.items = append(v.items, child)
	}
	v.span = span{start, at + 1}
	return v
}

// gap steps over what lies between two items, and notes its comments.
func (s *scanner) gap(at int) (end, comma int) {
	for ; strings.IndexByte(" \t\r\n,#", s.text[at]) >= 0; at++ {
		switch s.text[at] {
		case ',':
			comma = at
		case '#':
			comment := span{at, lineEnd(s.text, at)}
			s.comments = append(s.comments, comment)
			at = comment.end
		}
	}
	return at, comma
}
