// Package precommit adds omh's check to a repository's pre-commit hook, keeping whatever is there.
package precommit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

const (
	command = "git omh check --staged"
	// A hooks folder may be shared with people who don't have omh.
	line = "if command -v git-omh >/dev/null; then " + command + " || exit; else echo 'git omh is not " +
		"installed, so .omh is not checked' >&2; fi\n"
	movedSuffix = ".before-omh"
)

// Installed says what Install did.
type Installed struct {
	File    string `json:"file"`
	Changed bool   `json:"changed"`
	// Moved is where a hook that isn't a shell script went.
	Moved string `json:"moved,omitempty"`
}

// Install puts the check first in the hook, where no exit or exec of the hook's own can skip it.
func Install(ctx context.Context, repo *gitops.Repo) (Installed, error) {
	config, err := repo.ReadConfig(ctx)
	if err != nil {
		return Installed{}, err
	}
	hook, sourced := locate(repo, config["core.hookspath"])
	installed := Installed{File: strings.TrimPrefix(hook, repo.Root+"/"), Changed: true}
	content, _ := os.ReadFile(hook)
	text := string(content)
	info, err := os.Lstat(hook)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return installed, atomicfile.Write(hook, []byte("#!/bin/sh\n"+line), 0o755)
	case err != nil:
		return installed, err
	case strings.Contains(text, command):
		installed.Changed = false
		return installed, nil
	case info.Mode().IsRegular() && (sourced || info.Mode()&0o100 != 0) && isShell(text):
		return installed, atomicfile.Write(hook, []byte(afterShebang(text)), info.Mode().Perm())
	}
	installed.Moved = installed.File + movedSuffix
	return installed, chain(hook)
}

// locate returns the hook that the user edits, and whether a launcher runs it, as husky's does.
func locate(repo *gitops.Repo, hooksPath string) (hook string, sourced bool) {
	dir, sourced := strings.CutSuffix(hooksPath, "/_")
	if rest, inHome := strings.CutPrefix(dir, "~/"); inHome {
		dir = filepath.Join(os.Getenv("HOME"), rest)
	}
	switch {
	case dir == "":
		dir = filepath.Join(repo.CommonDir, "hooks")
	case !filepath.IsAbs(dir):
		dir = filepath.Join(repo.Root, dir)
	}
	return filepath.Join(dir, "pre-commit"), sourced
}

func isShell(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	if !strings.HasPrefix(first, "#!") {
		return !strings.ContainsRune(text, 0)
	}
	return slices.ContainsFunc(strings.Fields(first), func(word string) bool {
		return slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, path.Base(word))
	})
}

func afterShebang(text string) string {
	if first, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") {
		return first + "\n" + line + rest
	}
	return line + text
}

// chain moves the hook aside and calls it. A link comes first, so that there is a hook at every moment.
func chain(hook string) error {
	if err := os.Link(hook, hook+movedSuffix); err != nil {
		return notice.Errorf("can't keep the hook that is there: %w", err).
			Hinting("add %s to %s yourself", command, hook)
	}
	script := "#!/bin/sh\n" + line + `[ ! -x "$0` + movedSuffix + `" ] || exec "$0` + movedSuffix + `" "$@"` + "\n"
	if err := atomicfile.Write(hook, []byte(script), 0o755); err != nil {
		return err
	}
	return os.Chmod(hook, 0o755)
}
