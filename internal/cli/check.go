package cli

import (
	"errors"

	"github.com/git-omh/git-omh/internal/catalogue/check"
	"github.com/git-omh/git-omh/internal/catalogue/precommit"
	"github.com/git-omh/git-omh/internal/notice"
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
	if c.Staged {
		return reportCheck(env, check.Staged(env.Ctx, "."), "")
	}
	w, faults := env.Workspace()
	result := check.Here(env.Ctx, env.Home, w, faults)
	result.Faults = errors.Join(result.Faults, adapterFaults(env))
	return reportCheck(env, result, "no faults in the settings, hooks and catalogue")
}

func reportCheck(env *Env, result check.Result, passed string) error {
	env.NotifyAll(result.Notices)
	faults := result.Faults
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
