package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// A Class says how far a repository is trusted with a setting.
type Class int

// The classes. The zero value is the careful one.
const (
	// NeedsTrust is ignored until `git omh trust` accepts it, unless it is stricter than the user's own.
	NeedsTrust Class = iota
	// Free is trusted.
	Free
	// OnlyStricter is trusted when it is stricter than the user's own, and never otherwise.
	OnlyStricter
	// PersonalOnly is read from the personal file alone.
	PersonalOnly
)

// A Definition describes one setting, or a family of them when Key holds a *.
type Definition struct {
	Key   string
	Type  Type
	Class Class
	Doc   string
	// Example is a valid value, as TOML.
	Example string
	// Default is the value's one word when no file sets it.
	Default string
	// Choices are the words allowed, strictest first.
	Choices []string

	check    func(word string) error
	stricter func(theirs, own Value) bool
	store    func(s *Settings, key Key, v Value)
}

// Plain reports whether the setting is a top-level key, and not part of a table.
func (d Definition) Plain() bool { return !strings.Contains(d.Key, ".") }

// DefaultValue is the value when no file sets one. It has no words if there is none.
func (d Definition) DefaultValue() Value {
	return Value{Type: d.Type, Words: strings.Fields(d.Default)}
}

// Define finds the definition of key.
func Define(key Key) (Definition, bool) {
	for _, d := range Definitions() {
		if strings.Count(d.Key, ".")+1 == len(key) && slices.Equal(d.fill(key), key) {
			return d, true
		}
	}
	return Definition{}, false
}

// Known reports whether key is a setting, or a table of them.
func Known(key Key) bool {
	return slices.ContainsFunc(Definitions(), func(d Definition) bool {
		filled := d.fill(key)
		return slices.Equal(filled, key) || filled.Under(key...)
	})
}

// fill puts key's names where the definition has a *.
func (d Definition) fill(key Key) Key {
	filled := strings.Split(d.Key, ".")
	for i, part := range filled {
		switch {
		case part != "*":
		case i < len(key):
			filled[i] = key[i]
		default:
			filled[i] = "NAME"
		}
	}
	return filled
}

// NearMiss returns the known key that an unknown one is a slip for, or "".
func NearMiss(key Key) string {
	var known []string
	for _, d := range Definitions() {
		// A key written below a table's header lands in that table by mistake.
		if d.Key == key[len(key)-1] {
			return d.Key
		}
		known = append(known, d.fill(key).String())
	}
	return notice.NearMiss(key.String(), known)
}

// Accept checks a value against the definition, and returns it as it was meant.
func (d Definition) Accept(key Key, v Value) (Value, *notice.Error) {
	hint := fmt.Sprintf("for example: %s = %s", key[len(key)-1:], d.Example)
	widens := v.Type == Text && d.Type == List || v.Type == Integer && d.Type == Number
	if v.Type != d.Type && !widens {
		return Value{}, notice.Errorf("%s takes %s", key, d.Type).Hinting("%s", hint)
	}
	v = Value{Type: d.Type, Words: slices.Clone(v.Words)}
	for i, word := range v.Words {
		if d.Choices != nil {
			v.Words[i] = strings.ToLower(strings.TrimSpace(word))
			if !slices.Contains(d.Choices, v.Words[i]) {
				return Value{}, notice.Errorf("%s is one of %s, not %q", key, strings.Join(d.Choices, ", "), word).
					Hinting("%s", hint)
			}
		}
		if d.check != nil {
			if err := d.check(word); err != nil {
				return Value{}, notice.Errorf("%s: %w", key, err).Hinting("%s", hint)
			}
		}
	}
	return v, nil
}

// atLeastAsStrict reports whether a repository's value takes nothing from the user's own.
func (d Definition) atLeastAsStrict(theirs, own Value) bool {
	switch {
	case slices.Equal(theirs.Words, own.Words):
		return true
	case d.Choices != nil:
		return slices.Index(d.Choices, theirs.Text()) < slices.Index(d.Choices, own.Text())
	default:
		return d.stricter != nil && d.stricter(theirs, own)
	}
}

func subset(theirs, own Value) bool {
	return !slices.ContainsFunc(theirs.Words, func(word string) bool { return !slices.Contains(own.Words, word) })
}

func superset(theirs, own Value) bool { return subset(own, theirs) }

func lower(theirs, own Value) bool { return len(own.Words) == 0 || theirs.Number() < own.Number() }

func smaller(theirs, own Value) bool {
	return len(own.Words) == 0 || sizeOf(theirs.Text()) < sizeOf(own.Text())
}
