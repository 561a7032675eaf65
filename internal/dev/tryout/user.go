package tryout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/podman"
	"github.com/git-omh/git-omh/testrepos"
)

// A User has a home of their own, a git identity, and git-omh on the PATH.
type User struct {
	Home string
	Env  []string

	stopPodman func()
}

// NewHostUser makes a user who can run only the commands that need no pod. The caller closes it.
func NewHostUser(binary string) (*User, error) {
	home, err := os.MkdirTemp("", "omh-")
	if err != nil {
		return nil, err
	}
	env, err := Environ(home)
	u := &User{Home: home, Env: append(env, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))}
	return u, errors.Join(err, testrepos.Files{".gitconfig": testrepos.GitConfig}.Write(home))
}

// NewUser makes a user who also has the real user's Podman. The caller closes it.
func NewUser(ctx context.Context, binary string) (*User, error) {
	client, err := podman.Connect(ctx)
	if err != nil {
		return nil, err
	}
	u, err := NewHostUser(binary)
	if err != nil {
		return nil, err
	}
	// The service is kept up, since one started from the new home would have empty storage.
	u.stopPodman = client.KeepAlive(ctx)
	u.Env = append(u.Env, "CONTAINER_HOST="+client.Address())
	return u, UseEngine(filepath.Join(u.Home, ".omh"))
}

// Close leaves nothing of the user.
func (u *User) Close() error {
	var err error
	if u.stopPodman != nil {
		defer u.stopPodman()
		err = CleanUp(filepath.Join(u.Home, ".omh"))
	}
	return errors.Join(err, agentdir.Dir(u.Home).RemoveAll())
}

// Command prepares a program to run in dir, with an environment that the caller may add to.
func (u *User) Command(ctx context.Context, dir string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = slices.Clone(u.Env)
	return cmd
}

// Run runs a program in dir, and returns its trimmed output.
func (u *User) Run(ctx context.Context, dir string, argv ...string) (string, error) {
	out, err := u.Command(ctx, dir, argv...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", strings.Join(argv, " "), err, exit.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}
