package forge

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// A Pull is a pull request, in the fields of GitHub's API.
type Pull struct {
	Number     int
	State      string
	Title      string
	Body       string
	URL        string `json:"html_url"`
	Head, Base PullSide
}

// A PullSide is one of a pull request's two branches. Its Repo is empty if that has been deleted.
type PullSide struct {
	Ref, SHA string
	Repo     struct {
		Path string `json:"full_name"`
	}
}

// FromFork reports whether the branch is in another repository, and so may be anyone's.
func (p Pull) FromFork() bool { return p.Head.Repo.Path != p.Base.Repo.Path }

func (r Repo) endpoint(format string, args ...any) string {
	return "repos/" + r.Path + fmt.Sprintf(format, args...)
}

// Pull returns a pull request by its number.
func (r Repo) Pull(ctx context.Context, number int) (Pull, error) {
	return one[Pull](ctx, r, nil, r.endpoint("/pulls/%d", number))
}

// OpenPull returns the open pull request of an owner's branch. Its number is 0 if there is none.
func (r Repo) OpenPull(ctx context.Context, owner, branch string) (Pull, error) {
	query := url.Values{"state": {"open"}, "head": {owner + ":" + branch}}
	open, err := one[[]Pull](ctx, r, nil, r.endpoint("/pulls?%s", query.Encode()))
	if len(open) == 0 {
		return Pull{}, err
	}
	return open[0], nil
}

// A Proposal is what a pull request is made of or changed to. Empty fields are left as they are.
type Proposal struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	// Head is OWNER:BRANCH.
	Head  string `json:"head,omitempty"`
	Base  string `json:"base,omitempty"`
	Draft bool   `json:"draft,omitempty"`
}

// Create opens a pull request. With no base it is for the default branch.
func (r Repo) Create(ctx context.Context, proposal Proposal) (Pull, error) {
	if proposal.Base == "" {
		about, err := one[struct {
			Branch string `json:"default_branch"`
		}](ctx, r, nil, r.endpoint(""))
		if err != nil {
			return Pull{}, err
		}
		proposal.Base = about.Branch
	}
	return one[Pull](ctx, r, proposal, "--method", "POST", r.endpoint("/pulls"))
}

// Update changes a pull request.
func (r Repo) Update(ctx context.Context, number int, proposal Proposal) (Pull, error) {
	return one[Pull](ctx, r, proposal, "--method", "PATCH", r.endpoint("/pulls/%d", number))
}

const (
	reportStart = "<!-- omh:report -->"
	reportEnd   = "<!-- /omh:report -->"
	// maxBody is GitHub's limit, in characters.
	maxBody = 65536
)

// WithReport puts a report into a pull request's body, in place of an earlier one. What people wrote stays.
func WithReport(body, report string) string {
	before, after := body, ""
	start, end := strings.Index(body, reportStart), strings.LastIndex(body, reportEnd)
	if start >= 0 && end > start {
		before, after = body[:start], body[end+len(reportEnd):]
	} else if body != "" {
		before += "\n\n"
	}
	if len([]rune(before+report+after)) > maxBody-100 {
		// Cut short, a fence could stay open, and an agent's text in it would become Markdown.
		report = "The report is too long for this page. `git omh s report` prints it."
	}
	return before + reportStart + "\n" + strings.TrimSpace(report) + "\n" + reportEnd + after
}

// An Issue is one with its comments.
type Issue struct {
	Number      int
	Title       string
	PullRequest *struct{} `json:"pull_request"`
	Remark
	Comments []Remark `json:"-"`
}

// A Remark is a text, and who wrote it.
type Remark struct {
	Body string
	User struct{ Login string }
}

// Issue returns an issue by its number.
func (r Repo) Issue(ctx context.Context, number int) (Issue, error) {
	issue, err := one[Issue](ctx, r, nil, r.endpoint("/issues/%d", number))
	if err != nil || issue.PullRequest != nil {
		return issue, err
	}
	comments, err := pages[[]Remark](ctx, r, nil, "--paginate", r.endpoint("/issues/%d/comments?per_page=100", number))
	issue.Comments = slices.Concat(comments...)
	return issue, err
}
