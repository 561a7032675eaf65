package mirror

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"

	"github.com/git-omh/git-omh/internal/file/agentdir"
)

// ignoredIn lists what git ignores in a checkout. If git fails, nothing is: too much is then copied, and nothing lost.
func ignoredIn(ctx context.Context, checkout string, env ...string) []string {
	cmd := exec.CommandContext(ctx, "git", "-c", "core.fsmonitor=false",
		"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	cmd.Dir, cmd.Env = checkout, append(os.Environ(), env...)
	output, err := cmd.Output()
	if err != nil {
		return nil
	}
	var names []string
	for name := range strings.SplitSeq(string(output), "\x00") {
		names = append(names, strings.TrimSuffix(name, "/"))
	}
	return names
}

// ignoredByAgent is ignoredIn for an agent's git directory, whose configuration git must not obey.
// It gets a directory of its own, with copies of the index and the excludes.
func ignoredByAgent(ctx context.Context, worktree string, gitDir agentdir.Dir) []string {
	dir, err := os.MkdirTemp("", "omh-git")
	if err != nil {
		return nil
	}
	scratch := agentdir.Dir(dir)
	defer scratch.RemoveAll() //nolint:errcheck // it goes with the container

	const largest = 256 << 20
	index, err := gitDir.Read("index", largest)
	excludes, _ := gitDir.Read("info/exclude", largest)
	theirs, _ := gitDir.Read("config", largest)
	config := "[core]\nrepositoryformatversion = 1\n"
	if bytes.Contains(theirs, []byte("sha256")) {
		config += "[extensions]\nobjectformat = sha256\n"
	}
	err = errors.Join(err,
		scratch.Write("index", index, 0o600),
		scratch.Write("info/exclude", excludes, 0o600),
		scratch.Write("config", []byte(config), 0o600),
		scratch.Write("HEAD", []byte("ref: refs/heads/main\n"), 0o600),
		scratch.MountPoint("objects", true),
		scratch.MountPoint("refs", true))
	if err != nil {
		return nil
	}
	return ignoredIn(ctx, worktree, "GIT_DIR="+dir, "GIT_WORK_TREE="+worktree, "GIT_CONFIG_GLOBAL="+os.DevNull)
}
