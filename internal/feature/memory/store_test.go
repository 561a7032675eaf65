package memory

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/feature/memory/notekey"
)

func newOptions(t *testing.T) Options {
	project := t.TempDir()
	return Options{
		Dir: filepath.Join(t.TempDir(), "notes"), Project: project, Session: "one",
		Team: filepath.Join(project, ".omh", "notes"), Config: filepath.Join(project, ".omh", "memory.toml"),
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, options Options) *Store {
	t.Helper()
	store, err := Open(options)
	must(t, err)
	t.Cleanup(store.Close)
	return store
}

func put(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func remember(t *testing.T, store *Store, key, text string, files ...string) {
	t.Helper()
	if _, err := store.Remember(key, text, files); err != nil {
		t.Error(err)
	}
}

func wantKeys(t *testing.T, found Found, want ...string) {
	t.Helper()
	var got []string
	for _, note := range found.Notes {
		got = append(got, note.Key)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q; skipped %v", got, want, found.Skipped)
	}
}

func fileOf(store *Store, key string) string {
	return filepath.Join(store.options.Dir, store.personalShelf(key).path(key))
}

func TestTheStoredFormat(t *testing.T) {
	options := newOptions(t)
	store := open(t, options)
	store.now = func() time.Time { return time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC) }
	put(t, filepath.Join(options.Project, "a.go"), "")
	remember(t, store, "Gotcha/Pod DNS", "Use gh"+"p_"+strings.Repeat("a1", 18)+".",
		filepath.Join(options.Project, "a.go"))

	got, err := os.ReadFile(filepath.Join(options.Dir, "37", "gotcha+pod-dns.md"))
	must(t, err)
	want := `---
version: 1
key: gotcha/pod-dns
session: one
date: 2026-01-02T03:04:05Z
files:
    - path: a.go
      sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
---

Use [redacted].
`
	if string(got) != want {
		t.Errorf("got\n%s", got)
	}
}

func TestRecallRanksAndCounts(t *testing.T) {
	store := open(t, newOptions(t))
	remember(t, store, "fact/cache", "Entries are cached for a day.")
	remember(t, store, "fact/build", "The build is slow, and it warms the cache before it calls parseConfig.")
	remember(t, store, "fact/greeting", "数据库连接很慢")
	wantKeys(t, store.Recall("caching", 5), "fact/cache", "fact/build")
	wantKeys(t, store.Recall("config", 5), "fact/build")
	wantKeys(t, store.Recall("连接", 5), "fact/greeting")
	wantKeys(t, store.Recall("absent", 5))
	found := store.Recall("fact/build", 1)
	wantKeys(t, found, "fact/build")
	if found.More != 2 {
		t.Errorf("%d more, want 2", found.More)
	}
}

func TestASessionSeesAnothersWritesAtOnce(t *testing.T) {
	options := newOptions(t)
	reader, writer := open(t, options), open(t, options)
	// Enough rounds for the index to be rebuilt, and for writes that share a clock tick.
	for i := range 1_100 {
		remember(t, writer, "fact/a", fmt.Sprintf("round%04d", i))
		wantKeys(t, reader.Recall(fmt.Sprintf("round%04d", i), 5), "fact/a")
	}
	wantKeys(t, reader.Recall("round0000", 5))
	if len(reader.index.cards) > 1_003 {
		t.Errorf("the index keeps %d cards for one note", len(reader.index.cards))
	}
	time.Sleep(2 * clockTick(time.Unix(0, 1)))
	wantKeys(t, reader.Recall("", 5), "fact/a")
	must(t, writer.Forget("fact/a"))
	if found := reader.Recall("", 0); found.More != 0 {
		t.Errorf("a forgotten note still counts: %v", found)
	}
}

func TestConcurrentSessionsLoseNoNote(t *testing.T) {
	options := newOptions(t)
	var group sync.WaitGroup
	for session := range 10 {
		store := open(t, options)
		group.Go(func() {
			for i := range 20 {
				remember(t, store, fmt.Sprintf("fact/%d-%d", session, i), "mine")
				remember(t, store, "fact/shared", "ours")
			}
		})
	}
	group.Wait()
	if found := open(t, options).List(); len(found.Notes) != 201 || len(found.Skipped) > 0 {
		t.Errorf("%d notes, skipped %v", len(found.Notes), found.Skipped)
	}
}

func TestNotesGoStale(t *testing.T) {
	options := newOptions(t)
	store := open(t, options)
	written := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	store.now = func() time.Time { return written }
	a, b := filepath.Join(options.Project, "a"), filepath.Join(options.Project, "b")
	put(t, a, "1")
	put(t, b, "1")
	remember(t, store, "todo/x", "text", "a", "b")
	remember(t, store, "decision/y", "text")
	wantKeys(t, store.Stale())

	put(t, a, "2")
	must(t, os.Remove(b))
	store.now = func() time.Time { return written.Add(1_000 * day) }
	found := store.Stale()
	wantKeys(t, found, "todo/x")
	if got := strings.Join(found.Notes[0].Stale, ", "); got != "expired on 2026-01-15, a has changed, b is gone" {
		t.Errorf("got %s", got)
	}
}

func TestBadNotesAreRefused(t *testing.T) {
	options := newOptions(t)
	store := open(t, options)
	put(t, filepath.Join(options.Project, "..", "outside"), "")
	for _, key := range []string{"", "../x", "fact/../../x", "/fact/x", "fact/.git", `fact\x`, "fact/a\x00", "other/x", "fact/a/b",
		"fact/" + strings.Repeat("x", notekey.MaxLength), "fact/gh" + "p_" + strings.Repeat("a1", 18)} {
		if _, err := store.Remember(key, "text", nil); err == nil {
			t.Errorf("the key %q was accepted", key)
		}
	}
	for _, file := range []string{"../outside", "absent", "."} {
		if _, err := store.Remember("fact/x", "text", []string{file}); err == nil {
			t.Errorf("the file %q was accepted", file)
		}
	}
	for _, text := range []string{" ", strings.Repeat("x", maxText+1)} {
		if _, err := store.Remember("fact/x", text, nil); err == nil {
			t.Errorf("%d bytes were accepted", len(text))
		}
	}
	wantKeys(t, store.List())
}

func TestPromotedNotesAreReadOnly(t *testing.T) {
	options := newOptions(t)
	store := open(t, options)
	remember(t, store, "fact/x", "agreed")
	if file, err := store.Promote("fact/x"); err != nil || file != ".omh/notes/fact+x.md" {
		t.Fatalf("got %q, %v", file, err)
	}
	if err := store.Forget("fact/x"); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("forgetting gave %v", err)
	}
	remember(t, store, "fact/x", "disputed")
	found, err := store.Get("fact/x")
	must(t, err)
	wantKeys(t, found, "fact/x", "fact/x")
	if !found.Notes[1].Team || found.Notes[1].Text != "agreed" {
		t.Errorf("got %+v", found.Notes)
	}

	wantKeys(t, store.Recall("agreed", 5), "fact/x")
	put(t, filepath.Join(options.Team, "fact+x.md"), "\ufeffEdited, with no front matter.\r\n")
	wantKeys(t, store.Recall("edited", 5), "fact/x")
}

