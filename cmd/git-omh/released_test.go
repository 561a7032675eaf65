package main

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/ptytest"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

// released prepares a command of version 1 of omh.
func released(t *testing.T, u *podtest.User, args ...string) *exec.Cmd {
	binary := os.Getenv(tryout.ReleasedVariable)
	if _, err := os.Stat(binary); err != nil {
		t.Fatalf("%v\nhint: make test builds it", err)
	}
	return u.Command(binary, args...)
}

func runReleased(t *testing.T, u *podtest.User, args ...string) {
	t.Helper()
	output, err := released(t, u, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("version 1, %s: %v\n%s", args, err, output)
	}
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q is not in:\n%s", want, got)
	}
}

func TestWhatVersion1LeftStillWorks(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{".omh/settings.toml": "omh.codegraph = false\n"})
	model := u.Model(scripted.Say("THE-REPLY"))
	check(t, testrepos.Commit(u.Dir, "Allow a host", testrepos.Files{".omh/settings.toml": `allow_hosts = ["a.example"]`}))
	runReleased(t, u, "trust", "--yes")
	login := released(t, u, "auth", "claude", "--account", "old")
	login.Stdin = strings.NewReader("dummy-token")
	check(t, login.Run())
	for _, name := range []string{"idle", "removed"} {
		runReleased(t, u, "claude", "-s", name, "--account", "none", "--", "--version")
		runReleased(t, u, "s", "exec", name, "--", "sh", "-c", "echo work >"+name+"; git add .; git commit -qm Work")
	}
	runReleased(t, u, "s", "rm", "--force", "removed")
	agent := ptytest.Open(t, released(t, u, "claude", "--yes", "-s", "busy", "--account", "none"))
	agent.Expect("bypass permissions")
	agent.Press("\x1d")
	agent.ExpectExit(0)

	// The running agent is rejoined in its own pod, and keeps its key.
	agent = ptytest.Open(t, u.Omh("claude", "--yes", "-s", "busy", "--account", "none", "--budget", "1"))
	agent.Expect("can't enforce a budget")
	agent.Expect("is already running in busy")
	agent.Expect("bypass permissions")
	agent.Press("\x1b[200~MESSAGE\x1b[201~")
	agent.Expect("MESSAGE")
	submit(agent, model)
	agent.Expect("THE-REPLY")
	agent.Press("\x1d")
	agent.ExpectExit(0)
	u.Run("net", "allow", "-s", "busy", "b.example")
	wantText(t, u.Run("status"), "host: a.example")
	wantText(t, u.Run("auth"), "old")

	// A pod that a shell keeps from being replaced takes no agent whose budget it would ignore.
	shell := ptytest.Open(t, u.Omh("s", "exec", "idle", "--", "sh", "-c", "echo HOLDING; read line"))
	shell.Expect("HOLDING")
	refused := u.Try("claude", "-s", "idle", "--account", "none", "--budget", "1", "--", "--version")
	wantText(t, refused.Stderr, "can't enforce a budget")
	if refused.Exit != 1 {
		t.Errorf("the launch ended with %d", refused.Exit)
	}
	shell.Press("\r")
	shell.ExpectExit(0)

	// An idle pod is used as it is, and replaced by the next launch.
	wantText(t, u.Run("s", "exec", "idle", "--", "cat", "idle"), "work")
	u.Run("claude", "-s", "idle", "--account", "none", "--", "--version")
	wantText(t, u.Run("s", "exec", "idle", "--", "bash", "-lc", "command -v node"), "/opt/omh/toolbox")
	u.Run("s", "restore", "removed")
	u.Run("s", "merge", "idle")
	u.Run("s", "merge", "removed")
	wantText(t, u.Git("ls-files"), "idle\nremoved")
}

func TestEveryReleasedCommandAndFlagIsStillThere(t *testing.T) {
	podtest.Slow(t, "needs version 1, which make test builds")
	old, err := os.ReadFile("../../bin/released/reference.md")
	check(t, err)
	now, err := os.ReadFile("../../docs/reference.md")
	check(t, err)
	offered := commandsAndFlags(string(now))
	for _, was := range commandsAndFlags(string(old)) {
		if slices.Contains(offered, was) {
			continue
		}
		// What has lost its use is hidden from the reference, and must still be accepted.
		words := strings.Fields(strings.ReplaceAll(was, ",", ""))[2:]
		if result := podtest.NewHostUser(t).Try(words...); result.Exit == 2 {
			t.Errorf("%s: %s", was, result.Stderr)
		}
	}
}

// commandsAndFlags lists each command of a reference page, alone and with each of its flags.
func commandsAndFlags(reference string) []string {
	var all []string
	command := ""
	pattern := regexp.MustCompile("(?m)^## git omh((?: [a-z][a-z-]*)+)|^- `((?:-\\w, )?--[a-z-]+)")
	for _, match := range pattern.FindAllStringSubmatch(reference, -1) {
		if match[1] != "" {
			command = match[1]
		}
		all = append(all, "git omh"+command+" "+match[2])
	}
	return all
}
