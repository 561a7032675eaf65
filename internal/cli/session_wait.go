package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/overview"
)

type waitCmd struct {
	Names   []string      `arg:"" optional:"" name:"session" predict:"session" help:"The sessions, of which the first to need you ends the wait. The default is all that are working, or else the one you are in, or the latest."`
	Timeout time.Duration `placeholder:"DURATION" help:"Give up after this long, with status 1."`
}

type waitReport struct{ overview.Facts }

func (c *waitCmd) Run(env *Env) error {
	if c.Timeout < 0 {
		return notice.Usagef("--timeout is negative").Hinting("give a duration such as 10m")
	}
	sessions, err := c.sessions(env)
	if err != nil {
		return err
	}
	ctx := env.Ctx
	if c.Timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	s, probe, err := session.AwaitFirst(ctx, sessions)
	if errors.Is(err, context.DeadlineExceeded) {
		var names []string
		for _, s := range sessions {
			names = append(names, s.Name)
		}
		return notice.Errorf("still working after %s: %s", c.Timeout, strings.Join(names, ", ")).
			Hinting("wait again, or look with git omh s attach %s", names[0])
	} else if err != nil {
		return err
	}
	// A script goes on with plain git, so the branch must be current.
	if err := launch.Collect(env.Ctx, s); err != nil {
		return err
	}
	return env.Report(waitReport{overview.Describe(s, probe)})
}

func (c *waitCmd) sessions(env *Env) (sessions []*session.Session, err error) {
	place, err := env.Place()
	if err != nil {
		return nil, err
	}
	names := c.Names
	if names == nil && place.Inside == "" {
		sessions, err = place.Sessions.List(env.Ctx)
		sessions = slices.DeleteFunc(sessions, func(s *session.Session) bool {
			return s.Reported(s.Probe(env.Ctx)).Need != wire.Working
		})
		if len(sessions) > 0 || err != nil {
			return sessions, err
		}
	}
	if names == nil {
		names = []string{""}
	}
	for _, name := range names {
		s, err := place.Session(env.Ctx, name)
		if err != nil {
			return nil, err
		}
		sessions = append(sessions, s)
	}
	return sessions, nil
}

func (r waitReport) print(p *printer) {
	p.line("%s %s", r.Name, r.Need)
	if r.Message != "" {
		p.text("│ " + strings.ReplaceAll(r.Message, "\n", "\n│ ") + "\n")
	}
}
