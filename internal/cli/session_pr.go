package cli

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/proposal"
	"github.com/git-omh/git-omh/internal/workspace/forge"
)

type prCmd struct {
	sessionArg
	pushFlags
	Title    string `xor:"title" help:"Its title. The default for a new one is the session's task."`
	Draft    bool   `xor:"draft" help:"Open it as a draft."`
	Feedback bool   `xor:"title,draft" help:"Push nothing, and give the agent the open review comments and the failing checks."`
	DryRun   bool   `help:"With --feedback, print the message and send nothing."`
}

type prReport struct {
	Session string `json:"session"`
	proposal.Result
}

func (c *prCmd) Run(env *Env) error {
	if c.Feedback {
		return c.feedback(env)
	}
	if c.DryRun {
		return notice.Usagef("--dry-run goes with --feedback").Hinting("git omh s report prints the body")
	}
	s, changes, err := standing(env, c.Name)
	if err != nil {
		return err
	}
	options := proposal.Options{Push: c.options(env), Title: c.Title, Draft: c.Draft, Prices: env.prices()}
	result, err := proposal.Submit(env.Ctx, s, changes, options)
	if err != nil {
		return err
	}
	return env.Report(prReport{s.Name, result})
}

func (r prReport) print(p *printer) {
	if r.Number != 0 {
		p.line("%s #%d: %s", either(r.Created, "opened", "updated"), r.Number, r.URL)
		return
	}
	p.line("pushed %s; open its pull request at %s", r.Branch, cmp.Or(r.URL, "your forge"))
	p.line("git omh s report %s prints a description for it", r.Session)
}

type feedbackReport struct {
	Session string `json:"session"`
	Number  int    `json:"number"`
	Reviews int    `json:"reviews"`
	Checks  int    `json:"checks"`
	// Message is empty if there is nothing to tell, and Delivery if it wasn't sent.
	Message  string           `json:"message"`
	Delivery session.Delivery `json:"delivery,omitempty"`
}

func (c *prCmd) feedback(env *Env) error {
	s, err := env.Session(c.Name)
	if err != nil {
		return err
	}
	pull, found, err := proposal.Feedback(env.Ctx, s)
	if err != nil {
		return err
	}
	r := feedbackReport{Session: s.Name, Number: pull.Number, Reviews: len(found.Reviews), Checks: len(found.Checks)}
	if r.Reviews+r.Checks > 0 {
		asked := fmt.Sprintf("Address this feedback on pull request #%d, and commit the result.", pull.Number)
		r.Message = forge.Message(asked, slices.Concat(found.Reviews, found.Checks))
	}
	if r.Message != "" && !c.DryRun {
		if r.Delivery, err = env.deliver(s, r.Message); err != nil {
			return err
		}
	}
	return env.Report(r)
}

func (r feedbackReport) print(p *printer) {
	switch {
	case r.Message == "":
		p.line("#%d has no open review comment and no failing check", r.Number)
	case r.Delivery == "":
		p.text(r.Message + "\n")
	default:
		p.line("#%d has %s and %s", r.Number,
			notice.Count(r.Reviews, "open review comment"), notice.Count(r.Checks, "failing check"))
		sendReport{r.Session, r.Delivery}.print(p)
	}
}
