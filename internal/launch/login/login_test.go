package login_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

func newStore(t *testing.T) (login.Store, string) {
	h := home.Home{Dir: t.TempDir()}
	return login.For(h, &adapters.Adapter{Name: "h"}), h.State("logins", "h")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLoginsMadeAtOnceAreAllKept(t *testing.T) {
	store, dir := newStore(t)
	var group errgroup.Group
	for i := range 8 {
		group.Go(func() error { return store.Save(t.Context(), fmt.Sprint("a", i%4), fmt.Append(nil, "secret", i%4)) })
	}
	must(t, group.Wait())
	for i := range 4 {
		chosen, err := store.Chosen(fmt.Sprint("a", i))
		must(t, err)
		if secret, _ := os.ReadFile(store.File(chosen)); string(secret) != fmt.Sprint("secret", i) {
			t.Errorf("account %d holds %q", i, secret)
		}
	}
	if kept, _ := filepath.Glob(filepath.Join(dir, "*", login.SecretFile)); len(kept) != 4 {
		t.Errorf("replaced logins were left behind: %v", kept)
	}
}

func TestALinkInALoginsPlaceIsNoLogin(t *testing.T) {
	store, dir := newStore(t)
	must(t, store.Save(t.Context(), "work", []byte("secret")))
	chosen, err := store.Chosen("")
	must(t, err)
	must(t, os.Remove(store.File(chosen)))
	must(t, os.Symlink(filepath.Join(dir, "index.json"), store.File(chosen)))
	if chosen, err := store.Chosen(""); chosen != nil || err == nil {
		t.Errorf("got %v, %v", chosen, err)
	}
}

func TestAnIndexOfAnotherVersionIsLeftAlone(t *testing.T) {
	store, dir := newStore(t)
	const newer = `{"version": 2}`
	must(t, os.MkdirAll(dir, 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "index.json"), []byte(newer), 0o600))
	err := store.Save(t.Context(), "work", []byte("secret"))
	kept, _ := os.ReadFile(filepath.Join(dir, "index.json"))
	if err == nil || !strings.Contains(err.Error(), "index.json") || string(kept) != newer {
		t.Errorf("%v, and the file holds %s", err, kept)
	}
}
