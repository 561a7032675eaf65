package launchbench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/pod/npm"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/testrepos"
)

const (
	taskRounds = 15
	shellCalls = 20
	alone      = "Claude Code alone"
)

// Task times whole tasks, from the command to its exit, beside the same Claude Code with no omh.
// Both have the same scripted model, repository, rules and skills, and omh has every feature on.
func Task(ctx context.Context, binary string) (rows []measure.Row, err error) {
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, user.Close()) }()
	b := bench{user, binary, filepath.Join(user.Home, "repo")}
	catalogue := testrepos.Catalogue(20, 20)
	err = errors.Join(catalogue.Write(filepath.Join(b.Home, ".omh")), testrepos.Init(b.repo, testrepos.Tree(200)))
	if err != nil {
		return nil, err
	}
	bare, remove, err := bareClaude(catalogue)
	if err != nil {
		return nil, err
	}
	defer remove()
	// Each task is a conversation of its own, on both sides.
	withOmh := []string{binary, "claude", "--fresh", "--", "-p", "Go."}

	// The first launch installs the harness, and the index is there as on any day but the first.
	if _, err := b.task(ctx, withOmh, 0)(); err != nil {
		return nil, err
	}
	if _, err := b.Run(ctx, b.repo, binary, "graph", "index"); err != nil {
		return nil, err
	}
	cold, base, err := measure.Compare(taskRounds, func() (time.Duration, error) {
		if _, err := b.Run(ctx, b.repo, binary, "s", "rm"); err != nil {
			return 0, err
		}
		return b.task(ctx, withOmh, 0)()
	}, b.task(ctx, bare, 0))
	if err != nil {
		return nil, err
	}
	rows = append(rows, measure.Ratio("a one-reply task in a new session", alone, cold, base, 2.2))

	warm, base, err := measure.Compare(taskRounds, b.task(ctx, withOmh, 0), b.task(ctx, bare, 0))
	if err != nil {
		return rows, err
	}
	rows = append(rows, measure.Ratio("the same in a running pod", alone, warm, base, 1.5))

	each, eachBase, err := measure.Compare(taskRounds, b.shellCall(ctx, withOmh), b.shellCall(ctx, bare))
	if err != nil {
		return rows, err
	}
	rows = append(rows, measure.Ratio("each shell call of a 20-call task", alone, each, eachBase, 1.25))

	floor := append(slices.Clone(bare), b.floorFlags()...)
	least, base, err := measure.Compare(taskRounds, b.task(ctx, floor, 0), b.task(ctx, bare, 0))
	if err != nil {
		return rows, err
	}
	rows = append(rows, measure.Ratio("no pod, empty hooks: a one-reply task", alone, least, base, 1.5))
	each, eachBase, err = measure.Compare(taskRounds, b.shellCall(ctx, floor), b.shellCall(ctx, bare))
	return append(rows, measure.Ratio("no pod, empty hooks: each shell call", alone, each, eachBase, 1.25)), err
}

// floorFlags give Claude Code omh's two servers, and a hook that does nothing wherever omh has
// one. What it then takes is the least that it can with these features, however quick omh is.
func (b bench) floorFlags() []string {
	const empty = `[{"hooks": [{"type": "command", "command": ":"}]}]`
	const hooks = `{"hooks": {"SessionStart": %[1]s, "UserPromptSubmit": %[1]s, "PreToolUse": %[1]s, ` +
		`"PostToolUse": %[1]s, "Stop": %[1]s}}`
	const servers = `{"mcpServers": {
		"memory": {"command": %[1]q, "args": ["guest", "memory"], "env": {"OMH_PROJECT": ".", "OMH_MEMORY_DIR": %[2]q}},
		"codegraph": {"command": %[1]q, "args": ["guest", "graph", "serve"],
			"env": {"OMH_GRAPH_PROJECT": ".", "OMH_GRAPH_OVERLAY": %[2]q, "OMH_AST_GREP": "false"}}}}`
	return []string{"--settings=" + fmt.Sprintf(hooks, empty), "--mcp-config=" + fmt.Sprintf(servers, b.binary, b.Home)}
}

// shellCall times a task with shell calls and one without, one after the other, since the machine's speed drifts.
func (b bench) shellCall(ctx context.Context, argv []string) measure.Trial {
	return func() (time.Duration, error) {
		short, err := b.task(ctx, argv, 0)()
		if err != nil {
			return 0, err
		}
		long, err := b.task(ctx, argv, shellCalls)()
		return (long - short) / shellCalls, err
	}
}

// bareClaude is the command for the very program that omh mounts, in a home of its own that has the catalogue.
// That is not among the temporary files, where Claude Code would leave out a check that it makes for every real user.
func bareClaude(catalogue testrepos.Files) (argv []string, remove func(), err error) {
	cache, err := tryout.CacheHome()
	if err != nil {
		return nil, nil, err
	}
	own, err := os.MkdirTemp(cache, "claude-alone-")
	if err != nil {
		return nil, nil, err
	}
	dir := npm.Installer{Cache: filepath.Join(cache, "omh")}.Dir(adapters.CatalogueAdapter().Package(settings.Harness{}))
	// Without this it would try the network, and be the slower for it.
	const offline = "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"
	argv = []string{"env", "HOME=" + own, offline, "SHELL=/bin/bash", dir + "/claude", "--dangerously-skip-permissions", "-p", "Go."}
	return argv, func() { _ = os.RemoveAll(own) }, catalogue.Write(filepath.Join(own, ".claude"))
}

// task runs a command against a model that makes that many shell calls, and then replies.
func (b bench) task(ctx context.Context, argv []string, calls int) measure.Trial {
	return func() (time.Duration, error) {
		steps := slices.Repeat([]scripted.Step{scripted.Run("ls")}, calls)
		server, err := scripted.Start(scripted.Script(append(steps, scripted.Say("Finished."))).Reply)
		if err != nil {
			return 0, err
		}
		defer server.Close()
		cmd := b.Command(ctx, b.repo, argv...)
		cmd.Env = append(cmd.Env, tryout.ModelEnv(server)...)

		start := time.Now()
		output, err := cmd.CombinedOutput()
		took := time.Since(start)
		if replies := len(server.Conversation()); err == nil && replies != calls+1 {
			err = fmt.Errorf("it got %d replies of %d", replies, calls+1)
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w: %s", argv[0], err, output)
		}
		return took, nil
	}
}
