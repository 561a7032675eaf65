package session

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
)

// Tip is the commit that the session's branch is at.
func (s *Session) Tip(ctx context.Context) (gitops.ObjectID, error) {
	return s.Store.Repo.Object(ctx, "rev-parse", "--verify", s.branchRef().String())
}

// BaseTip is where the base branch is now. If there is none, it is the checkout's HEAD.
func (s *Session) BaseTip(ctx context.Context) (gitops.ObjectID, error) {
	if s.BaseBranch != "" {
		if tip, err := s.Store.Repo.ReadRef(ctx, gitops.BranchRef(s.BaseBranch)); tip != "" || err != nil {
			return tip, err
		}
	}
	return s.Store.Repo.Object(ctx, "rev-parse", "--verify", "HEAD")
}

// Fork is the commit that the session's own changes are measured from.
func (s *Session) Fork(ctx context.Context, tip, baseTip gitops.ObjectID) (gitops.ObjectID, error) {
	if tip == s.BaseCommit {
		return tip, nil
	}
	if s.Squash.Tip != "" {
		if stands, _ := s.Store.Repo.IsAncestor(ctx, s.Squash.Commit, baseTip); stands {
			return s.Squash.Tip, nil
		}
	}
	fork, err := s.Store.Repo.MergeBase(ctx, tip, baseTip, s.BaseCommit)
	return cmp.Or(fork, s.BaseCommit), err
}

// lostFork returns the fork if the base's history lacks it, as after a squash merge or a
// rebase of the base. git's own merge base would then bring back what the user has dropped.
func (s *Session) lostFork(ctx context.Context, tip, baseTip gitops.ObjectID) (gitops.ObjectID, error) {
	fork, err := s.Fork(ctx, tip, baseTip)
	if err != nil {
		return "", err
	}
	if shared, err := s.Store.Repo.IsAncestor(ctx, fork, baseTip); shared || err != nil {
		return "", err
	}
	return fork, nil
}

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
}

// Changes measures the session against its base.
func (s *Session) Changes(ctx context.Context) (Changes, error) {
	return s.measure(ctx, s.Files)
}

// Standing is Changes without the cost of a snapshot.
func (s *Session) Standing(ctx context.Context) (Standing, error) {
	c, err := s.measure(ctx, s.survey)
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
	group.Go(func() error { return s.measureCommits(ctx, &c) })
	if err := group.Wait(); err != nil {
		return c, err
	}
	c.Tree, c.Uncommitted, c.Files = files.Tree, len(files.Changed), []gitops.FileChange{}
	if files.Dirty || c.Tip != c.Fork {
		var err error
		if c.Files, err = s.Store.Repo.ChangesBetween(ctx, c.Fork, c.Tree); err != nil {
			return c, err
		}
	}
	config, err := s.Store.Config(ctx)
	c.Hazards = s.hazards(files, c.Files, projectHooksPath(config))
	return c, err
}

func (s *Session) measureCommits(ctx context.Context, c *Changes) error {
	baseTip, err := s.BaseTip(ctx)
	if err != nil {
		return err
	}
	if c.Tip, err = s.Tip(ctx); err != nil {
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

// Overlaps returns, for each session's name, the files that another session also changed, with those sessions.
func Overlaps(changes map[string]Changes) map[string]map[string][]string {
	changedBy := map[string][]string{}
	for name, c := range changes {
		for _, file := range c.Files {
			changedBy[file.Path] = append(changedBy[file.Path], name)
		}
	}
	overlaps := map[string]map[string][]string{}
	for name, c := range changes {
		overlaps[name] = map[string][]string{}
		for _, file := range c.Files {
			if others := slices.DeleteFunc(slices.Clone(changedBy[file.Path]), func(other string) bool { return other == name }); len(others) > 0 {
				slices.SortFunc(others, strings.Compare)
				overlaps[name][file.Path] = others
			}
		}
	}
	return overlaps
}

// A Commit is one of the session's own.
type Commit struct {
	ID      string `json:"id"`
	Author  string `json:"author"`
	Date    string `json:"date"`
	Subject string `json:"subject"`
}

// Commits lists the session's commits, newest first.
func (s *Session) Commits(ctx context.Context, c Changes) ([]Commit, error) {
	lines, err := s.Store.Repo.Lines(ctx, "rev-list", "--no-commit-header", "--format=%H%x00%an <%ae>%x00%aI%x00%s", gitops.Range(c.Fork, c.Tip))
	commits := []Commit{}
	for _, line := range lines {
		if fields := strings.SplitN(line, "\x00", 4); len(fields) == 4 {
			commits = append(commits, Commit{fields[0], fields[1], fields[2], fields[3]})
		}
	}
	return commits, err
}
