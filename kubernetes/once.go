package kubernetes

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
)

// idle keeps a pod up for a command, and ends it after two hours if its host has gone.
const idle = `trap 'exit 0' TERM; sleep 7200 & wait`

// exitNotice starts the line that kubectl adds to the standard error of a command that fails.
const exitNotice = "command terminated with exit code "

// RunOnce runs a command in a pod of its own, whose image needs a shell. The command goes in through an exec,
// because a pod's log mixes its two streams and drops the oldest. So does its environment, which may
// hold a proxy's password.
func (b *Backend) RunOnce(ctx context.Context, c pod.Container) (pod.Result, error) {
	if len(c.Command) == 0 {
		return pod.Result{}, fmt.Errorf("a container that runs once in the cluster %s needs a command", b.Context)
	}
	script := scriptOf(c)
	c.Name = label(cmp.Or(c.Name, "run"))
	c.Command, c.Args = []string{"/bin/sh", "-c", idle}, nil
	c.Env = map[string]string{"HOME": cmp.Or(c.Env["HOME"], "/tmp")}
	name := label(b.Owner.Volume() + "-" + c.Name + "-" + nonce())
	network := noNetwork
	if c.HostNetwork {
		network = openNetwork
	}
	p := b.newPod(name, network)
	b.add(p, c, helperShare)
	if len(c.Mounts) > 0 {
		claim, err := b.ensureClaim(ctx)
		if err != nil {
			return pod.Result{}, err
		}
		b.place(p, claim)
	}

	defer b.discard(ctx, name)
	err := b.create(context.WithoutCancel(ctx), "make the pod "+name, b.standingPolicy(), p)
	if err := unlessTaken(err); err != nil {
		return pod.Result{}, err
	}
	if _, err := b.await(ctx, named(name), map[string]string{name: c.Name}); err != nil {
		return pod.Result{}, err
	}
	return b.capture(ctx, name, c.Name, script)
}

// scriptOf is the shell code that becomes a container's command.
func scriptOf(c pod.Container) string {
	var words []string
	for name, value := range c.Env {
		words = append(words, name+"="+value)
	}
	script := "exec env --"
	for _, word := range slices.Concat(words, c.Command, c.Args) {
		script += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	// In braces, a script that is cut short runs nothing.
	return "{ " + script + " </dev/null; }\n"
}

func (b *Backend) capture(ctx context.Context, name, container, script string) (pod.Result, error) {
	doing := "run a command in " + name
	defer trace.Start(ctx, "engine", doing)()
	var stdout, stderr bytes.Buffer
	cmd := b.kubectl(ctx, execArgs(name, container, []string{"/bin/sh"})...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(script), &stdout, &stderr
	err := cmd.Run()
	result := pod.Result{Stdout: stdout.Bytes(), Stderr: stderr.Bytes()}
	if exit, isExit := errors.AsType[*exec.ExitError](err); isExit {
		// Without the notice, the status is kubectl's own.
		var theirs bool
		result.Exit = exit.ExitCode()
		result.Stderr, theirs = bytes.CutSuffix(result.Stderr, fmt.Appendf(nil, "%s%d\n", exitNotice, result.Exit))
		if theirs {
			return result, nil
		}
	}
	if err != nil {
		return pod.Result{}, b.failed(ctx, doing, err, stderr.String())
	}
	return result, nil
}
