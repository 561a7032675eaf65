package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/git-omh/git-omh/internal/notice"
)

// JSON is a document that may have had comments and trailing commas. They are
// blanked in place, so an offset still finds its line.
type JSON struct {
	Standard []byte
	label    string
	lines    map[string]int
}

// ParseJSON checks text's syntax and depth, and refuses a repeated field.
func ParseJSON(text, label string) (*JSON, error) {
	if err := CheckDepth(text, label, "//"); err != nil {
		return nil, err
	}
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		var line, column int
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		return nil, notice.Errorf("not valid JSON: %w", err).At(label, line).
			Hinting("%s", SyntaxHint(text, line, "check the quotes, commas and brackets there"))
	}
	doc := &JSON{Standard: standard, label: label, lines: map[string]int{}}
	decoder := json.NewDecoder(bytes.NewReader(standard))
	decoder.UseNumber()
	return doc, (&fieldWalk{doc: doc, decoder: decoder, line: 1}).value("")
}

// Line returns the line of the field at path, or 0.
func (j *JSON) Line(path ...string) int { return j.lines["\x00"+strings.Join(path, "\x00")] }

// Decode fills into, and places a value of the wrong type.
func (j *JSON) Decode(into any) error {
	err := json.Unmarshal(j.Standard, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := mismatch.Field
		if field == "" {
			field = "the file"
		}
		return notice.Errorf("%s can't be a JSON %s", field, mismatch.Value).
			At(j.label, LineAt(string(j.Standard), int(mismatch.Offset)))
	}
	if err != nil {
		return notice.Errorf("%w", err).At(j.label, 0)
	}
	return nil
}

// fieldWalk records each field's line in one pass.
type fieldWalk struct {
	doc          *JSON
	decoder      *json.Decoder
	offset, line int
}

func (w *fieldWalk) value(path string) error {
	token, err := w.decoder.Token()
	if err != nil && !errors.Is(err, io.EOF) {
		return notice.Errorf("not valid JSON: %w", err).At(w.doc.label, w.line)
	}
	open, nested := token.(json.Delim)
	if !nested {
		return nil
	}
	for index := 0; w.decoder.More(); index++ {
		inner := fmt.Sprintf("%s\x00%d", path, index)
		if open == '{' {
			if inner, err = w.field(path); err != nil {
				return err
			}
		}
		if err := w.value(inner); err != nil {
			return err
		}
	}
	_, err = w.decoder.Token()
	return err
}

func (w *fieldWalk) field(parent string) (string, error) {
	name, err := w.decoder.Token()
	if err != nil {
		return "", err
	}
	offset := int(w.decoder.InputOffset())
	w.line += bytes.Count(w.doc.Standard[w.offset:offset], []byte("\n"))
	w.offset = offset
	path := fmt.Sprintf("%s\x00%s", parent, name)
	if first, repeated := w.doc.lines[path]; repeated {
		return "", notice.Errorf("the field %q is repeated", name).At(w.doc.label, w.line).
			Hinting("keep this one or the one on line %d", first)
	}
	w.doc.lines[path] = w.line
	return path, nil
}

// EncodeJSON spells value as a person would, so && and > stay as they are. It takes
// the arguments of json.MarshalIndent, and ends the text with a newline.
func EncodeJSON(value any, prefix, indent string) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	err := encoder.Encode(value)
	return text.String(), err
}
