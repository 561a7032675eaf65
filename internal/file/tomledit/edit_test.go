package tomledit

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

type edit func(*Document) error

func key(dotted string) []string { return strings.Split(dotted, ".") }
func set(k string, v any) edit   { return func(d *Document) error { return d.Set(key(k), v) } }
func unset(k string) edit        { return func(d *Document) error { return d.Unset(key(k)) } }
func add(k, text string) edit    { return func(d *Document) error { return d.Append(key(k), text) } }
func drop(k, text string) edit   { return func(d *Document) error { return d.Remove(key(k), text) } }

// savedAs lists the ways in which editors save the same text.
func savedAs() map[string]func(string) []byte {
	return map[string]func(string) []byte{
		"LF": func(s string) []byte { return []byte(s) },
		"CRLF with a mark": func(s string) []byte {
			return []byte(byteOrderMark + strings.ReplaceAll(s, "\n", "\r\n"))
		},
		"no final newline": func(s string) []byte { return []byte(strings.TrimSuffix(s, "\n")) },
		"UTF-16LE":         form{utf16: binary.LittleEndian, marked: true}.encode,
		"UTF-16BE":         form{utf16: binary.BigEndian, marked: true}.encode,
	}
}

func TestEditsChangeOnlyWhatTheyMust(t *testing.T) {
	for _, c := range []struct {
		before string
		edit   edit
		after  string
	}{
		{"a   =  1  # é𝄞\n", set("a", "x\"\n"), "a   =  \"x\\\"\\n\"  # é𝄞\n"},
		{"a = 'x'\n", set("a", "x"), "a = 'x'\n"},
		{"a = 1\n\n[t]\n", set("b", true), "a = 1\nb = true\n\n[t]\n"},
		{"#:schema s\n# on t\n[t]\n", set("b", 2), "#:schema s\n\nb = 2\n\n# on t\n[t]\n"},
		{"[t] # c\n\n[u]\n", set("t.b", 2), "[t] # c\nb = 2\n\n[u]\n"},
		{"a = 1\n", set("m.x y.K", 2), "a = 1\n\n[m.\"x y\"]\nK = 2\n"},
		{"t.a = 1\nz = 1\n", set("t.b", 2), "t.a = 1\nt.b = 2\nz = 1\n"},
		{"t = { a = 1 }\n", set("t.b.c", 2), "t = { a = 1, b.c = 2 }\n"},
		{"t = {}\n", set("t.b", 2), "t = { b = 2 }\n"},
		{"a = [ # c\n  1,\n]\n", set("a", false), "# c\na = false\n"},
		{
			"a = [\n  'x', # x\n  'z', # z\n]\n", set("a", []string{"x", "y", "z"}),
			"a = [\n  'x', # x\n  \"y\",\n  'z', # z\n]\n",
		},
		{"a = 1\nb = 2\n", unset("b"), "a = 1\n"},
		{"a = 1 # c\n", unset("a"), "# c\n"},
		{"t = { a = 1, b = 2 }\n", unset("t.b"), "t = { a = 1 }\n"},
		{"a = 1\n[t]\n# c\nb = 1\n[t.u]\nc = 1\n", unset("t"), "a = 1\n# c\n"},
		{"a = ['x']\n", add("a", "y"), "a = ['x', \"y\"]\n"},
		{"a = 'x'\n", add("a", "x"), "a = 'x'\n"},
		{"a = 'x'\n", add("a", "y"), "a = [\"x\", \"y\"]\n"},
		{"a = [\n\t'x' # x\n]\n", add("a", "y"), "a = [\n\t'x', # x\n\t\"y\"\n]\n"},
		{"a = [\n  # none\n]\n", add("a", "y"), "a = [\n  # none\n  \"y\",\n]\n"},
		{"a = ['x', 'y', 'x']\n", drop("a", "x"), "a = ['y']\n"},
		{"a = [\n  'x', # x\n  'y',\n]\n", drop("a", "x"), "a = [\n  # x\n  'y',\n]\n"},
		{"b = 1\n", drop("a", "x"), "b = 1\n"},
	} {
		for name, save := range savedAs() {
			doc, err := Parse(save(c.before), "f")
			if err == nil {
				err = c.edit(doc)
			}
			if err != nil {
				t.Fatalf("%q, %s: %v", c.before, name, err)
			}
			if got := doc.Bytes(); !slices.Equal(got, save(c.after)) {
				t.Errorf("%q, %s: got %q, want %q", c.before, name, got, save(c.after))
			}
		}
	}
}

func TestARefusedEditNamesItsLineAndChangesNothing(t *testing.T) {
	const text = "a = 1\nmixed = ['x', 2]\n[t]\n[[r]]\n"
	for want, edit := range map[string]edit{
		"f:1: a is not a table":                 set("a.b", 1),
		"f:2: mixed is not an array of strings": add("mixed", "y"),
		"f:3: t is a table":                     set("t", 1),
		"f:4: r is an array of tables":          set("r.x", 1),
		`f: can't change "a"`:                   set("a", "\xff"),
		"f: TOML has no way":                    set("a", nil),
	} {
		doc, _ := Parse([]byte(text), "f")
		if err := edit(doc); err == nil || !strings.HasPrefix(err.Error(), want) || string(doc.Bytes()) != text {
			t.Errorf("got %v and %q, want %s", err, doc.Bytes(), want)
		}
	}
	if _, err := Parse([]byte("a = 1\nb = \n"), "f"); err == nil ||
		!strings.HasPrefix(err.Error(), "f:2: not valid TOML") {
		t.Errorf("a broken file gave %v", err)
	}
}

func TestParseKey(t *testing.T) {
	if path, err := ParseKey(`mcp."a.b".env`); err != nil || !slices.Equal(path, []string{"mcp", "a.b", "env"}) {
		t.Errorf("got %q, %v", path, err)
	}
	for _, bad := range []string{"", "a..b", "a = 1 #", "# a", "[t]\na"} {
		if path, err := ParseKey(bad); err == nil {
			t.Errorf("%q gave %q", bad, path)
		}
	}
}
