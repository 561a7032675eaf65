package cli

import (
	"cmp"
	"errors"

	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/feature/graph/indexer"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
)

type commitCmd struct {
	sessionArg
	Message string `short:"m" help:"The commit's message. On a terminal the default is to open your editor."`
}

type commitReport struct {
	Session string          `json:"session"`
	Branch  string          `json:"branch"`
	Commit  gitops.ObjectID `json:"commit"`
}

func (c *commitCmd) Run(env *Env) error {
	if c.Message == "" && env.canAsk() && !env.Yes {
		s, changes, err := measure(env, c.Name)
		if err != nil {
			return err
		}
		if changes.Uncommitted > 0 {
			var files []string
			for _, file := range changes.Files {
				files = append(files, file.Path)
			}
			template := s.DefaultMessage(files) + "\n\n# An empty message commits nothing.\n"
			c.Message, err = env.draft(s.Store.Repo.Root, template)
			if err != nil || c.Message == "" {
				return cmp.Or(err, errors.New("the message is empty, so nothing was committed"))
			}
		}
	}
	return env.WithSession(c.Name, func(s *session.Session) error {
		commit, err := s.Commit(env.Ctx, c.Message)
		if err != nil {
			return err
		}
		s.NoteHooksOff(env.Ctx, "pre-commit", "commit-msg", "post-commit")
		return env.Report(commitReport{s.Name, s.Branch(), commit})
	})
}

func (r commitReport) print(p *printer) { p.line("committed %.12s on %s", r.Commit, r.Branch) }

type mergeCmd struct {
	sessionArg
	Squash          bool   `help:"Land it as one commit."`
	Message         string `short:"m" help:"The message of the commits that this makes."`
	RequireVerified bool   `help:"Refuse unless the session's checks passed on exactly these files."`
	// Reviewed is the tree that the review page shows.
	Reviewed string `hidden:""`
}

type mergeReport struct {
	Session string `json:"session"`
	session.Landing

	// remarks are notices that are too common to have a line of their own.
	remarks string
}

func (c *mergeCmd) Run(env *Env) error {
	return env.WithSession(c.Name, func(s *session.Session) error {
		options := review.LandOptions{Squash: c.Squash, Message: c.Message, RequireVerified: c.RequireVerified}
		options.Reviewed = gitops.ObjectID(c.Reviewed)
		remarks := ""
		release := env.holding(func(n notice.Notice) bool {
			remark := mergeRemark(n)
			remarks += remark
			return remark != ""
		})
		landing, err := review.Land(env.Ctx, s, options)
		release()
		if err != nil && !errors.Is(err, review.ErrNotNoted) {
			return err
		}
		return errors.Join(env.Report(mergeReport{s.Name, landing, remarks}), err)
	})
}

func mergeRemark(n notice.Notice) string {
	switch {
	case n.Code == "unverified" && n.Hint == "": // a verdict that failed, or is stale, keeps its line
		return "; s verify was not run"
	case n.Code == "hooks-off":
		return "; git hooks were off"
	}
	return ""
}

func (r mergeReport) print(p *printer) {
	branch := cmp.Or(r.Branch, "HEAD")
	if r.Commit == r.Before {
		p.line("%s has nothing that %s lacks", r.Session, branch)
	} else {
		p.line("landed %s on %s as %.12s: %s%s", r.Session, branch, r.Commit, diffSize(r.Files), r.remarks)
	}
}

type pushCmd struct {
	sessionArg
	pushFlags
}

type pushFlags struct {
	As     string `placeholder:"BRANCH" help:"The branch to push to, from now on. The default is omh/NAME."`
	Remote string `help:"Where to push, from now on. The default is where the base branch goes."`
	Force  bool   `help:"Replace commits that the session has had, after an amend or a rebase."`
}

func (f pushFlags) options(env *Env) session.PushOptions {
	return session.PushOptions{Remote: f.Remote, As: f.As, Force: f.Force, In: env.In, Progress: env.gitErrors()}
}

type pushReport struct {
	Session string          `json:"session"`
	Branch  string          `json:"branch"`
	Commit  gitops.ObjectID `json:"commit"`
}

func (c *pushCmd) Run(env *Env) error {
	s, changes, err := standing(env, c.Name)
	if err != nil {
		return err
	}
	if err := s.Push(env.Ctx, changes, c.options(env)); err != nil {
		return err
	}
	return env.Report(pushReport{s.Name, s.Upstream.Branch, changes.Tip})
}

func (r pushReport) print(p *printer) { p.line("pushed %s at %.12s", r.Branch, r.Commit) }

type sessionSyncCmd struct {
	sessionArg
	Pushed bool `help:"Bring in what others have added to the branch that the session is pushed to, and not the base."`
}

type sessionSyncReport struct {
	Session string `json:"session"`
	session.Synced
	// Told says how the agent hears of it. It is empty if there is nothing to tell.
	Told session.Delivery `json:"told"`
}

func (c *sessionSyncCmd) Run(env *Env) error {
	return env.WithSession(c.Name, func(s *session.Session) error {
		before := s.BaseCommit
		sync := s.Sync
		if c.Pushed {
			sync = s.SyncPushed
		}
		synced, err := sync(env.Ctx)
		if err != nil {
			return err
		}
		if indexer.HasGraph(s) {
			indexer.FollowBase(env.Ctx, s, env.Notify)()
		}
		r := sessionSyncReport{Session: s.Name, Synced: synced}
		if s.BaseCommit != before || synced.Commits > 0 {
			r.Told, err = s.TellOfSync(env.Ctx, before, synced)
		}
		if err != nil {
			r.Told = ""
			env.Notify(notice.New("sync-untold", "the agent of %s has not been told of the sync: %v", s.Name, err).
				Hinting("tell it yourself, with git omh s send %s", s.Name))
		}
		conflicts := notice.New("conflicts", "conflicts are left in %s", notice.Some(synced.Conflicts, 10))
		if r.Told == session.Delivered {
			env.Notify(conflicts.Hinting("the agent has started on them; git omh s wait %s", s.Name))
		} else if len(synced.Conflicts) > 0 {
			env.Notify(conflicts.Hinting(`ask the agent to resolve them: git omh s send %s "Resolve them"`, s.Name))
		}
		return env.Report(r)
	})
}

func (r sessionSyncReport) print(p *printer) {
	if r.Commits == 0 {
		p.line("%s is up to date", r.Session)
	} else {
		p.line("brought %s into %s", notice.Count(r.Commits, "commit"), r.Session)
	}
}
