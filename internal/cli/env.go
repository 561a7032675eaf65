package cli

import (
	"context"
	"os"
	"sync"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/engines"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// Env is what every command is given. Each dependency is built on request, so a command pays only for what it uses.
type Env struct {
	Ctx          context.Context
	In, Out, Err *os.File
	Home         home.Home
	Engines      *engines.Set
	JSON, Yes    bool
	// Rest holds the arguments after --.
	Rest []string

	mutex sync.Mutex
	// notices are those printed so far, which a JSON report repeats.
	notices []notice.Notice
	// hold picks the notices that the command will tell in its own words.
	hold func(notice.Notice) bool
	// detailShown says that the last line on the terminal is a step's output, to be overwritten.
	detailShown bool
}

// Place finds the repository.
func (e *Env) Place() (*workspace.Place, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, notice.Errorf("the current folder is gone: %w", err).Hinting("change to your checkout")
	}
	return workspace.Locate(e.Ctx, e.Home, e.Engines, dir, e.Notify)
}

// Workspace finds and resolves the repository.
func (e *Env) Workspace() (*workspace.Workspace, error) {
	catalogue := compose.OpenCatalogue(e.Home) // it is read while git finds the repository
	place, err := e.Place()
	if err != nil {
		return nil, err
	}
	return place.ResolveWith(e.Ctx, catalogue)
}

// Launcher returns a launcher of the named harness.
func (e *Env) Launcher(w *workspace.Workspace, harness string) (*launch.Launcher, error) {
	adapter, err := adapters.Load(e.Home, harness)
	return &launch.Launcher{Workspace: w, Adapter: adapter, User: e, Getenv: os.Getenv}, err
}

// Session finds a session by name, or the current or latest one.
func (e *Env) Session(name string) (*session.Session, error) {
	place, err := e.Place()
	if err != nil {
		return nil, err
	}
	return place.Session(e.Ctx, name)
}

// WithSession calls do with the session locked, repaired, and up to date with its pod.
func (e *Env) WithSession(name string, do func(*session.Session) error) error {
	s, err := e.Session(name)
	if err != nil {
		return err
	}
	unlock, err := s.Open(e.Ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return do(s)
}

// RunningSession finds a session and starts its pod if that is down. It also returns the folder that the user is in.
func (e *Env) RunningSession(name string) (s *session.Session, prefix string, err error) {
	place, err := e.Place()
	if err != nil {
		return nil, "", err
	}
	if s, err = place.Session(e.Ctx, name); err != nil {
		return nil, "", err
	}
	if err := launch.Collect(e.Ctx, s); err != nil {
		return nil, "", err
	}
	return s, place.Prefix, launch.Up(e.Ctx, s, func() (*launch.Launcher, error) {
		w, err := place.Resolve(e.Ctx)
		if err != nil {
			return nil, err
		}
		return e.Launcher(w, s.Launch.Harness)
	})
}

// Streams are the user's own, for a program in a pod.
func (e *Env) Streams() client.Streams {
	return client.Streams{In: e.In, Out: e.Out, Err: e.Err, Signals: true}
}
