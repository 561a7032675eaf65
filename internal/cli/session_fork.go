package cli

import (
	"cmp"

	"github.com/git-omh/git-omh/internal/session"
)

type forkCmd struct {
	sessionArg
	As string `placeholder:"NAME" help:"The new session's name. The default is the next number."`
}

type forkReport struct {
	Session string `json:"session"`
	From    string `json:"from"`
	Branch  string `json:"branch"`
	Path    string `json:"path"`

	harness string
}

func (c *forkCmd) Run(env *Env) error {
	if c.As != "" {
		if err := session.CheckName(c.As); err != nil {
			return err
		}
	}
	return env.WithSession(c.Name, func(s *session.Session) error {
		twin, err := s.Copy(env.Ctx, c.As)
		if err != nil {
			return err
		}
		return env.Report(forkReport{twin.Name, s.Name, twin.Branch(), twin.Dir(), twin.Launch.Harness})
	})
}

func (r forkReport) print(p *printer) {
	p.line("forked %s as %s; git omh %s -s %[2]s goes on from there", r.From, r.Session, cmp.Or(r.harness, "claude"))
}
