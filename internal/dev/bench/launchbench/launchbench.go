// Package launchbench times a launch beside the least that Podman can do, and weighs an idle session.
package launchbench

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/testrepos"
)

const rounds = 21

// stopwatch is Claude Code's adapter, with all its staging and mounts, and a
// program that speaks at once. A harness's own start-up is not omh's to tune.
const stopwatch = `version = 1
extends = "claude"
[launch]
command = ["sh", "-c", "echo running; exec cat"]
`

type bench struct {
	*tryout.User
	binary, repo string
}

// Run uses a repository of 200 files and a catalogue of 20 rules and 20 skills, with every feature on.
func Run(ctx context.Context, binary string) (rows []measure.Row, err error) {
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, user.Close()) }()
	b, err := warmUp(ctx, user, binary)
	if err != nil {
		return nil, err
	}
	cache, _ := tryout.CacheHome()
	images, _ := image.Store{Cache: filepath.Join(cache, "omh")}.Known(image.Spec{})
	baseline := measure.Whole(func() error {
		return exec.CommandContext(ctx, "podman", "run", "--rm", "--network", "none", "--userns=keep-id", images.Own.ID, "true").
			Run()
	})

	warm, base, err := measure.Compare(rounds, func() (time.Duration, error) { return b.launch(ctx, nil) }, baseline)
	if err != nil {
		return nil, err
	}
	rows = append(rows, measure.Ratio("launch into a running pod", "podman run", warm, base, 0.5))
	var memory []measure.Row
	if _, err := b.launch(ctx, func() (err error) { memory, err = weigh(binary); return err }); err != nil {
		return rows, err
	}
	cold, base, err := measure.Compare(rounds, func() (time.Duration, error) { return b.launchAnew(ctx) }, baseline)
	rows = append(rows, measure.Ratio("launch a new session", "podman run", cold, base, 1.5))
	return append(rows, memory...), err
}

// warmUp gives the user the repository and the catalogue, and launches once.
func warmUp(ctx context.Context, user *tryout.User, binary string) (bench, error) {
	b := bench{user, binary, filepath.Join(user.Home, "repo")}
	catalogue := testrepos.Catalogue(20, 20)
	catalogue["adapters/stopwatch.toml"] = stopwatch
	err := errors.Join(catalogue.Write(filepath.Join(b.Home, ".omh")), testrepos.Init(b.repo, testrepos.Tree(200)))
	if err != nil {
		return b, err
	}
	_, err = b.launch(ctx, nil)
	return b, err
}

// launchAnew removes the session, and times the launch of another.
func (b bench) launchAnew(ctx context.Context) (time.Duration, error) {
	if _, err := b.Run(ctx, b.repo, b.binary, "s", "rm"); err != nil {
		return 0, err
	}
	return b.launch(ctx, nil)
}

// launch returns how long it took until the harness ran. It calls meanwhile, if there is one, before the harness ends.
func (b bench) launch(ctx context.Context, meanwhile func() error) (time.Duration, error) {
	var notices strings.Builder
	cmd := b.Command(ctx, b.repo, b.binary, "stopwatch")
	cmd.Stderr = &notices
	in, _ := cmd.StdinPipe() // neither fails before Start
	out, _ := cmd.StdoutPipe()
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	_, err := bufio.NewReader(out).ReadString('\n')
	took := time.Since(start)
	if err == nil && meanwhile != nil {
		err = meanwhile()
	}
	if err = errors.Join(err, in.Close(), cmd.Wait()); err != nil {
		return 0, fmt.Errorf("%w: %s", err, &notices)
	}
	return took, nil
}
