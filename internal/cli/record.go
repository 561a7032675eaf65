package cli

import (
	"fmt"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/cost"
	"github.com/git-omh/git-omh/internal/session/review"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

type recordVerbs struct {
	Verify  verifyCmd  `cmd:"" group:"Record" help:"Run the check hooks in the pod, and tie the verdict to the files as they stand."`
	Report  reportCmd  `cmd:"" group:"Record" help:"Print Markdown for a pull request: task, changes, checks, risks and cost."`
	Compare compareCmd `cmd:"" group:"Record" help:"Put two sessions side by side."`
	Stats   statsCmd   `cmd:"" group:"Record" help:"Show the tokens that the session used, and the bytes that distil saved."`
	Handoff handoffCmd `cmd:"" group:"Record" help:"Print what the session's next agent will be told of its work so far."`
	Export  exportCmd  `cmd:"" group:"Record" help:"Write the session's record as a redacted archive, or check one."`
}

// prices are personal, so a fault in a repository's settings doesn't keep anyone from reading a record.
func (e *Env) prices() map[string]settings.Price { return pricesIn(e.Home, e.Notify) }

func pricesIn(h home.Home, notify func(notice.Notice)) map[string]settings.Price {
	personal, _, err := workspace.Personal(h)
	if err != nil {
		notify(
			notice.New("settings-fault", "your settings or catalogue have a fault, so prices may be missing").
				Hinting("git omh check"),
		)
	}
	return personal.Prices
}

func (e *Env) record(name string) (*session.Session, *review.Summary, error) {
	s, err := e.Session(name)
	if err != nil {
		return nil, nil, err
	}
	r, err := review.Of(e.Ctx, s, e.prices())
	return s, r, err
}

func (e *Env) gatewayLog(name string) (*session.Session, traffic.Log, error) {
	s, err := e.Session(name)
	if err != nil {
		return nil, nil, err
	}
	s.PullRecords(e.Ctx)
	log, err := review.GatewayLog(s)
	return s, log, err
}

type reportCmd struct{ sessionArg }

type recordReport struct {
	*review.Summary
	Markdown string `json:"markdown"`
}

func (c *reportCmd) Run(env *Env) error {
	_, r, err := env.record(c.Name)
	if err != nil {
		return err
	}
	return env.Report(recordReport{r, r.Markdown()})
}

func (r recordReport) print(p *printer) { p.text(r.Markdown) }

type statsCmd struct{ sessionArg }

type statsReport struct {
	Session string `json:"session"`
	review.Stats
}

func (c *statsCmd) Run(env *Env) error {
	s, log, err := env.gatewayLog(c.Name)
	if err != nil {
		return err
	}
	return env.Report(statsReport{s.Name, review.StatsOf(s, log, env.prices())})
}

func (r statsReport) print(p *printer) {
	priced := r.Estimate.Amount != nil
	row := func(m cost.Model) []string {
		u := m.Usage
		return []string{
			m.Title(),
			fmt.Sprint(u.Replies),
			u.Input.String(),
			u.Output.String(),
			u.CacheRead.String(),
			u.CacheWrite.String(),
			either(priced, m.Estimate.String(), ""),
		}
	}
	var rows [][]string
	for _, model := range r.Models {
		rows = append(rows, row(model))
	}
	if len(rows) > 1 {
		rows = append(rows, row(cost.Model{Name: "total", Usage: r.Usage, Estimate: r.Estimate}))
	}
	if rows == nil {
		p.line("no model has replied to %s", r.Session)
	} else {
		p.table(
			[]string{
				"MODEL",
				"REPLIES",
				"INPUT",
				"OUTPUT",
				"CACHE READ",
				"CACHE WRITE",
				either(priced, "ESTIMATE", ""),
			},
			rows,
		)
		p.line("")
		p.line(
			"%s",
			either(priced, "The estimate is from your own prices, and is not a bill.",
				"The cost is unknown: your settings have no [prices.MODEL] for these."),
		)
	}
	if r.Distil != nil {
		p.line("distil shortened %s, and saved %d of %d bytes.",
			notice.Count(r.Distil.Outputs, "output"), r.Distil.Saved(), r.Distil.Before)
	}
}

type handoffCmd struct{ sessionArg }

type handoffReport struct {
	Session string `json:"session"`
	Block   string `json:"block"`
}

func (c *handoffCmd) Run(env *Env) error {
	s, err := env.Session(c.Name)
	if err != nil {
		return err
	}
	block, err := review.Handoff(s)
	if err != nil {
		return err
	}
	if block == "" {
		env.Notify(
			notice.New("no-handoff", "nothing is recorded for %s, so its next agent starts with no handoff", s.Name))
	}
	return env.Report(handoffReport{s.Name, block})
}

func (r handoffReport) print(p *printer) { p.text(r.Block) }
