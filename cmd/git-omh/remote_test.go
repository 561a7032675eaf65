//go:build remote

package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/testrepos"
)

// TestRemote has what only an engine that copies does. Beside podCommands, its scripts have:
//
//	wire           put a wire between this user and the engine
//	cut, mend      cut that wire, and let new connections through again
//	far SCRIPT     run a shell script as the engine's user, with the volume's folder in $VOLUME
func TestRemote(t *testing.T) {
	needEngine(t)
	all := podCommands()
	wires := &sync.Map{}
	wireOf := func(ts *testscript.TestScript) *tryout.Wire {
		wire, _ := wires.Load(ts)
		return wire.(*tryout.Wire)
	}
	all["wire"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		wire, err := tryout.LayWire()
		ts.Check(err)
		ts.Defer(wire.Close)
		wires.Store(ts, wire)
		ts.Check(ts.Exec("git", "omh", "config", "set", "engines.far.podman", wire.Address))
	}
	all["cut"] = func(ts *testscript.TestScript, _ bool, _ []string) { wireOf(ts).CutAfter(0) }
	all["mend"] = func(ts *testscript.TestScript, _ bool, _ []string) { wireOf(ts).Mend() }
	all["far"] = func(ts *testscript.TestScript, negated bool, args []string) {
		volume := "VOLUME=$(podman volume inspect --format {{.Mountpoint}} " + tryout.Owner.Volume() + "); "
		if err := ts.Exec("ssh", os.Getenv(tryout.EngineVariable), volume+args[0]); (err != nil) != negated {
			ts.Fatalf("the script ended with %v", err)
		}
	}
	runScripts(t, "remote", all)
}

func needEngine(t *testing.T) {
	t.Helper()
	if os.Getenv(tryout.EngineVariable) == "" {
		t.Fatal("there is no second Podman; make test-remote starts one")
	}
}

// The wire is cut at points spread over all the bytes that each command sends and receives.
func TestRemoteCutsLoseNothing(t *testing.T) {
	t.Parallel()
	needEngine(t)
	wire, err := tryout.LayWire()
	check(t, err)
	defer wire.Close()
	u := podtest.NewUser(t)
	check(t, testrepos.Init(u.Dir, testrepos.Files{"agent.txt": "", "base.txt": ""}))
	u.Run("config", "set", "engines.far.podman", wire.Address)
	u.Run("claude", "-s", "work", "--", "--version")
	inPod := func(script string) string { return u.Run("s", "exec", "work", "--", "sh", "-ec", script) }

	var lines []string
	steps := map[string]struct {
		prepare func(line string)
		args    func(line string) []string
	}{
		"launch": {
			func(string) {},
			func(line string) []string { return []string{"claude", "-s", line, "--", "--version"} },
		},
		"pull": {
			func(string) {},
			func(line string) []string {
				return []string{"s", "exec", "work", "--", "sh", "-c", "echo " + line + " >> agent.txt; git commit -qam " + line}
			},
		},
		"push": {
			func(line string) {
				lines = append(lines, line)
				check(t, testrepos.Commit(u.Dir, line, testrepos.Files{"base.txt": strings.Join(lines, "\n") + "\n"}))
			},
			func(string) []string { return []string{"s", "sync", "work"} },
		},
	}
	for _, name := range []string{"launch", "pull", "push"} {
		const cuts = 7
		step, whole, cutsMade := steps[name], 0, 0
		for n := range cuts + 1 {
			line := fmt.Sprint(name, n)
			step.prepare(line)
			before := wire.Carried()
			if n > 0 {
				wire.CutAfter(whole * n / (cuts + 1))
			}
			result := u.Try(step.args(line)...)
			if n == 0 {
				whole = wire.Carried() - before
			}
			if wire.Mend() {
				cutsMade++
			}
			t.Logf("%s: status %d\n%s", line, result.Exit, result.Stderr)
			if strings.Contains(result.Stderr, "has stopped") {
				t.Errorf("%s took a pod that was out of reach for gone", line)
			}

			switch name {
			case "launch":
				u.Run(step.args(line)...)
				u.Run("s", "rm", line)
			case "push":
				// git in the pod rewrites its index before the rest of the push has come.
				agent := "$(podman ps -q --filter name=-work-.*-agent --filter label=omh.home=" + u.Home + "/.omh)"
				refresh := "podman exec " + agent + " sh -c 'touch agent.txt; git status'"
				check(t, u.Command("ssh", os.Getenv(tryout.EngineVariable), refresh).Run())
				u.Try(step.args(line)...)
			}
			// The pod and the host's branch agree again, whichever side had got further.
			state := inPod("git fsck --no-dangling; git status --porcelain; git rev-parse HEAD")
			if tip := u.Git("rev-parse", "omh/work"); state != tip {
				t.Fatalf("after %s the pod has %s, and the branch is at %s", line, state, tip)
			}
		}
		if cutsMade < cuts/2 {
			t.Errorf("only %d of %d cuts fell within a %s", cutsMade, cuts, name)
		}
	}

	written := inPod("cat agent.txt")
	u.Run("s", "merge", "work")
	if landed := u.Git("show", "main:agent.txt"); landed != written || !strings.Contains(landed, "pull0") {
		t.Errorf("the agent wrote %q, and %q landed", written, landed)
	}
	if landed := u.Git("show", "main:base.txt"); landed != strings.Join(lines, "\n") {
		t.Errorf("the base has %q, of %q", landed, lines)
	}
}
