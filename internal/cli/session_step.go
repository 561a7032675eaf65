package cli

import (
	"context"
	"fmt"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

type turnsCmd struct{ sessionArg }

type turnsReport struct {
	Session string                `json:"session"`
	Turns   []session.TurnSummary `json:"turns"`
}

func (c *turnsCmd) Run(env *Env) error {
	return env.WithSession(c.Name, func(s *session.Session) error {
		turns, err := s.History(env.Ctx)
		if err != nil {
			return err
		}
		return env.Report(turnsReport{s.Name, turns})
	})
}

func (r turnsReport) print(p *printer) {
	var rows [][]string
	for _, turn := range r.Turns {
		state := either(turn.Current, "current", either(turn.Undone, "undone", ""))
		rows = append(
			rows,
			[]string{
				fmt.Sprint(turn.Number),
				string(turn.Kind),
				age(turn.Time),
				turn.Commit.Short(),
				state,
				notice.Some(pathsOf(turn.Files), 3),
			},
		)
	}
	p.table([]string{"TURN", "KIND", "AGE", "COMMIT", "", "FILES"}, rows)
}

func pathsOf(files []gitops.FileChange) []string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Path
	}
	return names
}

type stepFlags struct {
	sessionArg
	DryRun bool `help:"List the files that would change, and change none."`
}

type (
	undoCmd struct{ stepFlags }
	redoCmd struct{ stepFlags }
)

func (c *undoCmd) Run(env *Env) error { return c.step(env, (*session.Session).Undo) }

func (c *redoCmd) Run(env *Env) error { return c.step(env, (*session.Session).Redo) }

type stepReport struct {
	Session string `json:"session"`
	session.Step
}

func (f *stepFlags) step(env *Env, move func(*session.Session, context.Context, bool) (session.Step, error)) error {
	return env.WithSession(f.Name, func(s *session.Session) error {
		step, err := move(s, env.Ctx, f.DryRun)
		if err != nil {
			return err
		}
		if err := s.TellOfStep(step); err != nil {
			env.Notify(notice.New("step-untold", "the agent of %s has not been told: %v", s.Name, err).
				Hinting("tell it yourself, with git omh s send %s", s.Name))
		}
		return env.Report(stepReport{s.Name, step})
	})
}

func (r stepReport) print(p *printer) {
	p.line("the files of %s %s as at turn %d; its commits stay as they are",
		r.Session, either(r.DryRun, "would be", "are"), r.To.Number)
	for _, file := range r.Files {
		p.line("  %s (+%d -%d)", file.Path, file.Added, file.Deleted)
	}
	if r.Saved != "" {
		p.line("what was there is saved as %.12s", r.Saved)
	}
}
