package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestResolve(t *testing.T) { runScripts(t, "resolve", nil) }

func TestLaunch(t *testing.T) { runScripts(t, "launch", podCommands()) }

func TestSessions(t *testing.T) { runScripts(t, "sessions", podCommands()) }

// podCommands are for scripts that act as the agent would:
//
//	start [FLAG…]         launch Claude Code, which prints its version and ends; $TREE is then its worktree
//	inpod [NAME] SCRIPT   run a shell script in the session's pod
func podCommands() commands {
	return commands{
		"start": func(ts *testscript.TestScript, _ bool, args []string) {
			ts.Check(ts.Exec("git", slices.Concat([]string{"omh", "claude"}, args, []string{"--", "--version"})...))
			ts.Setenv("TREE", latestWorktree(ts))
		},
		"inpod": func(ts *testscript.TestScript, negated bool, args []string) {
			name, script := args[:len(args)-1], args[len(args)-1]
			err := ts.Exec(
				"git",
				slices.Concat([]string{"omh", "s", "exec"}, name, []string{"--", "sh", "-ec", script})...)
			if (err != nil) != negated {
				ts.Fatalf("the script ended with %v", err)
			}
		},
	}
}

// latestWorktree leaves the script's last output as it is, which ts.Exec would not.
func latestWorktree(ts *testscript.TestScript) string {
	path := exec.Command(filepath.Join(filepath.SplitList(ts.Getenv("PATH"))[0], "git-omh"), "s", "path")
	path.Dir = ts.MkAbs(".")
	for _, name := range []string{"HOME", "OMH_HOME", "PATH", "XDG_CACHE_HOME"} {
		path.Env = append(path.Env, name+"="+ts.Getenv(name))
	}
	out, err := path.Output()
	ts.Check(err)
	return strings.TrimSpace(string(out))
}
