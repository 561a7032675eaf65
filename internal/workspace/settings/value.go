package settings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Layer is one of the places that a value can come from. A later one wins.
type Layer string

// The layers, weakest first.
const (
	Default   Layer = "default"
	Personal  Layer = "personal"
	Committed Layer = "committed"
	Local     Layer = "local"
)

// An Origin is the place that decided something.
type Origin struct {
	Layer Layer  `json:"layer"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
}

func (o Origin) String() string {
	if o.File == "" {
		return string(Default)
	}
	return notice.Place(o.File, o.Line)
}

// An Assignment is one key's value in one file.
type Assignment struct {
	Key   Key
	Value Value
	Origin
}

// A Key is the path of a setting through its tables.
type Key []string

// String spells the key as TOML does.
func (k Key) String() string {
	parts := slices.Clone(k)
	for i, part := range parts {
		if part == "" || strings.ContainsFunc(part, needsQuotes) {
			parts[i] = quote(part)
		}
	}
	return strings.Join(parts, ".")
}

// Under reports whether the key lies below table.
func (k Key) Under(table ...string) bool {
	return len(k) > len(table) && slices.Equal(k[:len(table)], Key(table))
}

func needsQuotes(r rune) bool {
	bare := r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
	return !bare
}

// A Type is the shape of a value, worded to complete "KEY takes …".
type Type string

// The types that settings have.
const (
	Text    Type = "a string"
	List    Type = "a list of strings"
	Switch  Type = "true or false"
	Integer Type = "a whole number"
	Number  Type = "a number"
)

// A Value holds a list's items, or any other type's one word.
type Value struct {
	Type  Type
	Words []string
}

// Text returns a string value.
func (v Value) Text() string { return strings.Join(v.Words, "") }

// On returns a switch's value.
func (v Value) On() bool { return v.Text() == "true" }

// Number returns a numeric value.
func (v Value) Number() float64 {
	number, _ := strconv.ParseFloat(v.Text(), 64)
	return number
}

// Native returns the value as the Go type that encoders expect.
func (v Value) Native() any {
	switch v.Type {
	case List:
		return append([]string{}, v.Words...)
	case Switch:
		return v.On()
	case Integer:
		return int64(v.Number())
	case Number:
		return v.Number()
	default:
		return v.Text()
	}
}

// String spells the value as TOML does.
func (v Value) String() string {
	switch v.Type {
	case List:
		items := make([]string, len(v.Words))
		for i, word := range v.Words {
			items[i] = quote(word)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case Text:
		return quote(v.Text())
	default:
		return v.Text()
	}
}

// quote relies on every JSON string being a TOML basic string.
func quote(text string) string {
	quoted, _ := textfile.EncodeJSON(text, "", "") // a string always encodes
	return strings.TrimSuffix(quoted, "\n")
}