func TestWhatIsNotANoteIsNamedAndNeverFollowed(t *testing.T) {
	options := newOptions(t)
	store := open(t, options)
	outside := t.TempDir()
	put(t, filepath.Join(outside, "private.md"), "word")
	remember(t, store, "fact/good", "word")
	put(t, fileOf(store, "fact/huge"), strings.Repeat("word ", maxNoteFile))
	put(t, fileOf(store, "fact/newer"), "---\nversion: 2\n---\nword")
	put(t, fileOf(store, "fact/broken"), "---\n: [\n---\nword")
	dir := filepath.Dir(fileOf(store, "fact/good"))
	must(t, os.Symlink(filepath.Join(outside, "private.md"), filepath.Join(dir, "link.md")))
	must(t, syscall.Mkfifo(filepath.Join(dir, "fifo.md"), 0o644))
	must(t, os.Mkdir(filepath.Dir(options.Team), 0o755))
	must(t, os.Symlink(outside, options.Team))

	for _, found := range []Found{store.List(), store.Recall("word", 10)} {
		wantKeys(t, found, "fact/good")
		if len(found.Skipped) != 6 {
			t.Errorf("skipped %v", found.Skipped)
		}
	}
	_, err := store.Promote("fact/good")
	if entries, _ := os.ReadDir(outside); err == nil || len(entries) != 1 {
		t.Errorf("promoting through the link gave %v and %v", err, entries)
	}
}

const day = 24 * time.Hour

func TestWithNoTemplatesAnyKeyWillDo(t *testing.T) {
	options := newOptions(t)
	put(t, options.Config, "version = 1\r\n")
	store := open(t, options)
	remember(t, store, "any/key/at-all", "text")
	wantKeys(t, store.List(), "any/key/at-all")
}
