package review

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/testrepos"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// change commits before and then after, in which an empty file is a deleted one.
func change(t *testing.T, before, after testrepos.Files) (gitops.Git, session.Changes) {
	dir := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	must(t, testrepos.Init(dir, before))
	for name, content := range after {
		if content == "" {
			delete(after, name)
			must(t, os.Remove(filepath.Join(dir, name)))
		}
	}
	must(t, testrepos.Commit(dir, "change", after))
	git := gitops.At(dir)
	files, err := git.ChangesBetween(t.Context(), "HEAD~", "HEAD")
	must(t, err)
	return git, session.Changes{Standing: session.Standing{Fork: "HEAD~"}, Tree: "HEAD", Files: files}
}

func privateKey(body string) string {
	return "-----BEGIN RSA PRIVATE " + "KEY-----\n" + strings.Repeat(strings.Repeat(body, 8)+"\n",
		3) + "-----END RSA PRIVATE " + "KEY-----\n"
}

func TestRisks(t *testing.T) {
	const two = "func TestOne() {}\nfunc TestTwo() {}\n"
	git, changes := change(t, testrepos.Files{
		"gone_test.go":    "package gone\n",
		"fewer_test.go":   two,
		"renamed_test.go": "func TestOld() {}\n",
		"moved.test.js":   "it('moves', run)\n",
		"tests/test_a.py": "def test_a():\n    pass\n",
		"contest.go":      "package contest\n",
		"odd \"é\" name":  "one\ntwo\n",
		"old.pem":         privateKey("oldOLD12"),
	}, testrepos.Files{
		"gone_test.go":             "",
		"fewer_test.go":            "func TestOne() {}\n",
		"renamed_test.go":          "func TestNew() {}\n",
		"moved.test.js":            "",
		"lib/moved.test.js":        "it('moves', run)\n",
		"tests/test_a.py":          "@pytest.mark.skip\ndef test_a():\n    pass\n",
		"contest.go":               "",
		"old.pem":                  "",
		"odd \"é\" name":           "one\n++ /dev/null\ntwo\n" + privateKey("newNEW34"),
		"web/package.json":         "{}\n",
		".github/workflows/ci.yml": "on: push\n",
		".omh/hooks/a.json":        "{}\n",
		"not.github/workflows/a":   "a\n",
	})
	risks, err := risksOf(t.Context(), git, changes)
	must(t, err)
	var got []string
	for _, risk := range risks {
		got = append(got, fmt.Sprintf("%s %s:%d", risk.Kind, risk.Path, risk.Line))
	}
	want := []string{
		"dependencies web/package.json:0",
		"ci .github/workflows/ci.yml:0",
		"agent-setup .omh/hooks/a.json:0",
		"tests fewer_test.go:0",
		"tests gone_test.go:0",
		"secret odd \"é\" name:4",
		"tests tests/test_a.py:1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAPatchHidesKeysThatItAddsOrRemoves(t *testing.T) {
	git, changes := change(t, testrepos.Files{"old.pem": privateKey("oldOLD12")},
		testrepos.Files{"old.pem": "", "new.txt": strings.Repeat("other text\n", 99) + privateKey("newNEW34")})
	patch, err := patchOf(t.Context(), git, changes.Fork, changes.Tree, 3)
	must(t, err)
	redacted := redactPatch(patch)
	if strings.Contains(redacted, "oldOLD12") || strings.Contains(redacted, "newNEW34") ||
		!strings.Contains(redacted, "\n--- a/old.pem\n") {
		t.Error(redacted)
	}
}
