// Package hooksbench times all of omh's hooks around one shell call, in a real pod.
package hooksbench

import (
	"context"
	_ "embed" // for the script
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/testrepos"
)

//go:embed call.sh
var call string

const (
	rounds = 21
	// batch is the number of calls in a round, so that entering the pod is not what gets timed.
	batch = 5
	limit = 0.5
	// oldJq is one start of Debian 12's jq 1.6, for a machine that has a later and far quicker one.
	oldJq = 37 * time.Millisecond
)

// shell is Claude Code's adapter, hooks and all, with a shell in the place of its program.
const shell = `version = 1
extends = "claude"
[launch]
command = ["bash", "-c"]
`

// Run measures a call that no hook has business with, and one that distil has to look at.
func Run(ctx context.Context, binary string) (rows []measure.Row, err error) {
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, user.Close()) }()
	repo := filepath.Join(user.Home, "repo")
	err = errors.Join(
		testrepos.Files{".omh/adapters/shell.toml": shell}.Write(user.Home),
		testrepos.Init(repo, testrepos.Tree(10)),
	)
	if err != nil {
		return nil, err
	}
	name, jq := baseline(ctx)
	for _, command := range []string{`ls -la "src" && git status --short`, "go test ./..."} {
		got, base, err := measure.Compare(rounds, func() (time.Duration, error) {
			output, err := user.Command(ctx, repo, binary, "shell", "--", call, "call.sh", strconv.Itoa(batch), command).
				Output()
			if err != nil {
				return 0, fmt.Errorf("the hooks around %s: %w", command, err)
			}
			return medianOf(string(output))
		}, jq)
		if err != nil {
			return nil, err
		}
		rows = append(rows, measure.Ratio("all hooks around `"+command+"`", name, got, base, limit))
	}
	return rows, nil
}

func medianOf(microseconds string) (time.Duration, error) {
	var times []time.Duration
	for line := range strings.FieldsSeq(microseconds) {
		took, err := time.ParseDuration(line + "us")
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	return measure.Median(times), nil
}

func baseline(ctx context.Context) (string, measure.Trial) {
	version, _ := exec.CommandContext(ctx, "jq", "--version").Output()
	if !strings.HasPrefix(string(version), "jq-1.6") {
		return "one start of jq 1.6, as measured on Debian 12", func() (time.Duration, error) { return oldJq, nil }
	}
	return "one start of jq 1.6", func() (time.Duration, error) {
		times := make([]time.Duration, batch)
		for i := range times {
			start := time.Now()
			if err := exec.CommandContext(ctx, "jq", "-n", "1").Run(); err != nil {
				return 0, err
			}
			times[i] = time.Since(start)
		}
		return measure.Median(times), nil
	}
}
