package podtest

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

// A User is someone with a home of their own, a git identity, and git-omh on the PATH.
type User struct {
	t testing.TB
	// Dir is where commands run. It starts as an empty folder.
	Dir, Home string
	Env       []string
}

// NewUser makes one, and removes their pods and caches when the test ends.
func NewUser(t testing.TB) *User {
	t.Helper()
	u := &User{t: t, Dir: t.TempDir(), Env: Env(t)}
	u.Home = strings.TrimPrefix(u.Env[0], "HOME=")
	u.Env = append(u.Env, "PATH="+filepath.Dir(Binary(t))+":"+os.Getenv("PATH"))
	must(t, testrepos.Files{".gitconfig": testrepos.GitConfig}.Write(u.Home))
	t.Cleanup(func() { CleanUp(t, filepath.Join(u.Home, ".omh")) })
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
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = u.Dir, slices.Clone(u.Env)
	return cmd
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
