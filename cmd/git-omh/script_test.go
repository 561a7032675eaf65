package main

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-omh/git-omh/internal/dev/podtest"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

type commands = map[string]func(ts *testscript.TestScript, negated bool, args []string)

// runScripts runs each file in testdata/folder against the built binary. A script's
// HOME is $WORK/home, so its catalogue is home/.omh. Beside testscript's own, it has:
//
//	pods               let omh reach Podman; a script that starts a pod begins with this
//	repo DIR [FLAG…]   make DIR a repository of what it holds, and change to it
//	commit MESSAGE     commit everything in the current folder
//	write FILE TEXT    write TEXT and a newline, making folders; \n in it is a newline too
//	exits N CMD…       exec, which must end with status N
//	save NAME          put the last output, trimmed, into a variable
//	model [JSON|FILE]  start a scripted model with these steps, and point every provider at it
//	sent N TEXT        the model's last request must hold TEXT exactly N times
//	heard              print the model's last request as text
//	results            print the tool results in it
//	serve NAME         start a web server on loopback that echoes headers, and put its HOST:PORT into a variable
//
// The condition [copied] holds under make test-remote, where the pods are a second user's.
func runScripts(t *testing.T, folder string, extra commands) {
	t.Parallel()
	shared := append(podtest.Env(t), "PATH="+filepath.Dir(podtest.Binary(t))+":"+os.Getenv("PATH"))
	all := commands{
		"pods":    podsCommand,
		"repo":    repoCommand,
		"commit":  commitCommand,
		"write":   writeCommand,
		"exits":   exitsCommand,
		"save":    saveCommand,
		"model":   modelCommand,
		"sent":    sentCommand,
		"heard":   heardCommand,
		"results": resultsCommand,
		"serve":   serveCommand,
	}
	maps.Copy(all, extra)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", folder), Cmds: all, RequireExplicitExec: true,
		Condition: func(name string) (bool, error) {
			if name != "copied" {
				return false, fmt.Errorf("there is no condition %q", name)
			}
			return os.Getenv(tryout.EngineVariable) != "", nil
		},
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(env.Vars, shared...)
			env.Vars = append(env.Vars, "HOME="+home, "OMH_HOME=", "GIT_CEILING_DIRECTORIES="+env.WorkDir)
			env.Values[testKey{}] = env.T()
			env.Values[modelKey{}] = new(*scripted.Server)
			if _, err := os.Stat(filepath.Join(home, ".gitconfig")); err == nil {
				return nil
			}
			return testrepos.Files{".gitconfig": testrepos.GitConfig}.Write(home)
		},
	})
}

type testKey struct{}

func podsCommand(ts *testscript.TestScript, _ bool, _ []string) {
	t := ts.Value(testKey{}).(testing.TB)
	ts.Setenv("CONTAINER_HOST", podtest.Client(t).Address())
	omhHome := filepath.Join(ts.Getenv("WORK"), "home", ".omh")
	ts.Check(tryout.UseEngine(omhHome))
	ts.Defer(func() { podtest.CleanUp(t, omhHome) })
}

func repoCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(testrepos.Init(ts.MkAbs(args[0]), nil, args[1:]...))
	ts.Check(ts.Chdir(args[0]))
}

func commitCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(testrepos.Commit(ts.MkAbs("."), args[0], nil))
}

func writeCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(testrepos.Files{ts.MkAbs(args[0]): strings.ReplaceAll(args[1], `\n`, "\n") + "\n"}.Write("/"))
}

func exitsCommand(ts *testscript.TestScript, _ bool, args []string) {
	got, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func saveCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

type modelKey struct{}

func modelCommand(ts *testscript.TestScript, _ bool, args []string) {
	text := "[]"
	if len(args) > 0 {
		text = args[0]
		if !strings.HasPrefix(text, "[") {
			text = ts.ReadFile(text)
		}
	}
	script, err := scripted.Parse(text, "the model's script")
	ts.Check(err)
	server, err := scripted.Start(script.Reply)
	ts.Check(err)
	ts.Defer(server.Close)
	*ts.Value(modelKey{}).(**scripted.Server) = server
	for _, variable := range tryout.ModelEnv(server) {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
}

func lastRequest(ts *testscript.TestScript) scripted.Request {
	requests := (*ts.Value(modelKey{}).(**scripted.Server)).Conversation()
	if len(requests) == 0 {
		ts.Fatalf("nothing reached the model")
	}
	return requests[len(requests)-1]
}

func sentCommand(ts *testscript.TestScript, _ bool, args []string) {
	if got := lastRequest(ts).Count(args[1]); strconv.Itoa(got) != args[0] {
		ts.Fatalf("%q reached the model %d times, want %s", args[1], got, args[0])
	}
}

func heardCommand(ts *testscript.TestScript, _ bool, _ []string) {
	request := lastRequest(ts)
	ts.Check(request.Header.Write(ts.Stdout()))
	fmt.Fprintln(ts.Stdout(), request.Text)
}

func resultsCommand(ts *testscript.TestScript, _ bool, _ []string) {
	fmt.Fprint(ts.Stdout(), "")
	for _, result := range lastRequest(ts).Results {
		fmt.Fprintln(ts.Stdout(), result.Text)
	}
}

func serveCommand(ts *testscript.TestScript, _ bool, args []string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "served", r.URL.Path)
		_ = r.Header.Write(w)
	}))
	ts.Defer(server.Close)
	ts.Setenv(args[0], server.Listener.Addr().String())
}
