// Package verify runs a task's checks inside the pod, so that a run is verified with no host.
package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/pod/guest/checkpoint"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

const (
	// mostNames bounds the bytes of the names in a report, which has to fit in a frame.
	mostNames   = 512 << 10
	mostTouched = 20
	// mostOutput is what is kept of all the checks' output together, beside a little for each.
	mostOutput, leastOutput = 256 << 10, 1 << 10
)

// Main takes WORKTREE GIT_DIR, reads a wire.Checklist, and prints wire.Findings as lines.
func Main(args []string) int {
	if len(args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: verify WORKTREE GIT_DIR")
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	var list wire.Checklist
	err := json.NewDecoder(os.Stdin).Decode(&list)
	if err == nil {
		err = verify(ctx, gitops.OpenWorktree(args[0], args[1]), list, json.NewEncoder(os.Stdout))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func verify(ctx context.Context, worktree gitops.Worktree, list wire.Checklist, out *json.Encoder) error {
	tree, err := checkpoint.Snapshot(ctx, worktree)
	if err != nil {
		return fmt.Errorf("take a snapshot of the files: %w", err)
	}
	found := wire.Findings{Tree: tree.String()}
	if list.Before == "" {
		return out.Encode(found)
	}
	changed, err := worktree.Fields(ctx, "diff-tree", "-r", "-z", "--name-only", list.Before, tree.String())
	if err != nil {
		return fmt.Errorf("list the changed files: %w", err)
	}
	changed = slices.Compact(slices.Sorted(slices.Values(append(changed, list.Changed...))))
	if len(strings.Join(changed, `","`)) <= mostNames {
		found.Changed, found.Digest = changed, agentdir.Dir(worktree.Dir).Fingerprint(changed)
	}
	room := mostOutput
	for _, check := range list.Checks {
		if err := out.Encode(found); err != nil {
			return err
		}
		checked := run(ctx, worktree.Dir, check, changed)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		checked.Output = checked.Output[max(len(checked.Output)-max(room, leastOutput), 0):]
		room -= len(checked.Output)
		found.Checked = append(found.Checked, checked)
	}
	// This only words a notice: the host decides for itself whether the files are still those that were checked.
	if after, err := checkpoint.Snapshot(ctx, worktree); err == nil && after != tree {
		touched, _ := worktree.Fields(ctx, "diff-tree", "-r", "-z", "--name-only", tree.String(), after.String())
		found.Touched = touched[:min(len(touched), mostTouched)]
	}
	return out.Encode(found)
}

// run runs a check once, or for each changed file that is still there.
func run(ctx context.Context, dir string, check wire.Check, changed []string) wire.Checked {
	files := []string{""}
	if check.EachFile {
		files = nil
		for _, name := range changed {
			if agentdir.Dir(dir).Has(name) {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	var checked wire.Checked
	var failures wire.Tail
	start := time.Now()
	for _, file := range files {
		var output wire.Tail
		applied, passed := attempt(ctx, dir, check, file, &output)
		checked.Applied = checked.Applied || applied
		if !passed {
			checked.Failed = true
			_, _ = io.WriteString(&failures, output.String())
		}
	}
	checked.Output, checked.Seconds = failures.String(), time.Since(start).Seconds()
	return checked
}

func attempt(ctx context.Context, dir string, check wire.Check, file string, output io.Writer) (applied, passed bool) {
	timed, cancel := context.WithTimeout(ctx, check.Timeout)
	defer cancel()
	argv := check.Argv(file)
	var said wire.Tail
	command := exec.CommandContext(timed, argv[0], argv[1:]...)
	command.Dir, command.Stdout, command.Stderr = dir, &said, output
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	// A server that the check leaves in the background holds the output open.
	command.WaitDelay = 200 * time.Millisecond
	err := command.Run()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return strings.TrimSpace(said.String()) != wire.SkippedWord, true
	}
	if timed.Err() != nil {
		fmt.Fprintf(output, "\nThe check was stopped after %s.\n", check.Timeout)
	} else if command.ProcessState == nil {
		fmt.Fprintln(output, err)
	}
	return true, false
}
