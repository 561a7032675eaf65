package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestScoped(t *testing.T) {
	runScripts(
		t,
		"scoped",
		commands{
			"texts":     textsCommand,
			"snapshot":  snapshotCommand,
			"sorted":    sortedCommand,
			"long":      longCommand,
			"noharness": noHarnessCommand,
		},
	)
}

// noharness narrows the PATH to $WORK/bin, so that no harness of the developer's counts as installed.
func noHarnessCommand(ts *testscript.TestScript, _ bool, _ []string) {
	bin := filepath.Join(ts.Getenv("WORK"), "bin")
	ts.Check(os.MkdirAll(bin, 0o755))
	ts.Check(
		os.Symlink(filepath.Join(filepath.SplitList(ts.Getenv("PATH"))[0], "git-omh"), filepath.Join(bin, "git-omh")))
	for _, name := range []string{"git", "sh", "grep", "find"} {
		program, err := exec.LookPath(name)
		ts.Check(err)
		ts.Check(os.Symlink(program, filepath.Join(bin, name)))
	}
	ts.Setenv("PATH", bin)
}

// texts FILE prints the TEXT-… words of a file on one line, in order.
func textsCommand(ts *testscript.TestScript, _ bool, args []string) {
	words := regexp.MustCompile(`TEXT-\w+`).FindAllString(ts.ReadFile(args[0]), -1)
	fmt.Fprintln(ts.Stdout(), strings.Join(words, " "))
}

// sorted prints the last output's lines in order.
func sortedCommand(ts *testscript.TestScript, _ bool, _ []string) {
	lines := slices.Sorted(strings.Lines(ts.ReadFile("stdout")))
	fmt.Fprint(ts.Stdout(), strings.Join(lines, ""))
}

// long FILE BYTES writes a rule of about that size.
func longCommand(ts *testscript.TestScript, _ bool, args []string) {
	size, err := strconv.Atoi(args[1])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte("## Long\n\n"+strings.Repeat("word\n", size/5)), 0o644))
}

// snapshot DIR FILE lists all that is below DIR, with modes, and the times, contents and targets of files.
func snapshotCommand(ts *testscript.TestScript, _ bool, args []string) {
	var listing strings.Builder
	ts.Check(filepath.Walk(ts.MkAbs(args[0]), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		fmt.Fprint(&listing, path, " ", info.Mode())
		if !info.IsDir() {
			target, _ := os.Readlink(path)
			content, _ := os.ReadFile(path)
			fmt.Fprintf(&listing, " %v %q %q", info.ModTime(), target, content)
		}
		fmt.Fprintln(&listing)
		return nil
	}))
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(listing.String()), 0o644))
}
