package session

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod"
)

// Origin is what a new session is made from.
type Origin struct {
	// Name is chosen if it is empty.
	Name string
	// Head is the base. The branch begins there, or at Start if that is set.
	Head     gitops.Head
	Start    gitops.ObjectID
	Upstream Upstream
	Issue    int
	// Engine names where the session runs.
	Engine string
	// WithChanges copies the checkout's uncommitted edits in.
	WithChanges bool
	CarryIn     CarryIn

	copyOf *original
}

// Create makes a session, and returns it locked. It stays in the phase Creating
// until Begin is called, so a launch that fails or is killed leaves nothing.
func (st *Store) Create(ctx context.Context, origin Origin) (s *Session, unlock func(), err error) {
	if origin.Head.Commit == "" {
		return nil, nil, notice.Errorf("this repository has no commit for a session to start from").
			Hinting("git commit --allow-empty -m Start")
	}
	defer trace.Step(ctx, "create the session")()
	if s, unlock, err = st.reserve(ctx, origin); err != nil {
		return nil, nil, err
	}
	if err = s.fill(ctx, origin); err != nil {
		err = errors.Join(err, s.Discard(context.WithoutCancel(ctx)))
		unlock()
		return nil, nil, err
	}
	return s, unlock, nil
}

// Begin marks a new session as one that may hold work.
func (s *Session) Begin() error {
	s.Phase, s.Used = Ready, time.Now()
	return s.Save()
}

// reserve takes a name, a branch and an empty worktree, one omh at a time.
func (st *Store) reserve(ctx context.Context, origin Origin) (*Session, func(), error) {
	if err := st.Home.Prepare(); err != nil {
		return nil, nil, err
	}
	unlockStore, err := st.lockWorktrees(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer unlockStore()
	now := time.Now()
	s := &Session{Store: st, Record: Record{
		Version:    recordVersion,
		Phase:      Creating,
		Created:    now,
		Used:       now,
		Checkout:   st.Repo.Root,
		BaseBranch: origin.Head.Branch,
		BaseCommit: origin.Head.Commit,
		HostTip:    cmp.Or(origin.Start, origin.Head.Commit),
		ForkedAt:   origin.Start,
		Upstream:   origin.Upstream,
		Issue:      origin.Issue,
	}}
	if origin.Engine != pod.Local {
		s.OnEngine = origin.Engine
	}
	if err := s.takeName(ctx, origin.Name); err != nil {
		return nil, nil, err
	}
	release, err := atomicfile.Lock(ctx, st.lockPath(s.ID))
	if err != nil {
		return nil, nil, err
	}
	unlock := s.markWorking(release)
	if err = s.Save(); err == nil {
		err = st.Repo.SetRefs(ctx, gitops.Refs{s.branchRef(): s.HostTip, s.Ref("base"): s.BaseCommit})
	}
	if err == nil {
		s.GitDir, err = st.Repo.AddWorktree(ctx, s.Dir(), s.Branch())
	}
	if err != nil {
		_ = s.Discard(context.WithoutCancel(ctx)) // the next command tries again
		unlock()
		return nil, nil, err
	}
	return s, unlock, nil
}

func (st *Store) lockWorktrees(ctx context.Context) (func(), error) {
	return atomicfile.Lock(ctx, st.lockPath(".worktrees"))
}

func (s *Session) fill(ctx context.Context, origin Origin) error {
	worktree, err := s.Worktree(ctx)
	if err != nil {
		return err
	}
	if err := worktree.Populate(ctx); err != nil {
		return err
	}
	if origin.copyOf != nil {
		return s.fillFrom(ctx, worktree, origin.copyOf)
	}
	if err := s.carryIn(ctx, origin.CarryIn); err != nil {
		return err
	}
	start := s.HostTip
	if origin.WithChanges {
		if start, err = s.copyChanges(ctx, worktree); err != nil {
			return err
		}
	}
	if err := s.addTurn(ctx, Turn{Commit: start, Kind: TurnStart}); err != nil {
		return err
	}
	return os.MkdirAll(string(s.AgentHome()), 0o700)
}

// copyChanges gives the worktree the checkout's uncommitted edits, and returns a commit of them.
func (s *Session) copyChanges(ctx context.Context, worktree gitops.Worktree) (gitops.ObjectID, error) {
	repo := s.Store.Repo
	checkout := gitops.OpenWorktree(repo.Root, repo.GitDir)
	status, err := checkout.Status(ctx, s.isCarried)
	if err != nil {
		return "", err
	}
	tree, err := checkout.Snapshot(ctx, status)
	if err != nil {
		return "", err
	}
	if err := worktree.Overlay(ctx, s.BaseCommit, tree); err != nil {
		return "", err
	}
	files := notice.Count(len(status.Changed), "file")
	s.notify(notice.New("changes-copied", "copied in your uncommitted edits to %s", files))
	return repo.AsOmh().CommitTree(ctx, tree, "The checkout's uncommitted edits", s.BaseCommit)
}

// Discard takes away a session that no agent has run in.
func (s *Session) Discard(ctx context.Context) error {
	refs, err := s.Store.Repo.Refs(ctx, s.Ref(""), s.branchRef())
	if err != nil {
		return err
	}
	for name, id := range refs {
		refs[name] = ""
		if name == s.branchRef() && id != cmp.Or(s.ForkedAt, s.BaseCommit) {
			delete(refs, name) // someone has committed on it since
		}
	}
	_ = s.dropCopies(ctx) // they hold no work, and a prune or the next session of this name clears them
	err = errors.Join(
		agentdir.Dir(s.Dir()).RemoveAll(),
		s.unlinkWorktree(),
		s.Store.Repo.SetRefs(ctx, refs),
		os.RemoveAll(s.RunPath()))
	if err != nil {
		return err
	}
	return agentdir.Dir(s.StatePath()).RemoveAll()
}

// unlinkWorktree makes git forget the worktree. `git worktree remove` would look inside it first.
func (s *Session) unlinkWorktree() error {
	var err error
	for _, name := range []string{s.Name, scaffoldName(s.Name)} {
		for _, gitDir := range s.Store.Repo.WorktreeGitDirs("/" + s.Store.ID + "/" + name) {
			err = errors.Join(err, os.RemoveAll(gitDir))
		}
	}
	return err
}
