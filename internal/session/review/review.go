// Package review is what a reviewer needs to know of a session: whether it was
// verified, what it risks, what it cost, and what it was refused.
package review

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/feature/guard"
	"github.com/git-omh/git-omh/internal/feature/handoff"
	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A Summary describes one session as it stands. Its text is redacted, and names no path of the host.
type Summary struct {
	Session        string `json:"session"`
	Branch         string `json:"branch"`
	BaseBranch     string `json:"base_branch"`
	Harness        string `json:"harness"`
	HarnessVersion string `json:"harness_version"`
	RulesHash      string `json:"rules_hash"`
	HooksHash      string `json:"hooks_hash"`
	// Model is the one that the user chose. It is empty for the harness's default.
	Model string `json:"model"`
	// Task is what a run was asked to do, or else the session's first prompt. It is empty if neither is known.
	Task string `json:"task"`
	// Run is nil unless a run or a workflow made the session.
	Run *Run `json:"run"`

	// Tree holds the files, committed or not, and Files is how that differs from Fork.
	Fork    gitops.ObjectID     `json:"fork"`
	Tree    gitops.ObjectID     `json:"tree"`
	Files   []gitops.FileChange `json:"files"`
	Commits []session.Commit    `json:"commits"`
	// Uncommitted counts the files that differ from the last commit.
	Uncommitted int `json:"uncommitted"`

	Verification Verification `json:"verification"`
	Risks        []Risk       `json:"risks"`
	Stats
	AllowedHosts    []traffic.HostCount `json:"allowed_hosts"`
	RefusedHosts    []traffic.HostCount `json:"refused_hosts"`
	RefusedCommands []guard.Refusal     `json:"refused_commands"`
	// FailedTools counts the agent's shell commands that failed. It is nil if they weren't counted.
	FailedTools *int `json:"failed_tools"`
}

// Of gathers the summary of a session, which it opens.
func Of(ctx context.Context, s *session.Session, prices map[string]settings.Price) (*Summary, error) {
	changes, err := changesOf(ctx, s)
	if err != nil {
		return nil, err
	}
	r := &Summary{
		Session:         s.Name,
		Branch:          s.Branch(),
		BaseBranch:      s.BaseBranch,
		Task:            TaskOf(s),
		Harness:         s.Launch.Harness,
		HarnessVersion:  s.Launch.HarnessVersion,
		Model:           s.Launch.Model,
		RulesHash:       s.Launch.RulesHash,
		HooksHash:       s.Launch.HooksHash,
		Fork:            changes.Fork,
		Tree:            changes.Tree,
		Files:           changes.Files,
		Uncommitted:     changes.Uncommitted,
		RefusedCommands: guard.ReadRefusals(s.AgentHome()),
	}
	var log traffic.Log
	var faults [5]error
	r.Run, faults[0] = load[Run](runFile(s))
	r.Commits, faults[1] = s.Commits(ctx, changes.Standing)
	r.Verification, faults[2] = VerificationOf(s, changes.Tree)
	r.Risks, faults[3] = risksOf(ctx, s.Store.Repo.Git, changes)
	log, faults[4] = GatewayLog(s)
	r.Stats, r.AllowedHosts, r.RefusedHosts = StatsOf(s, log, prices), log.Allowed(), log.Refused()
	if failed, err := inHome(s, paths.HookState, handoff.FailedCommands); err == nil && s.Launch.CountsFailures {
		r.FailedTools = &failed
	}
	for i := range r.Commits {
		r.Commits[i].Subject = redact.Text(r.Commits[i].Subject)
	}
	return r, errors.Join(faults[:]...)
}

// Refusals counts the requests and commands that were refused.
func (r *Summary) Refusals() int {
	count := len(r.RefusedCommands)
	for _, host := range r.RefusedHosts {
		count += host.Count
	}
	return count
}

// GatewayLog reads all that the session's gateway recorded. The agent chooses host names, so they are redacted.
func GatewayLog(s *session.Session) (traffic.Log, error) {
	log, err := traffic.ReadLog(launch.GatewayLog(s), time.Time{})
	for i, entry := range log {
		log[i].Host, log[i].Reason = redact.Text(entry.Host), redact.Text(entry.Reason)
	}
	return log, err
}

// TaskOf returns what the session was asked to do, redacted, or nothing if that is unknown.
func TaskOf(s *session.Session) string {
	if s.Launch.Task != "" {
		return redact.Text(s.Launch.Task)
	}
	task, _ := inHome(s, paths.HookState, handoff.FirstPrompt) // a record is still of use without it
	return task
}

// Handoff returns the block that the session's next agent would start with.
func Handoff(s *session.Session) (string, error) {
	return inHome(s, paths.HookState, func(root *os.Root) (string, error) { return handoff.Block(root, paths.Work) })
}

// inHome calls read on a folder of the agent's home, given by its path in the pod. One that doesn't exist gives the zero value.
func inHome[T any](s *session.Session, dir string, read func(*os.Root) (T, error)) (value T, err error) {
	home, err := os.OpenRoot(string(s.AgentHome()))
	if err == nil {
		defer home.Close()
		var root *os.Root
		// The final dot makes the kernel refuse a pipe in the folder's place, where opening it would wait.
		if root, err = home.OpenRoot("." + dir[len(paths.Home):] + "/."); err == nil {
			defer root.Close()
			return read(root)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return value, nil
	}
	return value, notice.Errorf("the agent's home: %w", err).
		At(string(s.AgentHome()), 0).
		Hinting("remove %s in git omh s shell %s", dir, s.Name)
}
