//go:build remote

package session_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/tryout"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/engines"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// TestRemoteSequencesLoseNoWork is the model test with real pods, on a second user's Podman. The agent
// works behind the host's back, so both sides often change a file before either has heard of the other.
func TestRemoteSequencesLoseNoWork(t *testing.T) {
	for _, pair := range outerEnv {
		name, value, _ := strings.Cut(pair, "=")
		if name != "HOME" {
			t.Setenv(name, value)
		} else {
			t.Setenv("XDG_CACHE_HOME", filepath.Join(value, ".cache"))
		}
	}
	t.Setenv(asOmh, "1") // the link is this binary too
	if os.Getenv(tryout.EngineVariable) == "" {
		t.Fatal("there is no second Podman; make test-remote starts one")
	}

	playSequences(t, func(t *testing.T) *model {
		w := modelWorld(t)
		cache, err := tryout.CacheHome()
		w.must(err)
		h := home.Home{User: os.Getenv("HOME"), Dir: filepath.Join(w.top, "omh"), Cache: filepath.Join(cache, "omh")}
		w.env = []string{"XDG_CACHE_HOME=" + cache, "OMH_HOME=" + h.Dir, "CONTAINER_HOST=" + tryout.NoPodman}
		w.must(os.MkdirAll(h.Dir, 0o700))
		w.must(os.WriteFile(h.Settings(), []byte("omh.codegraph = false\n"), 0o644))
		w.must(tryout.UseEngine(h.Dir))
		t.Cleanup(func() { w.must(tryout.RemoveFarPods(h.Dir)) })

		store := w.store(nil)
		store.Home = h
		store.Engines = &engines.Set{Home: h, Personal: func() (*settings.Settings, error) { return workspace.PersonalSettings(h) }}
		return startModel(w, copiedPods{w, store})
	})
}

type copiedPods struct {
	*world
	store *session.Store
}

func (p copiedPods) launch(name string) error {
	if p.sessions[name] != nil {
		_, err := p.omh(nil, "exec", name, "--", "true")
		return err
	}
	self, err := os.Executable()
	p.must(err)
	cmd := exec.Command(self, "claude", "-s", name, "--", "--version")
	cmd.Dir, cmd.Env = p.repo, slices.Concat(os.Environ(), p.env)
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("the launch failed: %v\n%s", err, out)
	}
	p.sessions[name], err = p.store.Find(context.Background(), name)
	return err
}

// run goes straight to the supervisor, as `s exec` would pull and push.
func (p copiedPods) run(s *session.Session, env []string, script string, out io.Writer) error {
	ctx := context.Background()
	if s.State(ctx) == session.Stopped {
		if err := p.launch(s.Name); err != nil {
			return err
		}
	}
	command := client.Command{Argv: []string{"sh", "-ec", script}, Dir: paths.Work, Env: env}
	exit, err := s.Supervisor().Run(ctx, command, client.Streams{Out: out, Err: io.Discard})
	p.must(err)
	if exit != 0 {
		return os.ErrInvalid
	}
	return nil
}

func (p copiedPods) turn(s *session.Session, env []string, script string) error {
	err := p.run(s, env, script, io.Discard)
	_ = p.run(s, nil, strings.Join([]string{paths.Omh, "guest", "checkpoint", paths.Work, paths.GitDir}, " "), io.Discard)
	return err
}

func (p copiedPods) look(s *session.Session, script string) string {
	var out strings.Builder
	if p.launch(s.Name) == nil { // it may have been removed
		p.must(p.run(s, nil, script, &out))
	}
	return out.String()
}
