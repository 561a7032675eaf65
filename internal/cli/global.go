package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/catalogue/check"
	"github.com/git-omh/git-omh/internal/catalogue/global"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/workspace"
)

type globalCmd struct {
	Status globalStatusCmd `cmd:"" default:"1" help:"Show the sources and the load points. This is the default."`
	Apply  globalApplyCmd  `cmd:"" help:"Write the composed file, and link each installed harness to it."`
	Check  globalCheckCmd  `cmd:"" help:"Validate the budget, duplicates and drift."`
	Off    globalOffCmd    `cmd:"" help:"Remove the links, and put back what was there."`
}

const optInHint = "git omh config set compose_roots FOLDER, and git omh config set scopes TAG"

// openMachine returns the faults in the user's files beside a machine of whatever was sound.
func openMachine(env *Env) (*global.Machine, error) {
	personal, profile, faults := workspace.Personal(env.Home)
	env.NotifyAll(slices.Concat(personal.Notices, profile.Scoped.Notices))
	machine, err := global.Open(env.Home, personal, profile)
	if err != nil {
		return nil, errors.Join(faults, err)
	}
	return machine, faults
}

type globalStatusCmd struct{}

type globalReport struct {
	Applied    bool               `json:"applied"`
	File       string             `json:"file"`
	Bytes      int                `json:"bytes"`
	Budget     compose.Budget     `json:"budget"`
	Rules      []compose.Entry    `json:"rules"`
	LoadPoints []global.LoadPoint `json:"load_points"`

	machine *global.Machine
}

func (*globalStatusCmd) Run(env *Env) error {
	m, err := openMachine(env)
	if err != nil {
		return err
	}
	if m.OptedIn() {
		env.NotifyAll(slices.Concat(m.CheckBudget(), m.Drift()))
	}
	rules := slices.DeleteFunc(slices.Clone(m.Profile.Entries),
		func(e compose.Entry) bool { return e.Kind != compose.Rules || e.Tier == compose.FromOmh })
	return env.Report(
		globalReport{global.Applied(env.Home), global.File(env.Home), len(m.Text()), m.Budget(), rules, m.Points, m})
}

func (r globalReport) print(p *printer) {
	label := r.machine.Home.Label
	if !r.machine.OptedIn() {
		p.line("not set up; to begin: %s", optInHint)
		return
	}
	size := fmt.Sprintf("%d bytes", r.Bytes)
	if r.Budget.Bytes > 0 {
		size += fmt.Sprintf(" of the %d that %s allows", r.Budget.Bytes, r.Budget.Of)
	}
	p.line("%s: %s; %s", label(r.File), either(r.Applied, "applied", "not applied"), size)
	var rules, points [][]string
	for _, entry := range r.Rules {
		rules = append(rules, []string{entry.Name, string(entry.Tier), string(entry.State), entry.Reason})
	}
	for _, point := range r.LoadPoints {
		state := either(point.Linked, "linked", either(point.Installed, "not linked", "not installed"))
		if point.Copy && point.Installed {
			state = either(point.Linked, "copied", "not copied")
		}
		points = append(
			points,
			[]string{
				point.Title,
				label(point.Path),
				either(point.Budget == 0, "", strconv.Itoa(point.Budget)),
				state + either(point.Unproved, " (unproved)", ""),
			},
		)
	}
	p.line("")
	p.table([]string{"RULES", "FROM", "STATE", "WHY"}, rules)
	p.line("")
	p.table([]string{"HARNESS", "LOAD POINT", "BUDGET", "STATE"}, points)
	for _, point := range r.LoadPoints {
		if point.Installed && point.Tier != "" {
			p.line("%s's tier is %s", point.Title, point.Tier)
		}
	}
}

type globalCheckCmd struct{}

func (*globalCheckCmd) Run(env *Env) error {
	m, faults := openMachine(env)
	var findings []notice.Notice
	if m != nil && m.OptedIn() {
		var checkout []string
		if place, err := env.Place(); err == nil {
			checkout = append(checkout, place.Repo.Root)
		}
		findings = slices.Concat(m.OutOfScope(), m.CheckBudget(), m.Duplicates(checkout...), m.Drift())
	}
	passed := "the rules fit, repeat no repository's, and are as applied"
	if m != nil && !global.Applied(env.Home) {
		passed = either(m.OptedIn(), "the rules fit and repeat no repository's; they are not applied",
			"nothing to check, since global rules are not set up")
	}
	return reportCheck(env, check.Judge(findings, faults), passed)
}
