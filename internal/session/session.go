// Package session is an agent's line of work as the host keeps it: a worktree, a
// branch, a private git directory and a record. It knows no harness and no Podman.
//
// Each change is ordered so that a kill at any moment loses nothing, and the
// next command finishes or undoes it.
package session

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
	"github.com/git-omh/git-omh/internal/notice"
)

const (
	recordVersion = 1
	recordFile    = "session.json"
)

// A Phase is where a session is in its life.
type Phase string

// The phases. One that is Creating or Removing, and whose lock is free, was cut short.
const (
	Creating Phase = "creating"
	Ready    Phase = "ready"
	Removing Phase = "removing"
	Removed  Phase = "removed"
)

// A Record is what is stored of a session.
type Record struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
	// ID is the name, with a number if a removed session had that name before.
	ID      string    `json:"id"`
	Phase   Phase     `json:"phase"`
	Created time.Time `json:"created"`
	Used    time.Time `json:"used"`

	// Checkout is the user's checkout that the session started from, and GitDir its own worktree's git directory.
	Checkout string `json:"checkout"`
	GitDir   string `json:"git_dir"`
	// BaseBranch is empty if HEAD was detached. BaseCommit moves on with each sync.
	BaseBranch string          `json:"base_branch"`
	BaseCommit gitops.ObjectID `json:"base_commit"`
	// Carried holds the hash of each carried-in file as it was copied.
	Carried map[string]string `json:"carried,omitempty"`

	// HostTip and PodTip are the branch on either side when they were last in step.
	HostTip gitops.ObjectID `json:"host_tip"`
	PodTip  gitops.ObjectID `json:"pod_tip,omitempty"`
	// PodBase is where omh last put the pod's copy of the base branch.
	PodBase gitops.ObjectID `json:"pod_base,omitempty"`
	// Squash is the last squash merge since a sync. git's history doesn't tell of it.
	Squash Squash `json:"squash,omitzero"`
	// Conflicted are the files that the last sync left in conflict, and Undecided
	// those that have no markers to show it, until the next commit.
	Conflicted []string `json:"conflicted,omitempty"`
	Undecided  []string `json:"undecided,omitempty"`

	Turns []Turn `json:"turns"`
	// LastCheckpoint names the newest of the pod's checkpoints that is among Turns.
	LastCheckpoint string `json:"last_checkpoint,omitempty"`
	// Kept is a commit of the files as they were at removal, and KeptWhole says that the folders were kept too.
	Kept      gitops.ObjectID `json:"kept,omitempty"`
	KeptWhole bool            `json:"kept_whole,omitempty"`

	Launch LaunchFacts `json:"launch,omitzero"`
}

// A Squash is a tip of the session's, and the commit that it landed as.
type Squash struct {
	Tip    gitops.ObjectID `json:"tip"`
	Commit gitops.ObjectID `json:"commit"`
}

// LaunchFacts are what was in force at the session's latest launch.
type LaunchFacts struct {
	Harness        string `json:"harness"`
	HarnessVersion string `json:"harness_version"`
	// Git is the value of the git setting.
	Git       string `json:"git"`
	RulesHash string `json:"rules_hash"`
	HooksHash string `json:"hooks_hash"`
	// Task is what `git omh run` asked for.
	Task string `json:"task,omitempty"`
	// SetUp says that the setup command has succeeded in this worktree.
	SetUp bool `json:"set_up,omitempty"`
}

// A Session is a record with the store that it lives in.
type Session struct {
	Record
	Store *Store
}

// Branch is the short name of the session's branch.
func (s *Session) Branch() string { return "omh/" + s.Name }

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

// Lock keeps every other omh from changing the session, and reads the record afresh.
func (s *Session) Lock(ctx context.Context) (unlock func(), err error) {
	if unlock, err = atomicfile.Lock(ctx, s.Store.lockPath(s.ID)); err != nil {
		return nil, err
	}
	if s.Record, err = readRecord(s.StatePath(recordFile)); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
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
