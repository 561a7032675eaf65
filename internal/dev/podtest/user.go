package podtest

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

// A User is a throwaway user whose failures fail a test.
type User struct {
	*tryout.User
	// Dir is where commands run. It starts as an empty folder.
	Dir string

	t testing.TB
}

// NewUser makes a user who can run pods, and removes them when the test ends.
func NewUser(t testing.TB) *User {
	t.Helper()
	Slow(t, "needs a pod")
	user, err := tryout.NewUser(context.Background(), Binary(t))
	return adopt(t, user, err)
}

// NewHostUser makes a user for the commands that need no pod.
func NewHostUser(t testing.TB) *User {
	t.Helper()
	user, err := tryout.NewHostUser(Binary(t))
	return adopt(t, user, err)
}

func adopt(t testing.TB, user *tryout.User, err error) *User {
	t.Helper()
	must(t, err)
	u := &User{User: user, Dir: t.TempDir(), t: t}
	t.Cleanup(func() { must(t, user.Close()) })
	return u
}

// CleanUp removes the pods and the caches of the repositories that were used with an OMH_HOME.
func CleanUp(t testing.TB, omhHome string) {
	t.Helper()
	must(t, tryout.CleanUp(omhHome))
}

// Model starts a scripted model that the user's later commands reach.
func (u *User) Model(steps ...scripted.Step) *scripted.Server {
	u.t.Helper()
	server, err := scripted.Start(scripted.Script(steps).Reply)
	must(u.t, err)
	u.t.Cleanup(server.Close)
	u.Env = append(u.Env, tryout.ModelEnv(server)...)
	return server
}

// Omh prepares a git omh command.
func (u *User) Omh(args ...string) *exec.Cmd { return u.Command(Binary(u.t), args...) }

// Command prepares any program, with an environment that the caller may add to.
func (u *User) Command(program string, args ...string) *exec.Cmd {
	return u.User.Command(context.Background(), u.Dir, append([]string{program}, args...)...)
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Try runs git omh.
func (u *User) Try(args ...string) Result {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := u.Omh(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		must(u.t, err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs git omh, which must succeed, and returns its output without the final newline.
func (u *User) Run(args ...string) string {
	u.t.Helper()
	result := u.Try(args...)
	if result.Exit != 0 {
		u.t.Fatalf("git omh %s: status %d\n%s%s", strings.Join(args, " "), result.Exit, result.Stdout, result.Stderr)
	}
	return strings.TrimSuffix(result.Stdout, "\n")
}

// Git runs git, which must succeed.
func (u *User) Git(args ...string) string {
	u.t.Helper()
	out, err := testrepos.Git(u.Dir, args...)
	if err != nil {
		u.t.Fatal(err)
	}
	return out
}
