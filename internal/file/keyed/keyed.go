// Package keyed reads and edits another program's JSON or TOML settings key by key,
// without knowing their shape. A file's name says which of the two it is.
package keyed

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Key is a path through nested tables.
type Key []string

// String joins the parts with dots, and quotes one that is no plain word.
func (k Key) String() string {
	parts := slices.Clone(k)
	for i, part := range parts {
		if part == "" || strings.ContainsAny(part, `. "/`) || !strconv.CanBackquote(part) {
			parts[i] = strconv.Quote(part)
		}
	}
	return strings.Join(parts, ".")
}

// Patterns are dotted keys, in which * stands for any text within one part. Case is ignored.
type Patterns []string

// Cover reports whether key is one of the patterns, or inside a table that is.
func (p Patterns) Cover(key Key) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		parts := strings.Split(pattern, ".")
		return len(key) >= len(parts) && agree(parts, key)
	})
}

// Touch is Cover, and is also true for a key whose value would take the place of a pattern's table.
func (p Patterns) Touch(key Key) bool {
	return slices.ContainsFunc(p, func(pattern string) bool { return agree(strings.Split(pattern, "."), key) })
}

func agree(patterns []string, key Key) bool {
	for i := range min(len(patterns), len(key)) {
		// To path.Match a slash is special, and here it is not.
		part := strings.ToLower(strings.ReplaceAll(key[i], "/", "_"))
		if matched, _ := path.Match(strings.ToLower(patterns[i]), part); !matched {
			return false
		}
	}
	return true
}

// A Setting is a key with its value, as compact JSON. A setting with no value stands for the key's removal.
type Setting struct {
	Key   Key             `json:"key"`
	Value json.RawMessage `json:"value,omitempty"`
}

// Settings are a file's, in the order of their keys.
type Settings []Setting

// Get returns the value of a key, or nil.
func (s Settings) Get(key Key) json.RawMessage {
	for _, setting := range s {
		if slices.Equal(setting.Key, key) {
			return setting.Value
		}
	}
	return nil
}

// Since returns the changes that turn earlier into s, removals first.
func (s Settings) Since(earlier Settings) (changes Settings) {
	before, now := earlier.index(), s.index()
	for _, setting := range earlier {
		if now[setting.Key.String()] == nil {
			changes = append(changes, Setting{Key: setting.Key})
		}
	}
	for _, setting := range s {
		if !Same(before[setting.Key.String()], setting.Value) {
			changes = append(changes, setting)
		}
	}
	return changes
}

func (s Settings) index() map[string]json.RawMessage {
	values := make(map[string]json.RawMessage, len(s))
	for _, setting := range s {
		values[setting.Key.String()] = setting.Value
	}
	return values
}

// Same reports whether two values are equal, however they are spelt.
func Same(a, b json.RawMessage) bool {
	var first, second any
	return bytes.Equal(a, b) ||
		json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && reflect.DeepEqual(first, second)
}

// Parse lists the settings in text. A list is one value, and so is a table that whole covers.
// In JSON, such a table keeps the order of its keys.
func Parse(text, label string, whole Patterns) (Settings, error) {
	settings, _, err := ParseAll(text, label, whole)
	return settings, err
}

// ParseAll is Parse, and also lists the tables that are empty, and so hold no setting.
func ParseAll(text, label string, whole Patterns) (settings Settings, empty []Key, err error) {
	leaves, err := leavesOf(text, label, whole)
	for _, leaf := range leaves {
		if string(leaf.Value) == "{}" && !whole.Cover(leaf.Key) {
			empty = append(empty, leaf.Key)
		} else {
			settings = append(settings, leaf)
		}
	}
	return settings, empty, err
}

func leavesOf(text, label string, whole Patterns) (Settings, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	top, err := asJSON(text, label)
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	if json.Compact(&compact, top) != nil || compact.Bytes()[0] != '{' {
		return nil, notice.Errorf("settings are one JSON object").At(label, 1).Hinting("put them between { and }")
	}
	return flatten(nil, nil, compact.Bytes(), whole), nil
}

func flatten(into Settings, key Key, value json.RawMessage, whole Patterns) Settings {
	var table map[string]json.RawMessage
	isTable := value[0] == '{' && !whole.Cover(key) && json.Unmarshal(value, &table) == nil
	if !isTable || len(table) == 0 && key != nil {
		return append(into, Setting{key, value})
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		into = flatten(into, append(slices.Clone(key), name), table[name], whole)
	}
	return into
}

func isTOML(label string) bool { return path.Ext(label) == ".toml" }

func asJSON(text, label string) ([]byte, error) {
	if !isTOML(label) {
		doc, err := textfile.ParseJSON(text, label)
		if err != nil {
			return nil, err
		}
		return doc.Standard, nil
	}
	if err := textfile.CheckDepth(text, label, "#"); err != nil {
		return nil, err
	}
	document := map[string]any{}
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		return nil, textfile.TOMLError(err, label)
	}
	encoded, err := textfile.EncodeJSON(document, "", "")
	if err != nil {
		return nil, notice.Errorf("%w", err).At(label, 0).Hinting("write a finite number")
	}
	return []byte(encoded), nil
}
