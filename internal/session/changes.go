package session

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// Standing is how a session stands to its base.
type Standing struct {
	Tip  gitops.ObjectID `json:"tip"`
	Fork gitops.ObjectID `json:"fork"`
	// Uncommitted counts files, and Ahead and Behind commits.
	Uncommitted int `json:"uncommitted"`
	Ahead       int `json:"ahead"`
	Behind      int `json:"behind"`
	// Hazards are what could run on the host if the user works in these files.
	Hazards []notice.Notice `json:"hazards"`
}

// Changes is what a session has done, against its base.
type Changes struct {
	Standing
	// Tree holds the files as they stand, and Files is how that differs from Fork.
	Tree  gitops.ObjectID     `json:"tree"`
	Files []gitops.FileChange `json:"files"`
	// Unread counts the new files whose lines a Glance has not counted. Tree is then empty.
	Unread int `json:"unread,omitempty"`
}

// Changes measures the session against its base, and searches all of the worktree for hazards.
func (s *Session) Changes(ctx context.Context) (Changes, error) {
	files, err := s.Files(ctx)
	if err != nil {
		return Changes{}, err
	}
	return s.changesOf(ctx, files)
}

func (s *Session) changesOf(ctx context.Context, files Files) (Changes, error) {
	c := Changes{Standing: Standing{Tip: files.Tip}}
	if err := s.measureCommits(ctx, &c); err != nil {
		return c, err
	}
	if err := s.measureFiles(ctx, &c, files); err != nil {
		return c, err
	}
	return c, s.findHazards(ctx, &c, files, s.searchRepositories(ctx, c.Fork))
}

// Glance is Changes at a cost near that of `git status`, however large the changes are.
func (s *Session) Glance(ctx context.Context) (Changes, error) {
	return s.measure(ctx, s.glance)
}

// Standing is the part of Glance that needs no snapshot at all.
func (s *Session) Standing(ctx context.Context) (Standing, error) {
	c, err := s.measure(ctx, func(ctx context.Context) (Files, error) {
		files, committed, err := s.survey(ctx)
		files.Tree, files.Dirty = committed, false
		return files, err
	})
	return c.Standing, err
}

func (s *Session) measure(ctx context.Context, look func(context.Context) (Files, error)) (Changes, error) {
	var c Changes
	var files Files
	var group errgroup.Group
	group.Go(func() (err error) {
		files, err = look(ctx)
		return err
	})
	group.Go(func() (err error) {
		if c.Tip, err = s.Tip(ctx); err != nil {
			return err
		}
		return s.measureCommits(ctx, &c)
	})
	if err := group.Wait(); err != nil {
		return c, err
	}
	if err := s.measureFiles(ctx, &c, files); err != nil {
		return c, err
	}
	return c, s.findHazards(ctx, &c, files, s.ignoredRepositories(files))
}

func (s *Session) measureFiles(ctx context.Context, c *Changes, files Files) (err error) {
	c.Tree, c.Uncommitted, c.Files = files.Tree, len(files.Changed), []gitops.FileChange{}
	switch {
	case files.Tree == "":
		c.Files, err = files.worktree.ChangesSince(ctx, c.Fork)
		c.Files = slices.Grow(c.Files, len(files.Untracked))
		for _, path := range files.Untracked {
			c.Files = append(c.Files, gitops.FileChange{Path: path})
		}
		c.Unread = len(files.Untracked)
	case files.Dirty || c.Tip != c.Fork:
		c.Files, err = s.Store.Repo.ChangesBetween(ctx, c.Fork, c.Tree)
	}
	return err
}

func (s *Session) measureCommits(ctx context.Context, c *Changes) error {
	baseTip, err := s.BaseTip(ctx)
	if err != nil {
		return err
	}
	if c.Fork, err = s.Fork(ctx, c.Tip, baseTip); err != nil || c.Tip == baseTip {
		return err
	}
	if c.Ahead, err = s.Store.Repo.CountCommits(ctx, c.Fork, c.Tip); err != nil {
		return err
	}
	c.Behind, err = s.Store.Repo.CountCommits(ctx, c.Tip, baseTip)
	return err
}

// Lines adds up the lines added and deleted.
func Lines(files []gitops.FileChange) (added, deleted int) {
	for _, file := range files {
		added, deleted = added+file.Added, deleted+file.Deleted
	}
	return added, deleted
}

// A Commit is one of the session's own.
type Commit struct {
	ID      string `json:"id"`
	Author  string `json:"author"`
	Date    string `json:"date"`
	Subject string `json:"subject"`
}

// Commits lists the session's commits, newest first.
func (s *Session) Commits(ctx context.Context, c Standing) ([]Commit, error) {
	lines, err := s.Store.Repo.Lines(ctx, "rev-list", "--no-commit-header",
		"--format=%H%x00%an <%ae>%x00%aI%x00%s", gitops.Range(c.Fork, c.Tip))
	commits := []Commit{}
	for _, line := range lines {
		if fields := strings.SplitN(line, "\x00", 4); len(fields) == 4 {
			commits = append(commits, Commit{fields[0], fields[1], fields[2], fields[3]})
		}
	}
	return commits, err
}
