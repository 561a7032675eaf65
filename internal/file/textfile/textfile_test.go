package textfile

import (
	"bytes"
	"strings"
	"testing"
)

func TestEncodeAsUndoesDecode(t *testing.T) {
	for _, raw := range []string{
		"é\n", "é\r\n", "\ufeffé\r\n", "\xff\xfe\xe9\x00\r\x00\n\x00", "\xfe\xff\x00\xe9\x00\r\x00\n",
		"\xfe\xff\x00\xe9\x00\n",
	} {
		text, err := Decode([]byte(raw), "f")
		if again := EncodeAs([]byte(raw), text); err != nil || text != "é\n" || !bytes.Equal(again, []byte(raw)) {
			t.Errorf("%q was read as %q and saved as %q: %v", raw, text, again, err)
		}
	}
}

func FuzzFrontMatter(f *testing.F) {
	for _, seed := range []string{
		"", "---", "---\n---", "\n--- \na: [b\n---\nbody", "---\na: &a [*a]\n---\n", "text\n---\na: b\n---\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		front, body := SplitFrontMatter(text)
		if !strings.HasSuffix(text, body) || !strings.Contains(text[:len(text)-len(body)], front) {
			t.Fatalf("%q was split into %q and %q", text, front, body)
		}
		if err := DecodeFrontMatter(front, "f", new(map[string]any)); err != nil &&
			!strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("%v lacks its place", err)
		}
	})
}

func FuzzJSON(f *testing.F) {
	for _, seed := range []string{
		"", `{"a": [1,], /* ' */ "b": {}} // c`, `{"a": 1, "a": 2}`, strings.Repeat("[", 70),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := ParseJSON(text, "f")
		if err == nil && bytes.Count(doc.Standard, []byte("\n")) != strings.Count(text, "\n")+1 {
			t.Fatalf("the lines of %q moved", text)
		} else if err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("%v lacks its place", err)
		}
	})
}

func TestTOMLWithTooManyKeysIsRefused(t *testing.T) {
	for line, refused := range map[string]bool{"k=1\n": true, " [t]\n": true, "[[t]]\nk=1\n": false, "# k=1\n": false} {
		err := CheckDepth(strings.Repeat(line, MaxKeys+1), "settings.toml", "#")
		if (err != nil) != refused {
			t.Errorf("%q: %v", line, err)
		}
	}
}
