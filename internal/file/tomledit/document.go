// Package tomledit edits TOML in place. An edit changes only the bytes that it
// must, and never drops a comment, even one beside a value that it removes.
package tomledit

import (
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Document is a TOML file being edited. An edit that fails leaves it as it was.
type Document struct {
	label string
	form  form
	// text is UTF-8, and ends in a newline unless it is empty.
	text string
	layout
}

// Parse reads a file's bytes, which errors call label.
func Parse(raw []byte, label string) (*Document, error) {
	text, form, ok := decode(raw)
	if !ok {
		return nil, notice.Errorf("not valid UTF-16").At(label, 0).Hinting("save it as UTF-8")
	}
	if err := textfile.CheckDepth(text, label, "#"); err != nil {
		return nil, err
	}
	if err := validate(text); err != nil {
		return nil, textfile.TOMLError(err, label).
			Hinting("correct it in an editor, then run the command again")
	}
	if form.unterminated {
		text += form.newline
	}
	return &Document{label: label, form: form, text: text, layout: scan(text)}, nil
}

// Bytes returns the file, encoded as it came.
func (d *Document) Bytes() []byte { return d.form.encode(d.text) }

// Has reports whether path names a value or a table.
func (d *Document) Has(path []string) bool {
	return slices.ContainsFunc(d.entries, func(e *item) bool { return hasPrefix(e.path, path) }) ||
		slices.ContainsFunc(d.sections, func(s *section) bool { return hasPrefix(s.path, path) })
}

// Strings returns the strings of the array at path, and whether path is set to
// an array or a string. A lone string counts as an array of one.
func (d *Document) Strings(path []string) ([]string, bool) {
	entry := d.entry(path)
	switch {
	case entry != nil && entry.value.isString():
		return []string{entry.value.text}, true
	case entry != nil && entry.value.isArray():
		return entry.value.strings(), true
	}
	return nil, false
}

func validate(text string) error {
	var anything map[string]any
	return toml.Unmarshal([]byte(text), &anything)
}

// transact keeps what edit does only if the result is still TOML.
func (d *Document) transact(path []string, edit func() error) error {
	if len(path) == 0 {
		return notice.Errorf("the key is empty").At(d.label, 0)
	}
	for _, s := range d.sections {
		if s.repeated && hasPrefix(path, s.path) {
			return d.refuse(s.start, "%s is an array of tables", spellKey(s.path))
		}
	}
	before := *d
	err := edit()
	if err == nil && d.text != before.text {
		if invalid := validate(d.text); invalid != nil {
			err = notice.Errorf("can't change %s: %w", spellKey(path), invalid).At(d.label, 0).
				Hinting("change it in an editor")
		}
	}
	if err != nil {
		*d = before
	}
	return err
}

func (d *Document) refuse(offset int, format string, args ...any) error {
	return notice.Errorf(format, args...).At(d.label, textfile.LineAt(d.text, offset)).Hinting("change it in an editor")
}

// A patch puts text in place of a span.
type patch struct {
	span
	text string
}

func insertion(at int, text string) patch { return patch{span{at, at}, text} }

// apply takes patches in the order of the text. Every item from before it is out of date.
func (d *Document) apply(patches ...patch) {
	for _, p := range slices.Backward(patches) {
		d.text = d.text[:p.start] + p.text + d.text[p.end:]
	}
	d.layout = scan(d.text)
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}
