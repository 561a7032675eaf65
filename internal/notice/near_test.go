package notice_test

import (
	"testing"

	"github.com/git-omh/git-omh/internal/notice"
)

func TestOnlyANearMissIsOffered(t *testing.T) {
	known := []string{"ls", "rm", "diff", "merge", "codegraph", "harness.claude.args"}
	for word, want := range map[string]string{
		"dfif": "diff", "Merge": "merge", "mrege": "merge", "code-grpah": "codegraph", "code": "codegraph",
		"xx": "", "cd": "", "list": "", "purge": "", "banana": "", "harness.claude.zzzz": "", "": "",
	} {
		if got := notice.NearMiss(word, known); got != want {
			t.Errorf("for %q it offers %q, want %q", word, got, want)
		}
	}
}
