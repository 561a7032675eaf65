package main

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestGraph(t *testing.T) {
	runScripts(t, "graph", commands{"get": getCommand, "pad": padCommand, "indexed": indexedCommand})
}

func TestMemory(t *testing.T) { runScripts(t, "memory", nil) }

// get URL prints a page that the script has started.
func getCommand(ts *testscript.TestScript, negated bool, args []string) {
	response, err := http.Get(args[0])
	if (err != nil) != negated {
		ts.Fatalf("get: %v", err)
	}
	if err == nil {
		defer response.Body.Close()
		_, err = io.Copy(ts.Stdout(), response.Body)
		ts.Check(err)
	}
}

// pad FILE takes a Go file past the size at which graph-read speaks.
func padCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(
		os.WriteFile(ts.MkAbs(args[0]),
			[]byte(ts.ReadFile(args[0])+strings.Repeat("// padding, and more padding\n", 300)), 0o644),
	)
}

// indexed waits for the indexer that a launch has left running.
func indexedCommand(ts *testscript.TestScript, _ bool, _ []string) {
	repos, err := os.ReadDir(ts.Getenv("HOME") + "/.omh/state/repos")
	ts.Check(err)
	record := ts.Getenv("XDG_CACHE_HOME") + "/omh/repos/" + repos[0].Name() + "/graph/indexed.json"
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if content, err := os.ReadFile(record); err == nil {
			if strings.Contains(string(content), "failure") {
				ts.Fatalf("%s", content)
			}
			return
		}
	}
	ts.Fatalf("the indexer never wrote %s", record)
}
