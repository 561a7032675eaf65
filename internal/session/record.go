package session

import (
	"encoding/json"
	"errors"
	"os"
	"time"

	"github.com/git-omh/git-omh/gitops"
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

	// Checkout is the user's checkout that the session started from.
	// GitDir is the git directory of its own worktree.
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
	// PodBranch is where the pod's own branch was then. It trails PodTip if the agent has gone on in another branch.
	PodBranch gitops.ObjectID `json:"pod_branch,omitempty"`
	// PodBase is where an earlier omh put the pod's copy of the base branch. The lent refs have a file of their own.
	PodBase gitops.ObjectID `json:"pod_base,omitempty"`
	// LentHooks names the user's git hooks that the pod has copies of.
	LentHooks []string `json:"lent_hooks,omitempty"`
	// Squash is the last squash merge since a sync. git's history doesn't tell of it.
	Squash Squash `json:"squash,omitzero"`
	// Landed is the last merge that kept the session's own commits.
	Landed Landed `json:"landed,omitzero"`
	// Conflicted are the files that the last sync left in conflict, and Undecided
	// those that have no markers to show it, until the next commit.
	Conflicted []string `json:"conflicted,omitempty"`
	Undecided  []string `json:"undecided,omitempty"`
	// Unresolved says that the index is still as a sync's conflict left it.
	Unresolved bool `json:"unresolved,omitempty"`
	// PodMerging says that the pod has been given the merge that a sync left.
	PodMerging bool `json:"pod_merging,omitempty"`
	// Submodules holds those whose files have been checked out, by path.
	Submodules map[string]Submodule `json:"submodules,omitempty"`

	// Intent is a command of several steps that has begun, and not yet ended.
	Intent *Intent `json:"intent,omitempty"`

	Turns []Turn `json:"turns"`
	// LastCheckpoint names the newest of the pod's checkpoints that is among Turns.
	LastCheckpoint string `json:"last_checkpoint,omitempty"`
	// CheckpointsSince is the tip that the checkpoints not yet among Turns were taken after, if it isn't HostTip.
	CheckpointsSince gitops.ObjectID `json:"checkpoints_since,omitempty"`

	// RemovedTip is where the branch was at removal, and HadUnsaved says that the removal needed force.
	RemovedTip gitops.ObjectID `json:"removed_tip,omitempty"`
	HadUnsaved bool            `json:"had_unsaved,omitempty"`
	// Kept is a commit of the files as they were at removal, and KeptWhole says that the worktree was kept too.
	Kept      gitops.ObjectID `json:"kept,omitempty"`
	KeptWhole bool            `json:"kept_whole,omitempty"`

	// ForkedAt is the commit that the branch began at, if the user chose one, or copied another session.
	ForkedAt gitops.ObjectID `json:"forked_at,omitempty"`
	Upstream Upstream        `json:"upstream,omitzero"`
	// Issue is the number of the one that is the session's task.
	Issue int `json:"issue,omitempty"`
	// Budget is the last that a launch was given, with zero for none. If it is nil, the setting applies.
	Budget *float64 `json:"budget,omitempty"`
	// Folders says where each harness has been started. One that it lacks has only run at the top.
	Folders map[string]Folders `json:"folders,omitempty"`

	Launch LaunchFacts `json:"launch,omitzero"`

	// OnEngine names the one that the session runs on. It is empty for this computer's.
	OnEngine string `json:"engine,omitempty"`
	Mirror   Mirror `json:"mirror,omitzero"`
}

// Folders are the folder that a harness was last started in, and that of the conversation which it had before.
type Folders struct {
	Latest  string    `json:"latest"`
	Since   time.Time `json:"since"`
	Earlier string    `json:"earlier"`
}

// Of returns the folder of a conversation that was last added to at that time.
func (f Folders) Of(modified time.Time) string {
	if modified.Before(f.Since) {
		return f.Earlier
	}
	return f.Latest
}

// A Squash is a tip of the session's, and the commit that it landed as.
type Squash struct {
	Tip    gitops.ObjectID `json:"tip"`
	Commit gitops.ObjectID `json:"commit"`
}

// Landed is a tip of the session's that went into the base, and the last of other people's commits in it.
type Landed struct {
	Tip    gitops.ObjectID `json:"tip"`
	Others gitops.ObjectID `json:"others"`
}

// LaunchFacts are what was in force at the session's latest launch.
type LaunchFacts struct {
	Harness        string `json:"harness"`
	HarnessVersion string `json:"harness_version"`
	// Git is the value of the git setting.
	Git       string `json:"git"`
	RulesHash string `json:"rules_hash"`
	HooksHash string `json:"hooks_hash"`
	// Model is the one that the user chose for the last agent. It is empty for the harness's default.
	Model string `json:"model,omitempty"`
	// Task is what `git omh run` asked for.
	Task string `json:"task,omitempty"`
	// CountsFailures says that the pod keeps count of the agent's commands that fail.
	CountsFailures bool `json:"counts_failures,omitempty"`
	// SetUp says that the setup command has succeeded in this worktree.
	SetUp bool `json:"set_up,omitempty"`
}

func readRecord(path string) (Record, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return Record{}, err
	}
	var record Record
	if err := json.Unmarshal(content, &record); err != nil {
		return Record{}, damagedRecord(path, err)
	}
	if record.Version > recordVersion {
		return Record{}, notice.Errorf("the session was made by a newer omh").At(path, 0).Hinting("upgrade git omh")
	}
	if record.Name == "" || record.Phase != Creating && len(record.Turns) == 0 {
		return Record{}, damagedRecord(path, errors.New("it lacks a name or a first turn"))
	}
	return record, nil
}

func damagedRecord(path string, cause error) error {
	return notice.Errorf("the session's record is damaged: %w", cause).At(path, 0).
		Hinting("move the file away; the session's branch and worktree stay as ordinary git")
}
