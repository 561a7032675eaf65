package cli

import (
	"fmt"
	"strings"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/forge"
)

// sourceFlags start a session from somewhere else than the checkout.
type sourceFlags struct {
	From  string `placeholder:"REF" xor:"source" help:"Start a new session from this branch, tag or commit."`
	PR    int    `name:"pr" placeholder:"N" xor:"source" help:"Start a new session from this pull request."`
	Issue int    `placeholder:"N" help:"Start a new session with this issue as its task."`
}

// apply gives a request its source, and puts the issue into its prompt.
func (f sourceFlags) apply(env *Env, w *workspace.Workspace, request *launch.Request) (err error) {
	switch {
	case f.PR < 0 || f.Issue < 0:
		return notice.Usagef("issues and pull requests are numbered from 1").Hinting("--issue 12")
	case request.WithChanges && (f.From != "" || f.PR != 0):
		return notice.Usagef("your uncommitted edits belong on your own branch").Hinting("leave out --with-changes")
	case f.From != "":
		request.Source, err = launch.SourceAt(env.Ctx, w, f.From)
	case f.PR != 0:
		request.Source, err = launch.SourceOfPull(env.Ctx, w, f.PR)
	}
	request.New = request.New || f != sourceFlags{}
	if err != nil || f.Issue == 0 {
		return err
	}
	return f.addIssue(env, w, request)
}

func (f sourceFlags) addIssue(env *Env, w *workspace.Workspace, request *launch.Request) error {
	repo, err := forge.Main(env.Ctx, w.Config)
	if err != nil {
		return err
	}
	if err := repo.RequireGitHub(env.Ctx, "give the issue's text as the prompt"); err != nil {
		return err
	}
	issue, err := repo.Issue(env.Ctx, f.Issue)
	if err != nil {
		return err
	}
	if issue.PullRequest != nil {
		return notice.Usagef("#%d is a pull request", f.Issue).Hinting("--pr %d starts from it", f.Issue)
	}
	asked := fmt.Sprintf("Resolve issue #%d of %s. %s", f.Issue, repo.Path, request.Prompt)
	request.Prompt = forge.Message(strings.TrimSpace(asked), issue.Quotes())
	request.Task, request.Issue = fmt.Sprintf("%s (#%d)", notice.EscapeLine(issue.Title), f.Issue), f.Issue
	// The page that the user read hides comments in the Markdown, and may have changed since.
	env.Notify(notice.New("issue", "the agent's task is #%d", f.Issue).Showing(request.Prompt))
	request.Unread = true
	return nil
}
