package session_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/cli"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/guest"
	"github.com/git-omh/git-omh/internal/pod/guest/checkpoint"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
	"github.com/git-omh/git-omh/podman"
	"github.com/git-omh/git-omh/testrepos"
)

// The variables that make the test binary act as git omh.
const (
	asOmh = "OMH_TEST_AS_OMH"
	// faultAt is the number of the git call, or file move, after which something happens.
	// If it is negative, only the steps that change something count.
	faultAt = "OMH_TEST_FAULT_AT"
	// faultEdit is FILE=LINE, for a line that someone appends then. Without it, omh is killed.
	faultEdit = "OMH_TEST_FAULT_EDIT"
	// faultLock is a lock file that the kill leaves behind.
	faultLock = "OMH_TEST_FAULT_LOCK"
)

// outerEnv is what the test binary was started with.
var outerEnv []string

func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "guest" {
		os.Exit(guest.Main(os.Args[2], os.Args[3:]))
	}
	if os.Getenv(asOmh) != "" {
		if at, err := strconv.ParseInt(os.Getenv(faultAt), 10, 64); err == nil {
			slog.SetDefault(slog.New(&faulter{at: at}))
		}
		os.Exit(cli.Main(os.Args[1:]))
	}
	home, err := os.MkdirTemp("", "omh-home-")
	if err == nil {
		err = testrepos.Files{".gitconfig": testrepos.GitConfig}.Write(home)
	}
	path := os.Getenv("PATH")
	outerEnv = os.Environ()
	os.Clearenv()
	err = errors.Join(err, os.Setenv("HOME", home), os.Setenv("PATH", path), os.Setenv("GIT_CONFIG_NOSYSTEM", "1"))
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	_ = os.RemoveAll(home)
	os.Exit(status)
}

// A faulter counts the entries of omh's debug log, which has one for each git call and each file that is moved.
type faulter struct {
	slog.Handler
	at    int64
	count atomic.Int64
}

func (f *faulter) Enabled(context.Context, slog.Level) bool { return true }

func (f *faulter) Handle(_ context.Context, record slog.Record) error {
	writes := record.Message == "file"
	record.Attrs(func(attr slog.Attr) bool {
		verb, _, _ := strings.Cut(attr.Value.String(), " ")
		writes = writes || slices.Contains([]string{"update-ref", "reset", "read-tree", "index-pack", "worktree"}, verb)
		return false
	})
	if f.at < 0 && !writes || f.count.Add(1) != max(f.at, -f.at) {
		return nil
	}
	if file, line, ok := strings.Cut(os.Getenv(faultEdit), "="); ok {
		if appendLine(file, line) == nil {
			fmt.Println("appended", line)
		}
		return nil
	}
	if lock := os.Getenv(faultLock); lock != "" {
		_ = os.WriteFile(lock, nil, 0o644)
	}
	return syscall.Kill(0, syscall.SIGKILL) // the whole process group, git included
}

func appendLine(file, line string) error {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = out.WriteString(line + "\n")
	return errors.Join(err, out.Close())
}

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Cleanup(func())
}

// A world is a repository with sessions and no pods. The agent's git runs on the host, in the pod's git directory.
type world struct {
	t         tester
	top, repo string
	sessions  map[string]*session.Session
	// env is added to omh's.
	env []string
}

