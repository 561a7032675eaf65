package launch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/forge"
)

// A Source is where a new session starts, in place of the checkout's HEAD.
//
//	B---o---o  Base.Branch, which the session is measured against, and lands on
//	 \
//	  o---C    Commit, where its branch begins; Base.Commit is B
type Source struct {
	// Name says what it is, for people.
	Name   string
	Commit gitops.ObjectID
	Base   gitops.Head
	// Follows says that it is the base branch itself, which a session with no changes keeps up with.
	Follows  bool
	Upstream session.Upstream
	// Foreign says that anyone may have written it.
	Foreign bool
}

// SourceAt finds a branch, a tag or a commit. As for git switch, a branch may be one that only a remote has.
func SourceAt(ctx context.Context, w *workspace.Workspace, revision string) (*Source, error) {
	if strings.HasPrefix(revision, "-") {
		return nil, notice.Usagef("%s is not a branch, a tag or a commit", revision).Hinting("--from origin/fix")
	}
	if w.Repo.Run(ctx, "show-ref", "--verify", "--quiet", gitops.BranchRef(revision).String()) == nil {
		tip, err := w.Repo.ReadRef(ctx, gitops.BranchRef(revision))
		// Another session's branch is no place to land.
		if err != nil || !strings.HasPrefix(revision, "omh/") {
			base := gitops.Head{Branch: revision, Commit: tip}
			return &Source{Name: revision, Commit: tip, Base: base, Follows: true}, err
		}
	}
	spellings := []string{revision, "origin/" + revision}
	for _, remote := range slices.Sorted(maps.Keys(w.Config.Subsections("remote", "url"))) {
		spellings = append(spellings, remote+"/"+revision)
	}
	for _, spelling := range spellings {
		if commit, _ := w.Repo.Resolve(ctx, spelling+"^{commit}"); commit != "" {
			return branchingFrom(ctx, w, &Source{Name: spelling, Commit: commit, Base: w.Head})
		}
	}
	return nil, notice.Errorf("this repository has no branch, tag or commit %s", revision).Hinting("git fetch")
}

// SourceOfPull fetches a pull request. The session is pushed back to its branch.
func SourceOfPull(ctx context.Context, w *workspace.Workspace, number int) (*Source, error) {
	repo, err := forge.Main(ctx, w.Config)
	if err != nil {
		return nil, err
	}
	if err := repo.RequireGitHub(ctx, "fetch its branch, and launch with --from BRANCH"); err != nil {
		return nil, err
	}
	pull, err := repo.Pull(ctx, number)
	if err != nil {
		return nil, err
	}
	commit, err := w.Repo.Fetch(ctx, repo.Remote, gitops.RefName(fmt.Sprintf("refs/pull/%d/head", number)))
	if err != nil {
		return nil, notice.Errorf("fetch #%d: %w", number, err).Hinting("check that git fetch %s works", repo.Remote)
	}
	source := &Source{Name: fmt.Sprint("#", number), Commit: commit, Base: w.Head, Foreign: pull.FromFork()}
	if tip, _ := w.Repo.ReadRef(ctx, gitops.BranchRef(pull.Base.Ref)); tip != "" {
		source.Base = gitops.Head{Branch: pull.Base.Ref, Commit: tip}
	}
	if pull.State == "open" && pull.Head.Repo.Path != "" {
		source.Upstream = session.Upstream{Remote: repo.Remote, Branch: pull.Head.Ref, Seen: commit, Pull: number}
		if pull.FromFork() {
			source.Upstream.Remote = repo.Sibling(pull.Head.Repo.Path)
		}
	}
	return branchingFrom(ctx, w, source)
}

// branchingFrom moves the source's base back to where the two part.
func branchingFrom(ctx context.Context, w *workspace.Workspace, source *Source) (*Source, error) {
	if source.Base.Commit == "" {
		return source, nil // making the session says that there is no commit
	}
	fork, err := w.Repo.MergeBase(ctx, source.Commit, source.Base.Commit)
	if err == nil && fork == "" {
		err = notice.Errorf("%s shares no history with %s", source.Name, cmp.Or(source.Base.Branch, "HEAD")).
			Hinting("give it a branch of its own with git branch, and launch from that; or git fetch --unshallow")
	}
	source.Base.Commit = fork
	return source, err
}

// origin is what the request's new session is made from.
func (l *Launcher) origin(request Request) session.Origin {
	origin := session.Origin{Name: request.Session, Head: l.Head, WithChanges: request.WithChanges}
	origin.CarryIn, origin.Issue = l.CarryIn(), request.Issue
	origin.Engine = l.engineName()
	source := request.Source
	if source == nil {
		return origin
	}
	origin.Head, origin.Upstream = source.Base, source.Upstream
	if !source.Follows {
		origin.Start = source.Commit
	}
	if source.Foreign && (origin.CarryIn.Paths != nil || origin.CarryIn.Include != "") {
		origin.CarryIn = session.CarryIn{}
		l.User.Notify(notice.New("not-carried", "nothing is carried in, since %s is from a fork", source.Name).
			Hinting("once you have read it, git omh s cp FILE : copies a file in"))
	}
	return origin
}

// sourceNotices show what the source tells an agent that the checkout doesn't. What
// a harness would run from it is among the launch's disclosures, which read the session's files.
func (l *Launcher) sourceNotices(ctx context.Context, source *Source) (shown bool, err error) {
	if source == nil {
		return false, nil
	}
	fork, err := l.Repo.MergeBase(ctx, source.Commit, l.Head.Commit)
	if err != nil {
		return false, err
	}
	// An older commit changes nothing since its fork, and still has other rules than the checkout.
	from := l.Head.Commit
	if fork != "" && fork != source.Commit {
		from = fork
	}
	diff := []string{"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--text"}
	diff = append(diff, from.String(), source.Commit.String())
	own, err := l.Repo.Fields(ctx, slices.Concat(diff, []string{"--name-only", "-z", "--", compose.RepoDir})...)
	if err != nil {
		return false, err
	}
	if own != nil {
		l.User.Notify(notice.New("source-settings", "%s changes %s, and your checkout's count instead",
			source.Name, notice.Some(own, 5)))
	}
	read := append(slices.Concat(compose.Pathspecs(), l.Adapter.ReadsFromRepo), compose.AgentsFile, compose.ClaudeFile)
	patch, err := l.Repo.Text(ctx, slices.Concat(diff, []string{"--"}, read)...)
	if err != nil || patch == "" {
		return false, err
	}
	const longest = 64 << 10
	n := notice.New("source-context", "%s changes what the agent is told", source.Name).
		Showing(patch[:min(len(patch), longest)])
	if len(patch) > longest {
		n = n.Hinting("that is only the start; git diff %.12s %.12s has all of it", from, source.Commit)
	}
	l.User.Notify(n)
	return true, nil
}
