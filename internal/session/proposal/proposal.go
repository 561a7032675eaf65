// Package proposal is a session's pull request: it opens one, keeps its report current, and reads what came of it.
package proposal

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
	"github.com/git-omh/git-omh/internal/workspace/forge"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// Options say how a session is proposed.
type Options struct {
	Push   session.PushOptions
	Title  string
	Draft  bool
	Prices map[string]settings.Price
}

// A Result is a pull request. On a forge that omh can't talk to it has no number, and URL is where to open one.
type Result struct {
	Branch  string `json:"branch"`
	Number  int    `json:"number,omitempty"`
	URL     string `json:"url"`
	Created bool   `json:"created"`
}

// Submit pushes the session, and opens its pull request or updates the report in it.
func Submit(ctx context.Context, s *session.Session, changes session.Standing, options Options) (Result, error) {
	if changes.Tip == changes.Fork {
		return Result{}, notice.Errorf("%s has no commit to propose", s.Name).Hinting("git omh s commit %s", s.Name)
	}
	to, err := s.Destination(ctx, options.Push)
	if err != nil {
		return Result{}, err
	}
	if to.Branch == s.BaseBranch && to.Pull == 0 {
		return Result{}, notice.Usagef("%s is the base, so the work would land with no review", to.Branch).
			Hinting("name another branch with --as")
	}
	site, err := siteOf(ctx, s, to)
	if err != nil {
		return Result{}, err
	}
	if !site.main.OnGitHub(ctx) || site.head.Host != site.main.Host {
		page := site.head.ProposalPage(s.BaseBranch, to.Branch)
		return Result{Branch: to.Branch, URL: page}, s.Push(ctx, changes, options.Push)
	}
	// Asked first, so that a gh that doesn't work leaves nothing half done.
	pull, err := site.find(ctx, to)
	if err != nil {
		return Result{}, err
	}
	if err := s.Push(ctx, changes, options.Push); err != nil {
		return Result{}, err
	}
	created := pull.Number == 0
	if pull, err = site.write(ctx, s, pull, options); err != nil {
		return Result{}, fmt.Errorf("%s is pushed, but its pull request is not up to date: %w", to.Branch, err)
	}
	err = s.Update(ctx, func(r *session.Record) { r.Upstream.Pull = pull.Number })
	return Result{Branch: to.Branch, Number: pull.Number, URL: pull.URL, Created: created}, err
}

// A site is the repository that has the pull requests, and the one that the session is pushed to.
type site struct{ main, head forge.Repo }

func siteOf(ctx context.Context, s *session.Session, to session.Upstream) (site, error) {
	config, err := s.Store.Config(ctx)
	if err != nil {
		return site{}, err
	}
	main, err := forge.Main(ctx, config)
	return site{main, forge.Of(ctx, config, to.Remote)}, err
}

// find returns the branch's open pull request, whose number is 0 if there is none.
func (site site) find(ctx context.Context, to session.Upstream) (forge.Pull, error) {
	if to.Pull != 0 {
		pull, err := site.main.Pull(ctx, to.Pull)
		if err != nil || pull.State == "open" {
			return pull, err
		}
	}
	return site.main.OpenPull(ctx, site.head.Owner(), to.Branch)
}

func (site site) write(ctx context.Context, s *session.Session, pull forge.Pull, options Options) (forge.Pull, error) {
	summary, err := review.Of(ctx, s, options.Prices)
	if err != nil {
		return pull, err
	}
	if pull.Number != 0 {
		body := forge.WithReport(pull.Body, summary.Markdown())
		return site.main.Update(ctx, pull.Number, forge.Proposal{Title: options.Title, Body: body})
	}
	lead := ""
	if s.Issue != 0 {
		lead = fmt.Sprintf("Closes #%d.", s.Issue)
	}
	return site.main.Create(ctx, forge.Proposal{
		Title: cmp.Or(options.Title, titleOf(summary)),
		Body:  forge.WithReport(lead, summary.Markdown()),
		Head:  site.head.Owner() + ":" + s.Upstream.Branch,
		Base:  s.BaseBranch,
		Draft: options.Draft,
	})
}

// titleOf prefers the subject of a lone commit, which says what was done and not what was asked.
func titleOf(summary *review.Summary) string {
	title := summary.Task
	if len(summary.Commits) == 1 || len(summary.Commits) > 1 && strings.TrimSpace(title) == "" {
		title = summary.Commits[0].Subject
	}
	return cmp.Or(session.Subject(title), summary.Branch)
}

// Feedback returns the session's open pull request, with its open comments and failing checks.
func Feedback(ctx context.Context, s *session.Session) (pull forge.Pull, found forge.Feedback, err error) {
	to, err := s.Destination(ctx, session.PushOptions{})
	if err != nil {
		return pull, found, err
	}
	site, err := siteOf(ctx, s, to)
	if err != nil {
		return pull, found, err
	}
	if err := site.main.RequireGitHub(ctx, "copy the comments, and pass them on with git omh s send"); err != nil {
		return pull, found, err
	}
	if pull, err = site.find(ctx, to); err != nil {
		return pull, found, err
	}
	if pull.Number == 0 {
		return pull, found, notice.Errorf("%s has no open pull request", s.Name).Hinting("git omh s pr %s", s.Name)
	}
	found, err = site.main.Feedback(ctx, pull)
	return pull, found, err
}
