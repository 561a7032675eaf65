// Package check validates settings, hooks and the catalogue, and decides which
// findings are faults. A launch only warns of some that fail a check.
package check

import (
	"context"
	"errors"
	"slices"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/catalogue/global"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// A Result is what a check found.
type Result struct {
	Notices []notice.Notice
	// Faults joins every error.
	Faults error
}

// Judge counts rules that are over budget, repeated or not as applied among the faults, and keeps the other notices.
func Judge(notices []notice.Notice, faults error) Result {
	result := Result{Faults: faults}
	for _, n := range notices {
		if slices.Contains([]string{compose.OverBudget, compose.Duplicated, global.Drifted}, n.Code) {
			result.Faults = errors.Join(result.Faults, n.AsError())
		} else {
			result.Notices = append(result.Notices, n)
		}
	}
	return result
}

// Staged checks what the next commit of the repository at dir will hold, and nothing else.
func Staged(ctx context.Context, dir string) Result {
	repo, err := gitops.Discover(ctx, dir)
	if err != nil {
		return Result{Faults: err}
	}
	return Judge(workspace.CheckStaged(ctx, repo))
}

// Here checks a workspace, given the faults that resolving it gave. Outside a
// repository it checks the personal settings and the catalogue.
func Here(ctx context.Context, h home.Home, w *workspace.Workspace, faults error) Result {
	if workspace.OutsideRepository(faults) {
		return personal(h)
	}
	if w == nil {
		return Result{Faults: faults}
	}
	profile, err := w.ProfileFor(ctx, nil)
	notices := slices.Concat(w.Notices(), profile.Notices, harnessBudgets(w, profile), unreadable(profile),
		globalDrift(h))
	return Judge(notices, errors.Join(faults, err, workflowFaults(w.Settings), errors.Join(profile.Dormant...)))
}

func personal(h home.Home) Result {
	resolved, profile, faults := workspace.Personal(h)
	budget := profile.CheckBudget(profile.Rules, compose.OwnBudget(resolved))
	notices := slices.Concat(resolved.Notices, profile.Notices, budget, unreadable(profile), globalDrift(h))
	return Judge(notices, errors.Join(faults, workflowFaults(resolved), errors.Join(profile.Dormant...)))
}

// workflowFaults leaves out their exit status, since a fault that a check finds is no misuse of the command.
func workflowFaults(resolved *settings.Settings) (faults error) {
	for _, workflow := range resolved.Workflows() {
		for _, fault := range notice.Faults(workflow.Fault) {
			faults = errors.Join(faults, notice.Errorf("%v", fault).Hinting("%s", notice.HintOf(fault)))
		}
	}
	return faults
}

// unreadable names each command and subagent that a launch would drop for its front matter.
func unreadable(profile *compose.Profile) (notices []notice.Notice) {
	for _, d := range slices.Concat(profile.Commands, profile.Subagents) {
		front, _ := textfile.SplitFrontMatter(d.Text)
		if _, err := textfile.FrontMatterFields(front, d.File); err != nil {
			notices = append(notices, notice.New("dropped", "a harness that needs it translated drops %v", err).
				Hinting("%s", notice.HintOf(err)))
		}
	}
	return notices
}

// harnessBudgets checks the cap of each harness that has a session here.
func harnessBudgets(w *workspace.Workspace, profile *compose.Profile) []notice.Notice {
	var notices []notice.Notice
	sessions, _ := w.Sessions.All() // git omh s ls reports a damaged one
	seen := map[string]bool{}
	for _, s := range sessions {
		if seen[s.Launch.Harness] {
			continue
		}
		seen[s.Launch.Harness] = true
		if adapter, err := adapters.Load(w.Home, s.Launch.Harness); err == nil {
			notices = append(notices, adapter.CheckBudget(profile)...)
		}
	}
	return notices
}

// globalDrift leaves faults to the rest of the check, which reads the same files.
func globalDrift(h home.Home) []notice.Notice {
	if !global.Applied(h) {
		return nil
	}
	resolved, profile, faults := workspace.Personal(h)
	machine, err := global.Open(h, resolved, profile)
	if faults != nil || err != nil {
		return nil
	}
	return machine.Drift()
}
