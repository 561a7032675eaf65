// Package profilebench times eject and a dry run beside ruler, which also turns
// one set of rules and skills into a harness's files.
package profilebench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/pod/image"
	"github.com/git-omh/git-omh/testrepos"
)

const (
	rulerPackage = "@intellectronica/ruler@0.3.44"
	// entries is the number of rules, and of skills.
	entries = 200
	rounds  = 11
)

type bench struct {
	*tryout.User
	binary, repo string
	ejections    int
}

// Run measures the two commands against ruler, and eject against itself on ten times the catalogue.
func Run(ctx context.Context, binary string) (rows []measure.Row, err error) {
	user, err := tryout.NewUser(ctx, binary)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, user.Close()) }()
	b := &bench{User: user, binary: binary, repo: filepath.Join(user.Home, "repo")}
	small, large := filepath.Join(user.Home, "small"), filepath.Join(user.Home, "large")
	ruler, err := b.prepareRuler(ctx)
	err = errors.Join(err, testrepos.Init(b.repo, project("AGENTS.md")),
		testrepos.Catalogue(entries, entries).Write(small), testrepos.Catalogue(10*entries, 10*entries).Write(large))
	if err != nil {
		return nil, err
	}

	for _, c := range []struct {
		work, baseline string
		do, base       func() error
		limit          float64
	}{
		{"eject claude, 200 rules and 200 skills", "ruler apply", b.eject(ctx, small, entries), ruler, 1.0 / 10},
		{"claude --dry-run, the same", "ruler apply", b.omh(ctx, small, "claude", "--dry-run"), ruler, 1.0 / 25},
		{"eject claude, ten times as many", "the 200 of each", b.eject(ctx, large, 10*entries), b.eject(ctx, small, entries), 10},
	} {
		var got, base time.Duration
		if got, base, err = measure.SideBySide(rounds, c.do, c.base); err != nil {
			return rows, err
		}
		rows = append(rows, measure.Ratio(c.work, c.baseline, got, base, c.limit))
	}
	smallPeak, smallErr := b.peak(ctx, small)
	largePeak, largeErr := b.peak(ctx, large)
	return append(
		rows,
		measure.Row{
			Work:     "its peak memory",
			Baseline: "the 200 of each",
			Got:      largePeak,
			Base:     smallPeak,
			Unit:     "MB",
			Target:   "at most 10 times",
			Met:      largePeak <= 10*smallPeak,
		},
	), errors.Join(smallErr, largeErr)
}

// omh runs a command on a catalogue.
func (b *bench) omh(ctx context.Context, catalogue string, args ...string) func() error {
	return func() error {
		cmd := b.Command(ctx, b.repo, append([]string{b.binary}, args...)...)
		cmd.Env = append(cmd.Env, "OMH_HOME="+catalogue)
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%v: %w: %s", args, err, output)
		}
		return nil
	}
}

// eject writes a new folder each time, which is its slowest case.
func (b *bench) eject(ctx context.Context, catalogue string, skills int) func() error {
	return func() error {
		b.ejections++
		dir := filepath.Join(b.Home, "ejected", strconv.Itoa(b.ejections))
		return errors.Join(b.omh(ctx, catalogue, "eject", "claude", dir)(), hasSkill(dir, skills-1))
	}
}

// prepareRuler installs ruler into the shared cache, and gives it the same content in a repository of its own.
func (b *bench) prepareRuler(ctx context.Context) (apply func() error, err error) {
	cache, err := tryout.CacheHome()
	if err != nil {
		return nil, err
	}
	prefix := filepath.Join(cache, "bench", filepath.Base(rulerPackage))
	program := filepath.Join(prefix, "node_modules", ".bin", "ruler")
	if _, absent := os.Stat(program); absent != nil {
		// Node ignores the system's certificates.
		_, err := b.Run(ctx, b.Home, "env", "NODE_EXTRA_CA_CERTS="+image.CABundle(), "npm", "install", "--prefix",
			prefix, "--ignore-scripts", "--no-audit", "--no-fund", rulerPackage)
		if err != nil {
			return nil, err
		}
	}
	repo := filepath.Join(b.Home, "ruled")
	err = errors.Join(
		testrepos.Init(repo, project(".ruler/AGENTS.md")),
		testrepos.Catalogue(entries, entries).Write(filepath.Join(repo, ".ruler")),
	)
	return func() error {
		_, err := b.Run(ctx, repo, program, "apply", "--agents", "claude")
		return errors.Join(err, hasSkill(repo, entries-1))
	}, err
}

// project is a small repository with its own rules in the named file.
func project(rules string) testrepos.Files {
	files := testrepos.Tree(50)
	files[rules] = "# Project\n\nRun the whole suite before every commit, and keep each commit to one change.\n"
	return files
}

// hasSkill makes sure that what was timed did the work.
func hasSkill(dir string, number int) error {
	_, err := os.Stat(filepath.Join(dir, ".claude", "skills", fmt.Sprintf("skill-%04d", number), "SKILL.md"))
	return err
}

// peak is the most megabytes that an eject holds. GNU time starts it, since a child of this process would inherit this one's peak.
func (b *bench) peak(ctx context.Context, catalogue string) (float64, error) {
	report := catalogue + ".peak"
	_, err := b.Run(ctx, b.repo, "env", "OMH_HOME="+catalogue, "time", "--format=%M",
		"--output="+report, b.binary, "eject", "claude", catalogue+".ejected")
	if err != nil {
		return 0, err
	}
	text, _ := os.ReadFile(report)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	return kibibytes * 1024 / 1e6, err
}
