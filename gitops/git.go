// Package gitops is everything that omh asks of git: a repository's identity,
// its blobs and notes, worktrees, and commits that come back from a pod.
package gitops

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// Git runs the git program on one repository. Hooks are always off: after a
// merge, even the checkout's may be an agent's work.
type Git struct {
	dir   string
	flags []string
	env   []string
	stdin io.Reader
	// watched is a folder that may hold named pipes, on which git would wait for ever.
	watched string
}

// At returns a Git that finds its repository from dir.
func At(dir string) Git { return Git{dir: dir} }

// Config returns a Git with settings such as "core.quotePath=false" in force.
func (g Git) Config(settings ...string) Git {
	g.flags = slices.Clone(g.flags)
	for _, setting := range settings {
		g.flags = append(g.flags, "-c", setting)
	}
	return g
}

// Env returns a Git with more variables, as NAME=VALUE.
func (g Git) Env(variables ...string) Git {
	g.env = slices.Concat(g.env, variables)
	return g
}

// Input returns a Git whose next command reads text.
func (g Git) Input(text string) Git { return g.Reading(strings.NewReader(text)) }

// Paths returns a Git whose next command reads paths, as the option -z takes them.
func (g Git) Paths(paths []string) Git { return g.Input(strings.Join(paths, "\x00") + "\x00") }

// Reading returns a Git whose next command reads r.
func (g Git) Reading(r io.Reader) Git {
	g.stdin = r
	return g
}

// AsOmh returns a Git that writes omh's own commits, which need neither an identity nor a signer.
func (g Git) AsOmh() Git {
	return g.Config("commit.gpgsign=false").Env(
		"GIT_AUTHOR_NAME=omh", "GIT_AUTHOR_EMAIL=omh@localhost",
		"GIT_COMMITTER_NAME=omh", "GIT_COMMITTER_EMAIL=omh@localhost")
}

// Command prepares a call, for a caller that connects the streams itself.
func (g Git) Command(ctx context.Context, args ...string) *exec.Cmd {
	noHooks := []string{"-c", "core.hooksPath=/dev/null"}
	cmd := exec.CommandContext(ctx, "git", slices.Concat(noHooks, g.flags, args)...)
	cmd.Dir, cmd.Stdin = g.dir, g.stdin
	cmd.Env = append(slices.DeleteFunc(os.Environ(), locatesRepository), g.env...)
	// An interrupt lets git remove its lock files, which a kill would leave.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

// locatesRepository picks the variables that git sets for its hooks and
// subcommands. Discover reads them once; after that they would misdirect.
func locatesRepository(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}, name)
}

// Bytes runs git and returns its output, which a failure may also have.
func (g Git) Bytes(ctx context.Context, args ...string) ([]byte, error) {
	defer trace.Start(ctx, "git", args...)()
	if g.watched != "" {
		var stop func()
		ctx, stop = watchForPipes(ctx, g.watched)
		defer stop()
	}
	var stdout, stderr bytes.Buffer
	cmd := g.Command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = &Error{Verb: args[0], Code: exit.ExitCode(), Stderr: strings.TrimSpace(stderr.String())}
	} else if errors.Is(err, exec.ErrNotFound) {
		err = notice.Errorf("git is not installed").Hinting("install git 2.39 or later")
	}
	return stdout.Bytes(), err
}

// Run runs git for its effect.
func (g Git) Run(ctx context.Context, args ...string) error {
	_, err := g.Bytes(ctx, args...)
	return err
}

// Text returns git's output without the final newline.
func (g Git) Text(ctx context.Context, args ...string) (string, error) {
	out, err := g.Bytes(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Object runs a command that prints one object's id.
func (g Git) Object(ctx context.Context, args ...string) (ObjectID, error) {
	text, err := g.Text(ctx, args...)
	return ObjectID(text), err
}

// Lines returns git's output line by line.
func (g Git) Lines(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Bytes(ctx, args...)
	return split(out, "\n"), err
}

// Fields returns the output of a command that was given -z.
func (g Git) Fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.Bytes(ctx, args...)
	return split(out, "\x00"), err
}

func split(out []byte, terminator string) []string {
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), terminator), terminator)
}

// An Error is a git call that failed.
type Error struct {
	Verb   string
	Code   int
	Stderr string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s ended with status %d", e.Verb, e.Code)
	}
	return fmt.Sprintf("git %s: %s", e.Verb, strings.TrimPrefix(e.Stderr, "fatal: "))
}

// Is knows a full disk by git's words. Its status doesn't say, and after a short write it gives no cause.
func (e *Error) Is(target error) bool {
	return target == syscall.ENOSPC &&
		e.says("No space left on device", "Disk quota exceeded", "Out of diskspace", "unable to write",
			"couldn't write")
}

func (e *Error) says(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(e.Stderr, phrase) })
}

// SaidNo reports whether err is status 1, which many git commands use for "no" or "none".
func SaidNo(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.Code == 1
}
