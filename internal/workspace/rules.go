package workspace

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/markdown"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/stack"
)

// Files returns the session's worktree, or the checkout if s is nil.
func (w *Workspace) Files(s *session.Session) compose.OnDisk {
	if s == nil {
		return compose.OnDisk(w.Repo.Root)
	}
	return compose.OnDisk(s.Dir())
}

// ProfileFor returns the profile with the project's rules as session s has them, or the checkout if s is nil.
func (w *Workspace) ProfileFor(ctx context.Context, s *session.Session) (*compose.Profile, error) {
	profile := *w.Profile
	profile.Rules, profile.Notices = slices.Clone(profile.Rules), slices.Clone(profile.Notices)
	err := profile.AddProjectRules(compose.ProjectSource{
		Worktree: w.Files(s),
		Checkout: w.Files(nil),
		Tracked:  w.tracked,
		Carried:  w.Settings.CarryIn,
		Edited: func(file string) bool {
			// The two may differ only because the agent has edited its own.
			ours, _ := w.Repo.Object(ctx, "hash-object", "--", file)
			started, _ := w.Repo.Resolve(ctx, s.Turns[0].Commit.String()+":"+file)
			based, _ := w.Repo.Resolve(ctx, s.BaseCommit.String()+":"+file)
			return ours != started && ours != based
		},
		DefaultBranch: func() (string, func(string) (gitops.Blob, error), error) {
			branch, err := w.defaultBranch()
			return branch.name, func(file string) (gitops.Blob, error) { return branch.files.Read(ctx, file) }, err
		},
	})
	w.addMounts(&profile)
	w.addForge(&profile)
	profile.Notices = slices.Concat(profile.Notices,
		profile.CheckBudget(profile.Rules, compose.OwnBudget(w.Settings)),
		profile.Duplicates(markdown.Document{File: profile.Project.File, Text: profile.Project.Text}))
	return &profile, err
}

// A defaultBranch supplies the project's rules to a worktree that has none. Its name is empty if there is no commit.
type defaultBranch struct {
	name  string
	files gitops.BlobReader
}

func (w *Workspace) findDefaultBranch(ctx context.Context) (defaultBranch, error) {
	branch, err := w.Repo.DefaultBranch(ctx, w.Config, w.Head)
	if err != nil || branch.Commit == "" {
		return defaultBranch{}, err
	}
	files, err := w.Repo.Blobs(ctx, branch.Commit)
	return defaultBranch{branch.Name, files}, err
}

// LookAhead starts on the git calls that ProfileFor is likely to need, and doesn't wait for them.
func (w *Workspace) LookAhead() {
	for _, file := range []string{compose.AgentsFile, compose.ClaudeFile} {
		if _, err := os.Lstat(filepath.Join(w.Repo.Root, file)); err == nil {
			return
		}
	}
	go func() { _, _ = w.defaultBranch() }() // ProfileFor is given the same fault
}

func (p *Place) trackedContext(ctx context.Context) ([]string, error) {
	return p.Repo.Fields(ctx, slices.Concat([]string{"ls-files", "-z", "--"}, compose.Pathspecs(), stack.Pathspecs())...)
}

// Continued returns the session that a bare launch would continue, or nil if it would make one:
// the one that the command was run in, or else the latest from this branch, unless its work has been merged.
func (p *Place) Continued(ctx context.Context, head gitops.Head) (*session.Session, error) {
	sessions, err := p.Sessions.All()
	if err != nil {
		return nil, err
	}
	for _, s := range slices.Backward(sessions) {
		switch {
		case s.Phase != session.Ready:
		case p.Inside == s.Name:
			return s, nil
		case p.Inside == "" && s.BaseBranch == head.Branch:
			if s.Finished(ctx) {
				return nil, nil
			}
			return s, nil
		}
	}
	return nil, nil
}

// Viewed is Continued for a report, which repairs nothing: a session that has lost its worktree is nil.
func (w *Workspace) Viewed(ctx context.Context) (*session.Session, error) {
	s, err := w.Continued(ctx, w.Head)
	if s == nil || !s.HasFiles() {
		return nil, err
	}
	return s, err
}
