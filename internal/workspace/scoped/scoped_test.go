package scoped

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const always = "---\nalways: true\n---\nrules\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkouts makes a root with a repository at each path, holding the given source.
func checkouts(t *testing.T, sources map[string]string) string {
	root := t.TempDir()
	for path, text := range sources {
		must(t, os.MkdirAll(filepath.Join(root, path, ".git"), 0o755))
		must(t, os.WriteFile(filepath.Join(root, path, FileName), []byte(text), 0o644))
	}
	return root
}

func wantSlugs(t *testing.T, sources []RuleSet, want ...string) {
	t.Helper()
	var got []string
	for _, source := range sources {
		got = append(got, source.Slug)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func wantCodes(t *testing.T, result Result, want ...string) {
	t.Helper()
	var got []string
	for _, n := range result.Notices {
		got = append(got, n.Code)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %q", result.Notices, want)
	}
}

func TestEachMachineGetsExactlyItsUnion(t *testing.T) {
	tags := []string{"public", "work", "private", "games"}
	sources := map[string]string{}
	for _, tag := range tags {
		sources["org/"+tag] = fmt.Sprintf("---\nscopes: [%s]\n---\nrules for %[1]s\n", tag)
	}
	root := checkouts(t, sources)
	for _, c := range []struct {
		machine Tags
		in, out []string
	}{
		{Tags{"work", "public"}, []string{"org/public", "org/work"}, []string{"org/games", "org/private"}},
		{Tags{"public", "private"}, []string{"org/private", "org/public"}, []string{"org/games", "org/work"}},
		{Tags{"public", "games"}, []string{"org/games", "org/public"}, []string{"org/private", "org/work"}},
	} {
		result := Discover(Machine{Roots: []string{root}, Scopes: c.machine})
		wantSlugs(t, result.In, c.in...)
		wantSlugs(t, result.Out, c.out...)
		wantCodes(t, result)
		for _, tag := range tags {
			if has := strings.Contains(fmt.Sprint(result), "rules for "+tag); has != slices.Contains(c.machine, tag) {
				t.Errorf("machine %v has the text of %s: %v", c.machine, tag, has)
			}
		}
	}
}

func TestAlwaysComesFirstAndThenTheSlug(t *testing.T) {
	root := checkouts(t, map[string]string{
		"z/base":             always,
		"host.example/B/one": "\ufeff---\r\nscopes: games, Work\r\n---\r\n\r\n# B\r\n",
		"a/.github":          "---\nscopes:\n  - work\n---\n",
	})
	result := Discover(Machine{Roots: []string{"~"}, Home: root, Scopes: Tags{"work"}})
	wantSlugs(t, result.In, "z/base", "a/.github", "B/one")
	if b := result.In[2]; b.Text != "# B\n" || b.Skipped != 4 {
		t.Errorf("got %+v", b)
	}
}

func TestTheHashCoversTheTags(t *testing.T) {
	root := checkouts(t, map[string]string{"a/a": always, "a/b": "---\nscopes: [work]\n---\nrules\n"})
	in := Discover(Machine{Roots: []string{root}, Scopes: Tags{"work"}}).In
	if in[0].Text != in[1].Text || in[0].Hash == in[1].Hash {
		t.Errorf("got %+v", in)
	}
}

func TestWhatCannotBeUnderstoodIsLeftOutAndNamed(t *testing.T) {
	root := checkouts(t, map[string]string{
		"a/bare":   "secret rules",
		"a/broken": "---\nalways: true\nscopes: {a: b}\n---\nsecret rules",
		"a/empty":  "---\nscopes: []\nalways: false\n---\nsecret rules",
	})
	outside := checkouts(t, map[string]string{".": always + "secret rules"})
	must(t, os.Mkdir(filepath.Join(root, "a", "link"), 0o755))
	must(t, os.Symlink(filepath.Join(outside, FileName), filepath.Join(root, "a", "link", FileName)))

	result := Discover(Machine{Roots: []string{root, filepath.Join(root, "absent"), "."}})
	wantSlugs(t, result.In)
	wantCodes(t, result, "compose-root-unsearched", "compose-root-unsearched",
		"source-undeclared", "source-unreadable", "source-undeclared", "source-unreadable")
	if strings.Contains(fmt.Sprint(result), "secret rules") {
		t.Errorf("text got out: %+v", result)
	}
}

func TestTheSearchStaysOutOfRepositories(t *testing.T) {
	root := checkouts(t, map[string]string{
		"org/repo": always, "org/repo/vendor/dep": always, "node_modules/dep": always, ".cache/dep": always,
		"1/2/3/4/5/6": always,
	})
	must(t, os.Mkdir(filepath.Join(root, ".git"), 0o755))
	wantSlugs(t, Discover(Machine{Roots: []string{root}}).In, "org/repo")
	wantSlugs(t, Discover(Machine{Roots: []string{filepath.Join(root, "org", "repo")}}).In, "org/repo")
}

func TestASourceIsComposedOnce(t *testing.T) {
	root := checkouts(t, map[string]string{"org/repo": always})
	second := checkouts(t, map[string]string{"org/repo": always + "second clone"})
	elsewhere := checkouts(t, map[string]string{"linked": always})
	must(t, os.Symlink("repo", filepath.Join(root, "org", "alias")))
	must(t, os.Symlink("..", filepath.Join(root, "org", "loop")))
	must(t, os.Symlink(filepath.Join(elsewhere, "linked"), filepath.Join(root, "org", "linked")))

	result := Discover(Machine{Roots: []string{root, filepath.Join(root, "org"), second}})
	wantSlugs(t, result.In, "org/linked", "org/repo")
	wantCodes(t, result, "source-shadowed")
	if strings.Contains(fmt.Sprint(result), "second clone") {
		t.Errorf("the later root won: %+v", result)
	}
}
