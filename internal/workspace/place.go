// Package workspace resolves a repository once: settings, trust, selection and
// stacks. A launch and every report are views of it, so they can't disagree.
package workspace

import (
	"context"
	"errors"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

// A Place is where a command was run.
type Place struct {
	Home home.Home
	// Repo is the user's checkout, even when the command was run in a session's worktree.
	Repo *gitops.Repo
	// Prefix is the folder below the top, and Inside the session whose worktree it is in, if any.
	Prefix, Inside string
	Sessions       *session.Store
}

// Locate finds the checkout that dir belongs to. notify hears what happens to its sessions.
func Locate(
	ctx context.Context, h home.Home, engines pod.Engines, dir string, notify func(notice.Notice),
) (*Place, error) {
	record, prefix, inSession := session.Enclosing(h, dir)
	if inSession {
		dir = record.Checkout
	}
	repo, err := gitops.Discover(ctx, dir)
	if inSession && err != nil {
		return nil, notice.Errorf("the checkout that %s came from, %s, is gone", record.Name, dir).
			Hinting("run the command from another checkout of the repository, naming %s", record.Name)
	} else if err != nil {
		return nil, err
	}
	if !inSession {
		prefix = repo.Prefix
	}
	sessions := &session.Store{Home: h, Repo: repo, Engines: engines, ID: repo.ID(), Notify: notify}
	return &Place{Home: h, Repo: repo, Prefix: prefix, Inside: record.Name, Sessions: sessions}, nil
}

// Session returns the named session. For "" it is the one that the command was run in, or else the latest.
func (p *Place) Session(ctx context.Context, name string) (*session.Session, error) {
	if name == "" {
		name = p.Inside
	}
	return p.Sessions.Find(ctx, name)
}

// Trust is where the user's record for this repository is kept.
func (p *Place) Trust() trust.Store { return trust.Store{Home: p.Home, Repo: p.Repo} }

// OutsideRepository reports whether err only says that there is no checkout here.
func OutsideRepository(err error) bool { return errors.Is(err, gitops.ErrNoRepository) }
