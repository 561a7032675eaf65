// Package session is an agent's line of work as the host keeps it: a worktree, a
// branch, a private git directory and a record. It knows no harness and no Podman.
//
// Each change is ordered so that a kill at any moment loses nothing, and the
// next command finishes or undoes it.
package session

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Session is a record with the store that it lives in.
type Session struct {
	Record
	Store *Store

	// unimported says why the last Refresh left commits in the pod, if it did.
	unimported *notice.Notice
	// behind says why the mirror may lack some of what an engine's copy has, and pulledAt what the pod was doing then.
	behind   error
	pulledAt Probe
	// uncopied lists the files that the last exchange left only on one side.
	// incomplete says that one of them is in the worktree, or the pod's git directory.
	uncopied       []string
	incomplete     bool
	toldOutOfReach bool
	// syncingPushed is set during SyncPushed.
	syncingPushed bool
}

// Branch is the short name of the session's branch.
func (s *Session) Branch() string { return "omh/" + s.Name }

// Title names the session among those of all repositories.
func (s *Session) Title() string { return s.Name + " in " + filepath.Base(s.Checkout) }

func (s *Session) branchRef() gitops.RefName { return gitops.BranchRef(s.Branch()) }

// Ref names one of the refs that keep the session's objects alive.
func (s *Session) Ref(name string) gitops.RefName {
	return gitops.RefName("refs/omh/sessions/" + s.ID + "/" + name)
}

// Dir is the session's worktree.
func (s *Session) Dir() string { return s.Store.Home.Worktrees(s.Store.ID, s.Name) }

// StatePath is a path among what omh keeps for the session.
func (s *Session) StatePath(elem ...string) string {
	return filepath.Join(append([]string{s.Store.sessionsDir(), s.ID}, elem...)...)
}

// RunPath is a path among the session's sockets and staged profiles.
func (s *Session) RunPath(elem ...string) string {
	return s.Store.Home.Run(append([]string{s.Store.ID, s.Name}, elem...)...)
}

// AgentHome is the home folder of the session's harnesses.
func (s *Session) AgentHome() agentdir.Dir { return agentdir.Dir(s.StatePath("home")) }

// Worktree returns git for the session's files.
func (s *Session) Worktree(ctx context.Context) (gitops.Worktree, error) {
	config, err := s.Store.Config(ctx)
	return s.Store.Repo.Worktree(s.Dir(), s.GitDir, config), err
}

// Save stores the record. The caller holds the lock.
func (s *Session) Save() error {
	return atomicfile.WriteJSON(s.StatePath(recordFile), s.Record, 0o600)
}

func (s *Session) isCarried(path string) bool { return s.Carried[path] != "" }

func (s *Session) notify(n notice.Notice) {
	n.Text = fmt.Sprintf("%s: %s", s.Name, n.Text)
	s.Store.Notify(n)
}

// Claim marks the session as one that this process is launching or running an
// agent in, unless another has. The mark goes with the process.
func (s *Session) Claim() (release func(), claimed bool) {
	lock := flock.New(s.Store.lockPath(s.ID + ".agent"))
	claimed, _ = lock.TryLock()
	return func() { _ = lock.Close() }, claimed
}

// Claimed reports whether another process has the claim.
func (s *Session) Claimed() bool {
	release, free := s.Claim()
	release()
	return !free
}

// Update changes the record under the lock.
func (s *Session) Update(ctx context.Context, change func(*Record)) error {
	unlock, err := s.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	change(&s.Record)
	return s.Save()
}

// baseName is the base branch, for people.
func (s *Session) baseName() string { return cmp.Or(s.BaseBranch, "HEAD") }
