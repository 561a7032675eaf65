// Package repobench times the commands whose cost could grow with the repository.
package repobench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/testrepos"
)

const rounds = 31

type bench struct {
	*tryout.User
	binary string
}

// Run measures check --staged, status, a checkpoint, and a dry run beside many objects.
func Run(ctx context.Context, binary string) (rows []measure.Row, err error) {
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, user.Close()) }()
	b := bench{user, binary}
	for _, suite := range []func(context.Context) ([]measure.Row, error){b.checkStaged, b.manyFiles, b.manyObjects} {
		measured, suiteErr := suite(ctx)
		rows, err = append(rows, measured...), errors.Join(err, suiteErr)
	}
	return rows, err
}

func (b bench) step(ctx context.Context, dir string, argv ...string) func() error {
	return func() error {
		_, err := b.Run(ctx, dir, argv...)
		return err
	}
}

func (b bench) checkStaged(ctx context.Context) ([]measure.Row, error) {
	repo, files := filepath.Join(b.Home, "checked"), testrepos.Tree(200)
	files[".omh/settings.toml"] = "[use]\nrules = [\"testing\"]\n"
	files[".omh/hooks/test.json"] = `{"on": "turn-end", "check": "go test ./..."}`
	files[".omh/hooks/format.json"] = `{"on": "after-tool", "tools": ["edit"], "run": "gofmt -w \"$OMH_TOOL_FILE\""}`
	if err := testrepos.Init(repo, files); err != nil {
		return nil, err
	}
	got, base, err := measure.SideBySide(101, b.step(ctx, repo, b.binary, "check", "--staged"),
		b.step(ctx, repo, "git", "diff", "--cached", "--quiet"))
	return []measure.Row{measure.Ratio("check --staged", "git diff --cached --quiet", got, base, 8)}, err
}

// manyFiles has a session with one edited and one new file, and an ignored folder of 100,000 more.
func (b bench) manyFiles(ctx context.Context) ([]measure.Row, error) {
	repo, files := filepath.Join(b.Home, "wide"), testrepos.Tree(20_000)
	files[".gitignore"] = "node_modules\n"
	err := errors.Join(testrepos.Init(repo, files), b.step(ctx, repo, b.binary, "claude", "--", "--version")())
	if err != nil {
		return nil, err
	}
	worktree, err := b.Run(ctx, repo, b.binary, "s", "path")
	if err != nil {
		return nil, err
	}
	edits := testrepos.Files{"src/part000/file00000.txt": "edited\n", "new.txt": "new\n"}
	err = errors.Join(edits.Write(worktree), testrepos.Tree(100_000).Write(filepath.Join(worktree, "node_modules")))
	if err != nil {
		return nil, err
	}
	gitDir, err := b.Run(ctx, worktree, "git", "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, err
	}
	gitStatus := b.step(ctx, worktree, "git", "status")
	got, base, err := measure.SideBySide(rounds, b.step(ctx, worktree, b.binary, "status"), gitStatus)
	if err != nil {
		return nil, err
	}
	status := measure.Ratio("status, 20,000 files", "git status", got, base, 1.5)
	status.Target, status.Met = status.Target+", plus 20 ms", got <= base*3/2+20*time.Millisecond
	got, base, err = measure.SideBySide(rounds,
		b.step(ctx, worktree, b.binary, "guest", "checkpoint", worktree, gitDir), gitStatus)
	if err != nil {
		return nil, err
	}
	checkpoint := measure.Ratio("a checkpoint, 20,000 files", "git status", got, base, 3)

	if err := os.Remove(filepath.Join(worktree, ".gitignore")); err != nil {
		return nil, err
	}
	got, base, err = measure.SideBySide(11,
		b.step(ctx, repo, b.binary, "s", "ls"), b.step(ctx, worktree, "git", "status", "-uall"))
	list := measure.Ratio("s ls, 100,000 untracked files", "git status -uall", got, base, 3)
	return []measure.Row{status, checkpoint, list}, err
}

// manyObjects takes the worst case, in which the project's rules must be read from the default branch.
func (b bench) manyObjects(ctx context.Context) ([]measure.Row, error) {
	var dryRuns []func() error
	for _, objects := range []int{500_000, 1} {
		repo := filepath.Join(b.Home, fmt.Sprint("objects", objects))
		var blobs strings.Builder
		for i := range objects {
			fmt.Fprintf(&blobs, "blob\ndata 8\n%07d\n", i)
		}
		fill := b.Command(ctx, repo, "git", "fast-import", "--quiet")
		fill.Stdin = strings.NewReader(blobs.String())
		if err := errors.Join(testrepos.Init(repo, testrepos.Files{"AGENTS.md": "Be brief.\n"}), fill.Run(),
			b.step(ctx, repo, "git", "switch", "--create", "other")(), os.Remove(filepath.Join(repo, "AGENTS.md")), testrepos.Commit(repo, "No rules", nil)); err != nil {
			return nil, err
		}
		dryRuns = append(dryRuns, b.step(ctx, repo, b.binary, "claude", "--dry-run"))
	}
	got, base, err := measure.SideBySide(rounds, dryRuns[0], dryRuns[1])
	return []measure.Row{
		measure.Ratio("--dry-run, 500,000 objects", "the same in a tiny repository", got, base, 1.5),
	}, err
}
