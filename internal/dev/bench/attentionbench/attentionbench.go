// Package attentionbench times a notification and a long listing, and weighs an idle board and watcher.
package attentionbench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/testrepos"
)

// worker is Claude Code's adapter with a program that leaves a commit, an edit and a new file.
const worker = `version = 1
extends = "claude"
[launch]
command = ["sh", "-ec", "date >a.txt; git add a.txt; git commit -qm Work; date >>a.txt; date >$OMH_SESSION.txt"]
`

type bench struct {
	*tryout.User
	binary string
}

// Run uses repositories of 200 files, with every feature on.
func Run(ctx context.Context, binary string) (rows []measure.Row, err error) {
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, user.Close()) }()
	b := bench{user, binary}
	if err := (testrepos.Files{"adapters/worker.toml": worker}).Write(filepath.Join(b.Home, ".omh")); err != nil {
		return nil, err
	}
	few, many := filepath.Join(b.Home, "few"), filepath.Join(b.Home, "many")
	if err := errors.Join(b.populate(ctx, few, 3), b.populate(ctx, many, 30)); err != nil {
		return nil, err
	}
	long, short, err := measure.SideBySide(41, b.listing(ctx, many, 30), b.listing(ctx, few, 3))
	if err != nil {
		return nil, err
	}
	rows = append(rows, measure.Ratio("s ls, 30 unchanged sessions", "3 sessions", long, short, 3))

	notification, stopModel, err := b.notification(ctx, few)
	defer stopModel()
	if err != nil {
		return rows, err
	}
	idle, err := b.idle(ctx, few)
	return append(append(rows, notification), idle...), err
}

func (b bench) omh(ctx context.Context, repo string, args ...string) (string, error) {
	return b.Run(ctx, repo, append([]string{b.binary}, args...)...)
}

// populate makes a repository whose sessions each have work in them, and are stopped.
func (b bench) populate(ctx context.Context, repo string, sessions int) error {
	if err := os.Mkdir(repo, 0o755); err != nil {
		return err
	}
	if err := testrepos.Init(repo, testrepos.Tree(200)); err != nil {
		return err
	}
	for range sessions {
		if _, err := b.omh(ctx, repo, "worker", "--new"); err != nil {
			return err
		}
		if _, err := b.omh(ctx, repo, "s", "down"); err != nil {
			return err
		}
	}
	return nil
}

func (b bench) listing(ctx context.Context, repo string, sessions int) func() error {
	return func() error {
		listed, err := b.omh(ctx, repo, "s", "ls")
		if err == nil && strings.Count(listed, " +3 -0 ") != sessions {
			return fmt.Errorf("s ls doesn't show the work of %d sessions:\n%s", sessions, listed)
		}
		return err
	}
}
