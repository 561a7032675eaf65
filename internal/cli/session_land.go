package cli

import (
	"cmp"
	"errors"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
)

func (e *Env) noteHooksOff(s *session.Session) {
	e.Notify(notice.New("hooks-off", "git hooks are off for this, since the agent may have written what they run").
		Hinting("they run for a commit made in the pod: git omh s shell %s", s.Name))
}

type commitCmd struct {
	sessionArg
	Message string `short:"m" help:"The commit's message. On a terminal the default is to open your editor."`
}

type commitReport struct {
	Session string `json:"session"`
	Branch  string `json:"branch"`
	Commit  string `json:"commit"`
}

func (c *commitCmd) Run(env *Env) error {
	if c.Message == "" && env.canAsk() && !env.Yes {
		s, changes, err := measure(env, c.Name)
		if err != nil {
			return err
		}
		if changes.Uncommitted > 0 {
			if c.Message, err = env.draft(s.Store.Repo.Root, s.DefaultMessage()+"\n\n# An empty message commits nothing.\n"); err != nil || c.Message == "" {
				return cmp.Or(err, errors.New("the message is empty, so nothing was committed"))
			}
		}
	}
	return env.WithSession(c.Name, func(s *session.Session) error {
		commit, err := s.Commit(env.Ctx, c.Message)
		if err != nil {
			return err
		}
		env.noteHooksOff(s)
		return env.Report(commitReport{s.Name, s.Branch(), commit})
	})
}

func (r commitReport) print(p *printer) { p.line("committed %.12s on %s", r.Commit, r.Branch) }

type mergeCmd struct {
	sessionArg
	Squash  bool   `help:"Land it as one commit."`
	Message string `short:"m" help:"The message of the commits that this makes."`
	mergeGate
}

type mergeReport struct {
	Session string `json:"session"`
	session.Landing
}

func (c *mergeCmd) Run(env *Env) error {
	return env.WithSession(c.Name, func(s *session.Session) error {
		changes, err := s.Changes(env.Ctx)
		if err != nil {
			return err
		}
		env.NotifyAll(changes.Hazards)
		if err := c.before(env, s, changes); err != nil {
			return err
		}
		landing, err := s.Merge(env.Ctx, c.Squash, c.Message)
		if err != nil {
			return err
		}
		if landing.Commit != landing.Before {
			env.noteHooksOff(s)
			err = c.after(env, s, landing)
		}
		return errors.Join(env.Report(mergeReport{s.Name, landing}), err)
	})
}

func (r mergeReport) print(p *printer) {
	if branch := cmp.Or(r.Branch, "HEAD"); r.Commit == r.Before {
		p.line("%s has nothing that %s lacks", r.Session, branch)
	} else {
		p.line("landed %s on %s as %.12s: %s", r.Session, branch, r.Commit, diffSize(r.Files))
	}
}

type pushCmd struct {
	sessionArg
	Remote string `help:"Where to push. The default is where the base branch goes."`
	Force  bool   `help:"Replace what you pushed before, after an amend or a rebase."`
}

type pushReport struct {
	Session string `json:"session"`
	Branch  string `json:"branch"`
	Commit  string `json:"commit"`
}

func (c *pushCmd) Run(env *Env) error {
	s, changes, err := measure(env, c.Name)
	if err != nil {
		return err
	}
	args, err := s.PushCommand(env.Ctx, c.Remote, c.Force)
	if err != nil {
		return err
	}
	if changes.Uncommitted > 0 {
		env.Notify(notice.New("uncommitted", "the uncommitted changes to %s are not pushed", notice.Count(changes.Uncommitted, "file")).Hinting("git omh s commit %s", s.Name))
	}
	env.noteHooksOff(s)
	if config, _ := s.Store.Config(env.Ctx); config["filter.lfs.clean"] != "" {
		env.Notify(notice.New("lfs-not-pushed", "with hooks off, no LFS object is uploaded").Hinting("git lfs push REMOTE %s", s.Branch()))
	}
	push := s.Store.Repo.Command(env.Ctx, args...)
	push.Stdin, push.Stdout, push.Stderr = env.In, env.Err, env.Err
	if err := push.Run(); err != nil {
		return notice.Errorf("git push: %w", err).Hinting("after an amend or a rebase, pass --force")
	}
	return env.Report(pushReport{s.Name, s.Branch(), changes.Tip})
}

func (r pushReport) print(p *printer) { p.line("pushed %s at %.12s", r.Branch, r.Commit) }

type sessionSyncCmd struct{ sessionArg }

type sessionSyncReport struct {
	Session string `json:"session"`
	session.Synced
}

func (c *sessionSyncCmd) Run(env *Env) error {
	return env.WithSession(c.Name, func(s *session.Session) error {
		synced, err := s.Sync(env.Ctx)
		if err != nil {
			return err
		}
		if len(synced.Conflicts) > 0 {
			env.Notify(notice.New("conflicts", "conflicts are left in %s", notice.Some(synced.Conflicts, 10)).
				Hinting("ask the agent to resolve them: git omh %s -s %s", s.Launch.Harness, s.Name))
		}
		return env.Report(sessionSyncReport{s.Name, synced})
	})
}

func (r sessionSyncReport) print(p *printer) {
	if r.Commits == 0 {
		p.line("%s is up to date", r.Session)
	} else {
		p.line("brought %s into %s", notice.Count(r.Commits, "commit"), r.Session)
	}
}
