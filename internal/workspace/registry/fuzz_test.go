package registry_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/workspace/registry"
)

func FuzzAPasswordInAnAddressStaysOutOfThePod(f *testing.F) {
	f.Add("a b", "//npm.test/:_authToken=a\n[global]\nindex-url = https://index.test\n")
	f.Add("%/", "<settings><mirrors><mirror><url>https://maven.test</url></mirror></mirrors></settings>")
	f.Add("@", "[source.crates-io]\nreplace-with = 'a'\n[source.a]\nregistry = 'sparse+https://cargo.test/'\n")
	f.Add("12/", "machine index.test login a password b")
	f.Add("#", "")
	f.Fuzz(func(t *testing.T, password, text string) {
		if strings.Contains(password+text, "SECRET") || strings.Contains(text, "${") {
			t.Skip()
		}
		home := t.TempDir()
		for _, name := range []string{".npmrc", ".netrc", ".config/pip/pip.conf", ".cargo/config.toml", ".m2/settings.xml"} {
			file := filepath.Join(home, name)
			if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		finder := registry.Finder{Home: home, Cache: home}
		finder.Ask = func(context.Context, ...string) (string, error) { return "https://npm.test", nil }
		t.Setenv("UV_DEFAULT_INDEX", "https://me:"+strings.ReplaceAll(password, "\x00", "")+"SECRET@index.test/simple")
		set, _ := finder.Find(t.Context(), []string{"node", "python", "rust", "java"})
		if given := fmt.Sprint(set.Env, set.Files, set.Hosts, set.Notices); strings.Contains(given, "SECRET") {
			t.Errorf("the pod gets %s", given)
		}
	})
}
