package session

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
)

// An Upstream is a branch of a remote that a session is pushed to.
type Upstream struct {
	// Remote is a remote's name, or a URL.
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	// Seen is a commit of that branch which the session has had.
	Seen gitops.ObjectID `json:"seen,omitempty"`
	// Pull is the number of the branch's pull request, if that is known.
	Pull int `json:"pull,omitempty"`
}

// PushOptions say where and how a session's branch is pushed.
type PushOptions struct {
	// Remote and As default to where the session was pushed before, and else to the base's remote and omh/NAME.
	Remote, As string
	Force      bool
	// In and Progress are given to git, which may have to ask for a password.
	In       io.Reader
	Progress io.Writer
}

// Push pushes the session's branch with the user's credentials, and remembers where.
func (s *Session) Push(ctx context.Context, changes Standing, options PushOptions) error {
	config, err := s.Store.Config(ctx)
	if err != nil {
		return err
	}
	to, err := s.Destination(ctx, options)
	if err != nil {
		return err
	}
	theirs, err := s.Store.Repo.RemoteBranch(ctx, cmp.Or(config["remote."+to.Remote+".pushurl"], to.Remote), to.Branch)
	if err != nil {
		return notice.Errorf("%w", err).Hinting("check the remote, and your credentials for it")
	}
	if err := s.refuseOverwriting(ctx, to, theirs, changes.Tip, options.Force); err != nil {
		return err
	}
	s.notePush(ctx, config, to, changes)

	// The lease names the commit that was judged. git's own would take a background fetch for the user's consent.
	ref := gitops.BranchRef(to.Branch)
	lease := fmt.Sprintf("--force-with-lease=%s:%s", ref, theirs)
	args := []string{"push", "--recurse-submodules=no", lease, "--", to.Remote, fmt.Sprintf("%s:%s", changes.Tip, ref)}
	defer trace.Start(ctx, "git", args...)()
	push := s.Store.Repo.Command(ctx, args...)
	push.Stdin, push.Stdout, push.Stderr = options.In, options.Progress, options.Progress
	if err := push.Run(); err != nil {
		return notice.Errorf("git push: %w", err).Hinting("git's own words, above, say why")
	}
	to.Seen = changes.Tip
	return s.Update(ctx, func(r *Record) { r.Upstream = to })
}

// Destination is where a push with these options goes.
func (s *Session) Destination(ctx context.Context, options PushOptions) (Upstream, error) {
	to := Upstream{
		Remote: cmp.Or(options.Remote, s.Upstream.Remote),
		Branch: cmp.Or(strings.TrimPrefix(options.As, "refs/heads/"), s.Upstream.Branch, s.Branch()),
	}
	if to.Remote == s.Upstream.Remote && to.Branch == s.Upstream.Branch {
		return s.Upstream, nil
	}
	if s.Store.Repo.Run(ctx, "check-ref-format", gitops.BranchRef(to.Branch).String()) != nil || to.Branch == "HEAD" {
		return to, notice.Usagef("%q can't be a branch's name", to.Branch).Hinting("git omh s push --as fix/login")
	}
	config, err := s.Store.Config(ctx)
	if err == nil && to.Remote == "" {
		to.Remote, err = s.defaultRemote(config)
	}
	return to, err
}

// refuseOverwriting lets a push replace the remote's commit only with force, and only if the session has had it.
func (s *Session) refuseOverwriting(ctx context.Context, to Upstream, theirs, tip gitops.ObjectID, force bool) error {
	if theirs == "" {
		return nil
	}
	repo := s.Store.Repo
	if forward, _ := repo.IsAncestor(ctx, theirs, tip); forward {
		return nil
	}
	// Every tip that an amend or a rebase has replaced is kept. For a commit that isn't here, git fails.
	holders, _ := repo.Lines(ctx, "for-each-ref", "--contains", theirs.String(), s.Ref("").String())
	switch {
	case theirs != to.Seen && len(holders) == 0:
		way := "push under another name with --as"
		if to == s.Upstream {
			way = "git omh s sync --pushed " + s.Name + " brings them in"
		}
		return notice.Errorf("%s on the remote has commits that %s hasn't seen, so nothing was pushed",
			to.Branch, s.Name).
			Hinting("%s", way)
	case !force:
		return notice.Errorf("%s has rewritten commits that %s has on the remote", s.Name, to.Branch).
			Hinting("git omh s push --force %s replaces them", s.Name)
	}
	return nil
}

// notePush names what a push leaves behind.
func (s *Session) notePush(ctx context.Context, config gitops.Config, to Upstream, changes Standing) {
	if changes.Uncommitted > 0 {
		files := notice.Count(changes.Uncommitted, "file")
		s.Store.Notify(notice.New("uncommitted", "the uncommitted changes to %s are not pushed", files).
			Hinting("git omh s commit %s", s.Name))
	}
	s.NoteHooksOff(ctx, "pre-push")
	if s.usesLFS(ctx, config) {
		s.Store.Notify(notice.New("lfs-not-pushed", "with hooks off, no LFS object is uploaded").
			Hinting("git lfs push %s %s", to.Remote, s.Branch()))
	}
}

// defaultRemote is the remote that git would push the base branch to.
func (s *Session) defaultRemote(config gitops.Config) (string, error) {
	base := "branch." + s.BaseBranch
	remote := cmp.Or(config[base+".pushremote"], config["remote.pushdefault"], config[base+".remote"], "origin")
	if config.Subsections("remote", "url")[remote] == "" {
		return "", notice.Errorf("this repository has no remote named %s", remote).
			Hinting("git remote add %s URL, or name one with --remote", remote)
	}
	return remote, nil
}

// SyncPushed is Sync for the commits that others have added to the branch that the session is pushed to.
func (s *Session) SyncPushed(ctx context.Context) (Synced, error) {
	if s.Upstream.Remote == "" {
		return Synced{}, notice.Errorf("%s has not been pushed", s.Name).Hinting("git omh s push %s", s.Name)
	}
	synced := Synced{Conflicts: []string{}}
	files, err := s.filesForSync(ctx)
	if err != nil {
		return synced, err
	}
	theirs, err := s.Store.Repo.Fetch(ctx, s.Upstream.Remote, gitops.BranchRef(s.Upstream.Branch))
	if err != nil {
		return synced, notice.Errorf("%w", err).Hinting("check that the branch %s is still there", s.Upstream.Branch)
	}
	if synced.Commits, err = s.Store.Repo.CountCommits(ctx, files.Tip, theirs); err != nil || synced.Commits == 0 {
		return synced, err
	}
	if synced.pushedFork, err = s.Store.Repo.MergeBase(ctx, files.Tip, theirs); err != nil {
		return synced, err
	}
	s.syncingPushed = true
	defer func() { s.syncingPushed = false }()
	if err := s.bringIn(ctx, files, "", theirs); err != nil {
		return synced, s.explainBlocked(err)
	}
	synced.Conflicts = append(synced.Conflicts, s.Conflicted...)
	return synced, nil
}
