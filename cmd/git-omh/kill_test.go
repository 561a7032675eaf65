package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/testrepos"
)

// killingGit stands in for git. Each call that writes has a step before it and
// one after, and at step $KILL_AT the omh that called is killed.
const killingGit = `#!/bin/sh
step() {
	echo >>"$STEPS"
	[ "$(wc -l <"$STEPS")" -ne "$KILL_AT" ] || { kill -9 $PPID; exit 1; }
}
case " $* " in
*" update-ref "* | *" worktree add "* | *" worktree repair "* | *" read-tree "* | *" reset "* | *" index-pack "* | *" merge "*)
	step; "$REAL_GIT" "$@"; status=$?; step; exit $status ;;
esac
exec "$REAL_GIT" "$@"
`

// killAt runs omh, and reports whether it got as far as that step and was killed there.
func killAt(t *testing.T, u *podtest.User, step int, args ...string) bool {
	t.Helper()
	dir := t.TempDir()
	check(t, testrepos.Files{"git": killingGit}.Write(dir))
	git, err := exec.LookPath("git")
	check(t, err)
	cmd := u.Omh(args...)
	cmd.Env = append(cmd.Env, "PATH="+dir+":"+os.Getenv("PATH"), "REAL_GIT="+git, "STEPS="+dir+"/steps",
		fmt.Sprint("KILL_AT=", step))
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() > 0 {
		t.Fatalf("git omh %s:\n%s", strings.Join(args, " "), output)
	}
	return !cmd.ProcessState.Exited()
}

// killAtEachStep gives every kill the same start, and calls verify after each.
func killAtEachStep(t *testing.T, u *podtest.User, args []string, verify func()) {
	t.Helper()
	saved := t.TempDir()
	check(t, exec.Command("cp", "-a", u.Dir, u.Home, saved).Run())
	for step := 1; ; step++ {
		killed := killAt(t, u, step, args...)
		t.Logf("step %d, killed: %v", step, killed)
		verify()
		if faults := u.Git("fsck", "--no-dangling", "--no-progress"); faults != "" || t.Failed() {
			t.Fatalf("after a kill at step %d; git fsck: %q", step, faults)
		}
		if !killed && step < 4 {
			t.Fatalf("only %d steps were seen", step-1)
		} else if !killed {
			return
		}
		for _, dir := range []string{u.Dir, u.Home} {
			check(t, agentdir.Dir(dir).RemoveAll())
			check(t, exec.Command("cp", "-a", filepath.Join(saved, filepath.Base(dir)), dir).Run())
		}
	}
}

const agentsWork = "echo committed > committed.txt; git add .; git commit -qm Work; echo loose > loose.txt; echo edited >> file.txt"

// userWithWork has a stopped session with a commit, a new file and an edit, and a base that has moved on.
func userWithWork(t *testing.T) *podtest.User {
	t.Helper()
	u := userWithRepo(t, testrepos.Files{"file.txt": ""})
	u.Run("claude", "--", "--version")
	u.Run("s", "exec", "--", "sh", "-c", agentsWork)
	u.Run("s", "down")
	check(t, testrepos.Commit(u.Dir, "Onward", testrepos.Files{"onward.txt": "onward\n"}))
	return u
}

// expectWorkLands merges the session, and looks for all of everyone's work in the checkout.
func expectWorkLands(t *testing.T, u *podtest.User) {
	t.Helper()
	u.Run("s", "merge")
	if got := u.Git("grep", "-h", "", "HEAD"); got != "committed\nedited\nloose\nonward" {
		t.Errorf("the base has %q", got)
	}
	log, status := u.Git("log", "--format=%s"), u.Git("status", "--porcelain")
	if strings.Count(log+"\n", "Work\n") != 1 || status != "" {
		t.Errorf("the log is %q, and the status %q", log, status)
	}
}

func TestAKilledCreateLeavesNothing(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{"file.txt": ""})
	killAtEachStep(t, u, []string{"claude", "--", "--version"}, func() {
		if u.Run("s", "ls") != "no sessions" {
			u.Run("s", "rm")
		} else if refs := u.Git("for-each-ref", "refs/heads/omh", "refs/omh"); refs != "" {
			t.Errorf("left behind: %s", refs)
		}
		if worktrees := u.Git("worktree", "list"); strings.Contains(worktrees, "\n") {
			t.Errorf("left behind: %s", worktrees)
		}
	})
}

func TestAKilledImportLosesNothing(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{"file.txt": ""})
	u.Run("claude", "--", "--version")
	if !killAt(t, u, 1, "s", "exec", "--", "sh", "-c", agentsWork+`; /opt/omh/bin/omh guest checkpoint /work /omh/git`) {
		t.Fatal("the commit was imported too early")
	}
	killAt(t, u, 1, "s", "down")
	check(t, testrepos.Commit(u.Dir, "Onward", testrepos.Files{"onward.txt": "onward\n"}))
	killAtEachStep(t, u, []string{"s", "ls"}, func() {
		if turns := u.Run("s", "turns"); strings.Count(turns, "loose.txt") != 1 {
			t.Errorf("the turns are:\n%s", turns)
		}
		expectWorkLands(t, u)
	})
}

func TestAKilledMergeLosesNothing(t *testing.T) {
	u := userWithWork(t)
	killAtEachStep(t, u, []string{"s", "merge"}, func() { expectWorkLands(t, u) })
}

func TestAKilledSyncLosesNothing(t *testing.T) {
	u := userWithWork(t)
	killAtEachStep(t, u, []string{"s", "sync"}, func() { expectWorkLands(t, u) })
}

func TestAKilledRemoveLosesNothing(t *testing.T) {
	u := userWithWork(t)
	killAtEachStep(t, u, []string{"s", "rm", "--force"}, func() {
		if u.Run("s", "ls") == "no sessions" {
			u.Run("s", "restore")
		}
		expectWorkLands(t, u)
	})
}

func TestAKilledRestoreLosesNothing(t *testing.T) {
	u := userWithWork(t)
	u.Run("s", "rm", "--force")
	killAtEachStep(t, u, []string{"s", "restore"}, func() {
		if u.Run("s", "ls") == "no sessions" {
			u.Run("s", "restore")
		}
		expectWorkLands(t, u)
	})
}
