package gitops

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// ErrNoRepository is the cause when a folder is in no git checkout.
var ErrNoRepository = errors.New("not inside a git checkout")

// A Repo is one checkout of a repository.
type Repo struct {
	Git
	// Root is the top of the checkout, and Prefix the folder in it that was asked about.
	Root, Prefix string
	// GitDir belongs to this checkout. CommonDir is shared by all of them.
	GitDir, CommonDir string
	// ObjectFormat is sha1 or sha256.
	ObjectFormat string
}

// Discover finds the checkout that holds dir, as git would with this environment.
func Discover(ctx context.Context, dir string) (*Repo, error) {
	git := At(dir)
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE"} {
		if value := os.Getenv(name); value != "" {
			git = git.Env(name + "=" + value)
		}
	}
	return locate(ctx, git)
}

// Open is Discover for a checkout other than the one that the command is run in, so the environment has no say.
func Open(ctx context.Context, dir string) (*Repo, error) { return locate(ctx, At(dir)) }

func locate(ctx context.Context, git Git) (*Repo, error) {
	lines, err := git.Lines(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir",
		"--git-common-dir", "--show-object-format", "--show-prefix")
	if failed, ok := errors.AsType[*Error](err); ok && strings.Contains(failed.Stderr, "safe.directory") {
		return nil, err
	} else if ok {
		return nil, notice.Errorf("%w: %s", ErrNoRepository, strings.TrimPrefix(failed.Stderr, "fatal: ")).
			Hinting("change to a project's folder, or start one with git init")
	} else if err != nil {
		return nil, err
	}
	if len(lines) != 5 {
		return nil, notice.Errorf("the path of this checkout holds a newline, or git is older than 2.39").
			Hinting("rename the folder, or upgrade git")
	}
	repo := &Repo{
		Root:         lines[0],
		GitDir:       lines[1],
		CommonDir:    lines[2],
		ObjectFormat: lines[3],
		Prefix:       strings.TrimSuffix(lines[4], "/"),
	}
	repo.Git = At(repo.Root).Env("GIT_DIR="+repo.GitDir, "GIT_WORK_TREE="+repo.Root)
	return repo, nil
}

// ID names the repository in paths and pod names. It is the same from every
// worktree, and differs between two clones.
func (r *Repo) ID() string {
	name := filepath.Base(r.CommonDir)
	if strings.HasPrefix(name, ".") {
		name = filepath.Base(filepath.Dir(r.CommonDir))
	}
	name = strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' {
			return c
		}
		return '-'
	}, strings.ToLower(strings.TrimSuffix(name, ".git")))
	sum := sha256.Sum256([]byte(r.CommonDir))
	return strings.TrimLeft(fmt.Sprintf("%.24s-%x", name, sum[:5]), "-")
}

// Tracks reports whether file came with the clone: it is in the index, or a folder
// above it is a tracked link or submodule. Letter case is ignored, as some file systems do.
func (r *Repo) Tracks(ctx context.Context, file string) (bool, error) {
	top, _, _ := strings.Cut(file, "/")
	tracked, err := r.Fields(ctx, "ls-files", "-z", "--", ":(literal,icase)"+top)
	return slices.ContainsFunc(tracked, func(path string) bool {
		return strings.HasPrefix(strings.ToLower(file)+"/", strings.ToLower(path)+"/")
	}), err
}
