package tomledit

import (
	"slices"
	"strings"
)

// push adds a last item to an array or inline table, laid out like the others.
func (d *Document) push(container *value, spelt string) {
	if len(container.items) == 0 {
		d.fill(container, spelt)
		return
	}
	last := container.items[len(container.items)-1]
	separator := d.separatorAt(last)
	end, comma := last.end, insertion(last.end, ",")
	if last.comma > 0 {
		end, comma.text, spelt = last.comma+1, "", spelt+","
	}
	if separator != " " && closesLine(d.text, end) {
		end = lineEnd(d.text, end) // a comment stays with the item that it follows
	}
	d.apply(comma, insertion(end, separator+spelt))
}

func (d *Document) fill(empty *value, spelt string) {
	closer := empty.end - 1
	switch {
	case opensLine(d.text, closer):
		d.apply(insertion(lineStart(d.text, closer), indentOf(d.text, closer)+"  "+spelt+","+d.form.newline))
	case empty.isTable():
		d.apply(patch{empty.span, "{ " + spelt + " }"})
	default:
		d.apply(patch{empty.span, "[" + spelt + "]"})
	}
}

func (d *Document) insertBefore(next *item, spelt string) {
	d.apply(insertion(next.start, spelt+","+d.separatorAt(next)))
}

// separatorAt is a line break if the neighbour starts a line, and otherwise a space.
func (d *Document) separatorAt(neighbour *item) string {
	if opensLine(d.text, neighbour.start) {
		return d.form.newline + indentOf(d.text, neighbour.start)
	}
	return " "
}

// remove takes out an item and one comma.
func (d *Document) remove(it *item) {
	switch {
	case it.comma > 0 && it.comma == skipSpaces(d.text, it.end):
		d.apply(d.cut(span{it.start, it.comma + 1}))
	case it.comma > 0:
		d.apply(d.cut(it.span), patch{span: span{it.comma, it.comma + 1}})
	case it.parent != nil && len(it.parent.items) > 1:
		comma := it.parent.items[slices.Index(it.parent.items, it)-1].comma
		d.apply(patch{span: span{comma, comma + 1}}, d.cut(it.span))
	default:
		d.apply(d.cut(it.span))
	}
}

// cut deletes s with the spaces, or the line, that it would leave over. Comments
// inside s stay.
func (d *Document) cut(s span) patch {
	comments := d.commentsIn(s)
	after := skipSpaces(d.text, s.end)
	lastOnLine := after == lineEnd(d.text, after)
	switch {
	case comments != "" && lastOnLine:
		return patch{span{s.start, after}, strings.TrimRight(comments, " \t\r\n")}
	case comments != "":
		return patch{span{s.start, after}, comments}
	case lastOnLine && opensLine(d.text, s.start):
		return patch{span: span{lineStart(d.text, s.start), nextLine(d.text, after)}}
	case lastOnLine || d.text[after] == ']' || d.text[after] == '}':
		return patch{span: span{skipSpacesBack(d.text, s.start), s.end}}
	default:
		return patch{span: span{s.start, after}}
	}
}

// commentsIn returns the comments inside s as lines, ready to stand where s starts.
func (d *Document) commentsIn(s span) string {
	var lines strings.Builder
	for _, comment := range d.comments {
		if s.start <= comment.start && comment.end <= s.end {
			lines.WriteString(d.text[comment.start:comment.end] + d.form.newline + indentOf(d.text, s.start))
		}
	}
	return lines.String()
}