func newWorld(t tester, files testrepos.Files) *world {
	top, err := os.MkdirTemp("", "omh-world-")
	w := &world{t: t, top: top, repo: filepath.Join(top, "repo"), sessions: map[string]*session.Session{}}
	w.must(err)
	t.Cleanup(func() { _ = agentdir.Dir(top).RemoveAll() })
	w.must(testrepos.Init(w.repo, files))
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

func (w *world) store(engine pod.Engine) *session.Store {
	repo, err := gitops.Open(context.Background(), w.repo)
	w.must(err)
	h := home.Home{User: os.Getenv("HOME"), Dir: filepath.Join(w.top, "omh"), Cache: filepath.Join(w.top, "cache")}
	return &session.Store{Home: h, Repo: repo, Engines: only{engine}, ID: repo.ID(), Notify: func(notice.Notice) {}}
}

// start does to a session what a launch does, short of starting its pod.
func (w *world) start(name string) *session.Session {
	ctx := context.Background()
	store := w.store(new(podman.Client))
	head, err := store.Repo.Head(ctx)
	w.must(err)
	s, unlock, err := store.Create(ctx, session.Origin{Name: name, Head: head})
	w.must(err)
	defer unlock()
	s.Launch = session.LaunchFacts{Harness: "claude", Git: settings.GitPrivate}
	w.must(errors.Join(os.MkdirAll(s.RunPath(), 0o700), s.Publish(ctx), s.UpdateSubmodules(ctx), s.Begin()))
	w.sessions[name] = s
	return s
}

// resume does what a launch does to a session that exists.
func (w *world) resume(name string) error {
	ctx := context.Background()
	s, err := w.store(new(podman.Client)).Find(ctx, name)
	if err != nil {
		return err
	}
	unlock, err := s.Open(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	w.sessions[name] = s
	return s.Publish(ctx)
}

// omh runs `git omh s` with more variables, and returns all that it printed.
func (w *world) omh(env []string, args ...string) (string, error) {
	self, err := os.Executable()
	w.must(err)
	cmd := exec.Command(self, append([]string{"s"}, args...)...)
	cmd.Dir = w.repo
	cmd.Env = slices.Concat(os.Environ(), env, []string{
		asOmh + "=1",
		"OMH_HOME=" + filepath.Join(w.top, "omh"),
		"XDG_CACHE_HOME=" + filepath.Join(w.top, "cache"),
		"CONTAINER_HOST=unix://" + filepath.Join(w.top, "no-podman.sock"),
	}, w.env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := cmd.CombinedOutput()
	w.t.Logf("git omh s %s %s: %v\n%s", strings.Join(args, " "), env, err, out)
	return string(out), err
}

// succeeds runs a verb that must succeed, and print each of the texts.
func (w *world) succeeds(verb string, texts ...string) string {
	w.t.Helper()
	out, err := w.omh(nil, strings.Fields(verb)...)
	w.must(err)
	w.wantIn(out, texts...)
	return out
}

// refuses runs a verb that must fail, and print each of the texts.
func (w *world) refuses(verb string, texts ...string) {
	w.t.Helper()
	out, err := w.omh(nil, strings.Fields(verb)...)
	if err == nil {
		w.t.Fatalf("s %s succeeded", verb)
	}
	w.wantIn(out, texts...)
}

func (w *world) wantIn(out string, texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		if !strings.Contains(out, text) {
			w.t.Fatalf("%q is not in:\n%s", text, out)
		}
	}
}

// try runs a shell script in dir.
func (w *world) try(dir string, env []string, script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", script, err, failed.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}

// sh runs a script of the user's that must succeed.
func (w *world) sh(dir, script string) string {
	w.t.Helper()
	out, err := w.try(dir, nil, script)
	w.must(err)
	return out
}

// want runs a script of the user's, which must print exactly that.
func (w *world) want(dir, script, output string) {
	w.t.Helper()
	if got := w.sh(dir, script); got != output {
		w.t.Fatalf("%s gives %q, want %q", script, got, output)
	}
}

func (w *world) podEnv(s *session.Session) []string {
	return []string{
		"GIT_DIR=" + string(s.PodGit()),
		"GIT_WORK_TREE=" + s.Dir(),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + filepath.Join(w.repo, ".git", "objects"),
	}
}

// agent runs a script of the agent's that must succeed.
func (w *world) agent(s *session.Session, script string) string {
	w.t.Helper()
	out, err := w.try(s.Dir(), w.podEnv(s), script)
	w.must(err)
	return out
}

// endTurn takes the checkpoint that ends a turn.
func (w *world) endTurn(s *session.Session) error {
	worktree := gitops.OpenWorktree(s.Dir(), string(s.PodGit()))
	worktree.Git = worktree.Env(w.podEnv(s)...)
	return checkpoint.Take(context.Background(), worktree)
}

// turn is a script of the agent's, and the end of its turn.
func (w *world) turn(s *session.Session, script string) {
	w.t.Helper()
	w.agent(s, script)
	w.must(w.endTurn(s))
}

// only has one engine, by whatever name.
type only struct{ pod.Engine }

func (o only) Named(string) pod.Engine { return o.Engine }
func (only) Validate(string) error     { return nil }
