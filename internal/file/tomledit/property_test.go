package tomledit

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "500")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// drawDocument writes tables in each of TOML's styles. Comments are numbered, and
// no edit touches a key named keep.
func drawDocument(t *rapid.T) string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "text") }
	value := func() string {
		return pick("1", "true", "'x'", "[]", `[ "x","y" ]`, "[\n  'x', #@\n  #@\n  'y' #@\n]", "[ #@\n]",
			"['x' #@\n , 'y'\n , 'z']", "[\n\t'z',\n\t'x', 'y',\n]", "\"\"\"\nx\"\"\"")
	}
	line := func(key string) string {
		return pick("", "  ", "\n", "#@\n") + key + pick("=", " = ") + value() + pick("\n", " #@\n")
	}
	top, tables := line("a")+"keep  =  '#[,]'\n", ""
	for _, table := range []string{"t", "u"} {
		switch pick("header", "dotted", "inline", "absent") {
		case "header":
			tables += pick("",
				"#@\n") + "[ " + table + " ]" + pick("\n", " #@\n") + line("a") + "keep\t= 0x10\n" + line(`"b"`)
		case "dotted":
			top += line(table+".a") + line(table+" . b")
		case "inline":
			top += table + " = {a = " + value() + pick(",", " , ") + "b = " + value() + pick("}\n", " } #@\n")
		}
	}
	text := top + tables
	for n := 0; strings.Contains(text, "#@"); n++ {
		text = strings.Replace(text, "#@", fmt.Sprintf("# c%d", n), 1)
	}
	return text
}

// leaves decodes a file into its values by dotted key.
func leaves(t rapid.TB, raw []byte) map[string]any {
	text, _, _ := decode(raw)
	var tree map[string]any
	if err := toml.Unmarshal([]byte(text), &tree); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	flat := map[string]any{}
	var walk func(string, map[string]any)
	walk = func(prefix string, table map[string]any) {
		for name, value := range table {
			if inner, ok := value.(map[string]any); ok {
				walk(prefix+name+".", inner)
			} else {
				flat[prefix+name] = fmt.Sprintf("%q", value)
			}
		}
	}
	walk("", tree)
	return flat
}

// drawEdit returns an edit, and does the same to model.
func drawEdit(t *rapid.T, doc *Document, model map[string]any) edit {
	k := rapid.SampledFrom([]string{"a", "b", "t.a", "t.b", "t.c", "u.a", "u.b", "u.v.a", "w.v.a"}).Draw(t, "key")
	words := rapid.SampledFrom([]string{"x", "y", "z", "é\"\\\n", strings.Repeat("long", 20)})
	word := words.Draw(t, "word")
	have, isList := doc.Strings(key(k))
	expect := func(value any) { model[k] = fmt.Sprintf("%q", value) }
	choice := rapid.IntRange(0, 4).Draw(t, "edit")
	switch {
	case choice == 0:
		delete(model, k)
		return unset(k)
	case choice == 1:
		list := rapid.SliceOfN(words, 0, 4).Draw(t, "list")
		expect(list)
		return set(k, list)
	case choice == 2 && (isList || model[k] == nil) && !slices.Contains(have, word):
		expect(append(have, word))
		return add(k, word)
	case choice == 3 && slices.Contains(have, word):
		expect(slices.DeleteFunc(have, func(s string) bool { return s == word }))
		return drop(k, word)
	}
	expect(word)
	return set(k, word)
}

func TestAnyEditsKeepCommentsAndUnrelatedBytes(t *testing.T) {
	unrelated := regexp.MustCompile(`# c\d+|(?m)^keep[^\r\n]*|\[ [tu] \]`)
	rapid.Check(t, func(t *rapid.T) {
		saver := rapid.SampledFrom(slices.Sorted(maps.Keys(savedAs()))).Draw(t, "form")
		raw := savedAs()[saver](drawDocument(t))
		original, originalForm, _ := decode(raw)
		model := leaves(t, raw)
		doc, err := Parse(raw, "f")
		if err != nil {
			t.Fatal(err)
		}
		for range rapid.IntRange(1, 12).Draw(t, "edits") {
			if err := drawEdit(t, doc, model)(doc); err != nil {
				t.Fatalf("%v in\n%s", err, doc.text)
			}
			if got := leaves(t, doc.Bytes()); !reflect.DeepEqual(got, model) {
				t.Fatalf("got %v, want %v, in\n%s", got, model, doc.text)
			}
		}
		text, form, _ := decode(doc.Bytes())
		if got, want := unrelated.FindAllString(text, -1), unrelated.FindAllString(original, -1); !slices.Equal(got,
			want) {
			t.Fatalf("kept %q of %q in\n%s", got, want, text)
		}
		if form.utf16 != originalForm.utf16 || form.marked != originalForm.marked {
			t.Fatalf("saved as %v, was %v", form, originalForm)
		}
		if originalForm.newline == "\r\n" && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
			t.Fatalf("mixed line ends in %q", text)
		}
	})
}

func FuzzEdit(f *testing.F) {
	for _, seed := range []string{
		"", "a = 1", "t = {a = [1, {b = 2}], c.d = 'x'}\r\n", "[t]\na = [ # c\n'x'\n,]\n[[r]]\n",
		"\xff\xfea\x00=\x001\x00", "[t.a.b]\n",
	} {
		f.Add([]byte(seed), "t.a", "x")
		f.Add([]byte(seed), "t.a", "\xbe")
	}
	f.Fuzz(func(t *testing.T, raw []byte, k, text string) {
		doc, err := Parse(raw, "f")
		if err != nil {
			return
		}
		if !bytes.Equal(doc.Bytes(), raw) {
			t.Fatalf("reading %q gave %q", raw, doc.Bytes())
		}
		for _, edit := range []edit{add(k, text), drop(k, text), set(k, []string{text}), set(k, text), unset(k)} {
			before := doc.Bytes()
			if err := edit(doc); err != nil && !bytes.Equal(doc.Bytes(), before) {
				t.Fatalf("%v, yet %q became %q", err, before, doc.Bytes())
			}
			if _, err := Parse(doc.Bytes(), "f"); err != nil {
				t.Fatalf("%q became %q: %v", before, doc.Bytes(), err)
			}
		}
	})
}
