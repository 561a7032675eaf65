// Package scratch launches in a repository and a catalogue that are made for the
// purpose and thrown away. The launch is the real one, and touches nothing of the user's.
package scratch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/feature/graph/indexer"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/launch/stage"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// Session is the name of a place's one session.
const Session = "scratch"

// Progress hears of slow steps, such as building an image.
type Progress interface {
	Progress(line string)
	Detail(line string)
}

// A Place is a launcher whose settings and profile may be changed until its first Start.
type Place struct {
	*launch.Launcher
	dir     string
	session *session.Session
}

// New makes a place under the user's cache, whose images and harnesses it shares.
// Files below repo/ are committed, and those below catalogue/ are the catalogue.
func New(
	ctx context.Context,
	user home.Home,
	engines pod.Engines,
	engine string,
	adapter *adapters.Adapter,
	files map[string]string,
	progress Progress,
) (*Place, error) {
	parent := filepath.Join(user.Cache, "scratch")
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	sweep(parent)
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	w, err := furnish(ctx, home.Home{User: dir, Dir: filepath.Join(dir, "catalogue"), Cache: user.Cache}, engines, files)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	// The indexer would outlive the place, and has nothing to do in it.
	indexer.Record(ctx, w.Sessions, w.Head.Commit, nil)
	return &Place{
		dir: dir,
		Launcher: &launch.Launcher{
			Workspace: w,
			Adapter:   adapter,
			Engine:    engine,
			User:      quiet{progress},
			Getenv:    func(string) string { return "" },
		},
	}, nil
}

func furnish(
	ctx context.Context, h home.Home, engines pod.Engines, files map[string]string,
) (*workspace.Workspace, error) {
	repo := filepath.Join(h.User, "repo")
	if err := os.Mkdir(repo, 0o755); err != nil {
		return nil, err
	}
	for name, content := range files {
		if err := stage.Create(filepath.Join(h.User, name), strings.NewReader(content), 0o644); err != nil {
			return nil, err
		}
	}
	git := gitops.At(repo).AsOmh().Config("commit.gpgsign=false")
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", "--initial-branch=main"},
		{"config", "core.autocrlf", "false"},
		{"add", "--force", "--all"},
		{"commit", "--quiet", "--allow-empty", "--message=Start"},
	} {
		if err := git.Run(ctx, args...); err != nil {
			return nil, err
		}
	}
	place, err := workspace.Locate(ctx, h, engines, repo, func(notice.Notice) {})
	if err != nil {
		return nil, err
	}
	return place.Resolve(ctx)
}

// sweep removes what a killed omh left behind.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = agentdir.Dir(filepath.Join(parent, entry.Name())).RemoveAll() // the next sweep tries again
		}
	}
}

// Start gets the place's one session ready to run the harness with args. The caller closes the launch.
func (p *Place) Start(ctx context.Context, interactive bool, args ...string) (*launch.Started, error) {
	started, err := p.Launcher.Start(ctx, launch.Request{Session: Session, Args: args, Interactive: interactive})
	if err == nil {
		p.session = started.Session
	}
	return started, err
}

// Close removes the pod and every file, even if ctx has ended.
func (p *Place) Close(ctx context.Context) (err error) {
	if p.session != nil {
		ctx = context.WithoutCancel(ctx)
		err = errors.Join(launch.Down(ctx, p.session), p.dropCopies(ctx))
	}
	return errors.Join(err, agentdir.Dir(p.Sessions.CachePath()).RemoveAll(), agentdir.Dir(p.dir).RemoveAll())
}

func (p *Place) dropCopies(ctx context.Context) error {
	copies := p.session.Engine().Copies()
	if copies == nil {
		return nil
	}
	site, err := copies.Site(ctx)
	if err != nil {
		return err
	}
	cache := p.Sessions.CacheAt(site)
	return errors.Join(copies.Delete(ctx, p.dir, cache, p.Sessions.CachePath()), agentdir.Dir(cache).RemoveAll())
}

// quiet is the user of a launch whose notices are about nothing of theirs.
type quiet struct{ to Progress }

func (quiet) Notify(notice.Notice)   {}
func (quiet) Confirm(string) error   { return nil }
func (quiet) Pause() error           { return nil }
func (q quiet) Progress(line string) { q.to.Progress(line) }
func (q quiet) Detail(line string)   { q.to.Detail(line) }
