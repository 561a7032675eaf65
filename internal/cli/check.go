package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/catalogue/global"
	"github.com/git-omh/git-omh/internal/catalogue/precommit"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
)

type checkCmd struct {
	Staged  bool `xor:"mode" help:"Judge what the next commit will hold, and nothing else."`
	Install bool `xor:"mode" help:"Add check --staged to this repository's pre-commit hook."`
}

type checkReport struct {
	OK     bool    `json:"ok"`
	Faults []fault `json:"faults"`

	// passed is what to print when there is no fault.
	passed string
}

type fault struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
	Hint string `json:"hint,omitempty"`
}

func (c *checkCmd) Run(env *Env) error {
	if c.Install {
		return installCheck(env)
	}
	notices, faults := c.judge(env)
	if !c.Staged {
		faults = errors.Join(faults, adapterFaults(env))
	}
	return reportCheck(env, notices, faults, either(c.Staged, "", "no faults in the settings, hooks and catalogue"))
}

// reportCheck counts what the validators found among the faults, and prints the other notices.
func reportCheck(env *Env, notices []notice.Notice, faults error, passed string) error {
	for _, n := range notices {
		if slices.Contains([]string{compose.OverBudget, compose.Duplicated, global.Drifted}, n.Code) {
			faults = errors.Join(faults, asFault(n))
		} else {
			env.Notify(n)
		}
	}
	r := checkReport{OK: faults == nil, Faults: []fault{}, passed: passed}
	for _, err := range notice.Faults(faults) {
		f := fault{Text: err.Error(), Hint: notice.HintOf(err)}
		if placed, ok := errors.AsType[*notice.Error](err); ok && placed.File != "" {
			f.File, f.Line, f.Text = placed.File, placed.Line, placed.Err.Error()
		}
		r.Faults = append(r.Faults, f)
	}
	return errors.Join(env.Report(r), faults)
}

func asFault(n notice.Notice) error {
	return notice.Errorf("%s", strings.TrimRight(n.Text+"\n"+n.Detail, "\n")).Hinting("%s", n.Hint)
}

func (c *checkCmd) judge(env *Env) ([]notice.Notice, error) {
	if c.Staged {
		repo, err := gitops.Discover(env.Ctx, ".")
		if err != nil {
			return nil, err
		}
		return workspace.CheckStaged(env.Ctx, repo)
	}
	w, faults := env.Workspace()
	if workspace.OutsideRepository(faults) {
		resolved, profile, faults := workspace.Personal(env.Home)
		return slices.Concat(resolved.Notices, profile.Notices, profile.CheckBudget(profile.Rules, compose.OwnBudget(resolved)), globalDrift(env)),
			errors.Join(faults, errors.Join(profile.Dormant...))
	} else if w == nil {
		return nil, faults
	}
	profile, err := w.ProfileFor(env.Ctx, nil)
	return slices.Concat(w.Notices(), profile.Notices, harnessBudgets(env, w, profile), globalDrift(env)), errors.Join(faults, err, errors.Join(profile.Dormant...))
}

// harnessBudgets checks the cap of each harness that has a session here.
func harnessBudgets(env *Env, w *workspace.Workspace, profile *compose.Profile) (notices []notice.Notice) {
	sessions, _ := w.Sessions.All() // git omh s ls reports a damaged one
	seen := map[string]bool{}
	for _, s := range sessions {
		if launcher, err := env.Launcher(w, s.Launch.Harness); err == nil && !seen[s.Launch.Harness] {
			seen[s.Launch.Harness] = true
			notices = append(notices, launcher.CheckBudget(profile)...)
		}
	}
	return notices
}

// globalDrift leaves faults to the rest of the check, which reads the same files.
func globalDrift(env *Env) []notice.Notice {
	if !global.Applied(env.Home) {
		return nil
	}
	personal, profile, faults := workspace.Personal(env.Home)
	machine, err := global.Open(env.Home, personal, profile)
	if faults != nil || err != nil {
		return nil
	}
	return machine.Drift()
}

func (r checkReport) print(p *printer) {
	if r.OK && r.passed != "" {
		p.line("%s", r.passed)
	}
}

type installReport struct {
	precommit.Installed
}

func installCheck(env *Env) error {
	place, err := env.Place()
	if err != nil {
		return err
	}
	installed, err := precommit.Install(env.Ctx, place.Repo)
	if err != nil {
		return err
	}
	return env.Report(installReport{installed})
}

func (r installReport) print(p *printer) {
	p.line("%s %s git omh check --staged", r.File, either(r.Changed, "now runs", "already runs"))
	if r.Moved != "" {
		p.line("the hook that was there is %s, and runs after it", r.Moved)
	}
}
