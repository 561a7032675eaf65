package tomledit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-omh/git-omh/internal/notice"
)

// Set gives path a value: a string, bool, number, or a slice of them. An array of
// strings is changed element by element, so those that stay keep their comments.
func (d *Document) Set(path []string, value any) error {
	return d.transact(path, func() error { return d.set(path, value) })
}

// Unset removes a key, or a table with all that it holds. An absent one is no error.
func (d *Document) Unset(path []string) error {
	return d.transact(path, func() error {
		for {
			if i := slices.IndexFunc(d.entries, func(e *item) bool { return hasPrefix(e.path, path) }); i >= 0 {
				d.remove(d.entries[i])
			} else if i := slices.IndexFunc(d.sections, func(s *section) bool {
				return hasPrefix(s.path, path)
			}); i >= 0 {
				d.apply(d.cut(d.sections[i].span))
			} else {
				return nil
			}
		}
	})
}

func (d *Document) set(path []string, value any) error {
	spelt, err := d.spell(value)
	if err != nil {
		return err
	}
	if !utf8.ValidString(spellKey(path) + spelt) {
		return notice.Errorf("can't change %q: TOML holds only UTF-8 text", strings.Join(path, ".")).At(d.label, 0)
	}
	entry := d.entry(path)
	if entry == nil {
		return d.add(path, spelt)
	}
	if text, ok := value.(string); ok && entry.value.isString() && entry.value.text == text {
		return nil
	}
	if texts, ok := value.([]string); ok && entry.value.isArray() && d.text[entry.value.start:entry.value.end] != "[]" {
		d.reconcile(path, texts)
		return nil
	}
	d.apply(insertion(entry.start, d.commentsIn(entry.span)), patch{entry.value.span, spelt})
	return nil
}

// add writes a new key in the way that its table is already written.
func (d *Document) add(path []string, spelt string) error {
	if d.Has(path) {
		return d.refuse(d.firstUnder(path), "%s is a table", spellKey(path))
	}
	table := path[:len(path)-1]
	from := func(depth int) string { return spellKey(path[depth:]) + " = " + spelt }

	for _, outer := range slices.Backward(d.entries) {
		if !hasPrefix(table, outer.path) {
			continue
		}
		if !outer.value.isTable() {
			return d.refuse(outer.start, "%s is not a table", spellKey(outer.path))
		}
		d.push(outer.value, from(len(outer.path)))
		return nil
	}

	home := d.sections[0]
	for _, s := range d.sections {
		if hasPrefix(table, s.path) && len(s.path) > len(home.path) {
			home = s
		}
	}
	depth := len(home.path)
	for _, sibling := range slices.Backward(home.items) {
		if depth == len(table) || sibling.path[depth] == path[depth] {
			d.addLine(sibling.span, from(depth))
			return nil
		}
	}
	switch {
	case depth < len(table):
		d.addParagraph(len(d.text), "["+spellKey(table)+"]"+d.form.newline+from(len(table)))
	case depth > 0:
		d.addLine(home.span, from(depth))
	default:
		d.addParagraph(d.endOfTop(), from(0))
	}
	return nil
}

func (d *Document) firstUnder(path []string) int {
	if i := slices.IndexFunc(d.sections, func(s *section) bool { return hasPrefix(s.path, path) }); i >= 0 {
		return d.sections[i].start
	}
	return d.entries[slices.IndexFunc(d.entries, func(e *item) bool { return hasPrefix(e.path, path) })].start
}

func (d *Document) addLine(after span, line string) {
	d.apply(insertion(nextLine(d.text, after.end), indentOf(d.text, after.start)+line+d.form.newline))
}

// addParagraph sets lines apart from their neighbours with blank lines.
func (d *Document) addParagraph(at int, lines string) {
	newline := d.form.newline
	if at > 0 && strings.TrimSpace(d.text[lineStart(d.text, at-1):at]) != "" {
		lines = newline + lines
	}
	if at < len(d.text) {
		lines += newline
	}
	d.apply(insertion(at, lines+newline))
}

// endOfTop returns the place before the first header and the comments that
// introduce it. A directive such as "#:schema" belongs to the file, and stays first.
func (d *Document) endOfTop() int {
	if len(d.sections) == 1 {
		return len(d.text)
	}
	at := lineStart(d.text, d.sections[1].start)
	for at > 0 {
		above := lineStart(d.text, at-1)
		if line := strings.TrimSpace(d.text[above:at]); line == "" || strings.HasPrefix(line, "#:") {
			break
		}
		at = above
	}
	return at
}
