package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/git-omh/git-omh/testrepos"
)

func TestTwentyLaunchesAtOnceGetTwentySessions(t *testing.T) {
	const launches = 20
	u := userWithRepo(t, testrepos.Files{".omh/hooks/note.json": `{"on": "turn-end", "run": "true"}`})
	var group sync.WaitGroup
	for range launches {
		group.Go(func() {
			if output, err := u.Omh("claude", "--new", "--", "--version").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	group.Wait()
	listed := u.Run("s", "ls")
	for i := range launches {
		if name := fmt.Sprintf("\ns%02d ", i+1); strings.Count(listed, name) != 1 {
			t.Errorf("no session%s in:\n%s", name, listed)
		}
	}
	if status := u.Run("status"); !strings.Contains(status, "the hook note: known") {
		t.Errorf("the record was lost:\n%s", status)
	}

	u.Run("s", "prune")
	left := u.Git("for-each-ref", "refs/heads/omh") + u.Git("fsck", "--no-dangling")
	if left != "" || strings.Contains(u.Git("worktree", "list"), "\n") {
		t.Errorf("left behind: %s\n%s", left, u.Git("worktree", "list"))
	}
}
