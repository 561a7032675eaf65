package launch

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/session"
)

// A choice is the session that a launch has taken.
type choice struct {
	session   *session.Session
	rejoining bool
	// startsAgent is unset for a rejoin, and for a shell or a command.
	startsAgent bool
	// release gives up the claim that keeps a second launch out.
	release func()
	// unlockNew is set while a session that this launch made is still locked, and can be discarded.
	unlockNew func()
}

func (c *choice) abandon(ctx context.Context) error {
	defer c.release()
	if c.unlockNew == nil {
		return nil
	}
	defer c.unlockNew()
	return c.session.Discard(ctx)
}

// Existing returns the session that request would continue, or nil if it would make one. It changes nothing.
func (l *Launcher) Existing(ctx context.Context, request Request) (*session.Session, error) {
	switch {
	case request.Session != "":
		if err := session.CheckName(request.Session); err != nil {
			return nil, err
		}
		all, err := l.Sessions.All()
		at := slices.IndexFunc(all, func(s *session.Session) bool {
			return s.Name == request.Session && s.Phase == session.Ready
		})
		if at < 0 {
			return nil, err
		} else if request.New || request.WithChanges {
			return nil, notice.Usagef("--new, --with-changes, --from, --pr and --issue make a session, and %s exists",
				request.Session).
				Hinting("choose another name, or leave the flag out")
		}
		if l.Engine != "" && l.Engine != all[at].EngineName() {
			return nil, notice.Usagef("%s runs on the engine %s", request.Session, all[at].EngineName()).
				Hinting("leave out --engine; or start from its commits, with --from %s", all[at].Branch())
		}
		return all[at], err
	case request.New || request.WithChanges:
		return nil, nil
	default:
		s, err := l.Continued(ctx, l.Head)
		if s != nil && l.Engine != "" && l.Engine != s.EngineName() {
			return nil, err
		}
		return s, err
	}
}

func (l *Launcher) choose(ctx context.Context, request Request) (*choice, error) {
	if _, err := l.Sessions.List(ctx); err != nil { // clears what a killed omh left
		return nil, err
	}
	s, err := l.Existing(ctx, request)
	if err != nil {
		return nil, err
	}
	if s != nil {
		c, err := l.resume(ctx, s, request)
		if err == nil || request.Session != "" || l.Inside != "" || ctx.Err() != nil {
			return c, err
		}
		l.User.Notify(passedOver(s, err))
	}
	if err := l.placeOn(ctx, l.NewSessionEngine()); err != nil {
		return nil, err
	}
	l.prepareEarly(ctx)
	return l.create(ctx, request)
}

// create makes the request's session, and claims it. It stays locked until its pod is up.
func (l *Launcher) create(ctx context.Context, request Request) (*choice, error) {
	s, unlock, err := l.Sessions.Create(ctx, l.origin(request))
	if err != nil {
		return nil, err
	}
	release, _ := s.Claim()
	return &choice{session: s, release: release, unlockNew: unlock}, nil
}

// passedOver says why a launch that named no session doesn't continue the latest.
func passedOver(s *session.Session, cause error) notice.Notice {
	if errors.Is(cause, errOccupied) {
		return notice.New("session-occupied", "%s has an agent at work, so this launch gets a session of its own",
			s.Name)
	}
	return notice.New("session-broken", "%s can't be continued, so this launch gets a session of its own", s.Name).
		Showing(cause.Error()).Hinting("%s", notice.HintOf(cause))
}

var errOccupied = errors.New("already has an agent at work")

// resume takes an existing session, unless another agent has it or might have it.
func (l *Launcher) resume(ctx context.Context, s *session.Session, request Request) (*choice, error) {
	release, claimed := s.Claim()
	probe := s.Probe(ctx)
	if probe.Refusal != nil {
		release()
		return nil, probe.Refusal
	}
	sameAgent := probe.Running && probe.Interactive && probe.Label == l.Adapter.Name
	bare := len(request.Args) == 0 && request.Prompt == "" && !request.Fresh
	c := &choice{session: s, release: release, rejoining: sameAgent && request.Interactive && bare}
	if !c.rejoining && (probe.Running || !claimed) {
		release()
		return nil, notice.Errorf("%s %w", s.Name, errOccupied).
			Hinting("join it with git omh s attach %s, stop it with git omh s down %[1]s, or launch with --new", s.Name)
	}
	if err := l.placeOn(ctx, s.EngineName()); err != nil {
		release()
		return nil, err
	}
	if probe.Pod == pod.Down {
		l.prepareEarly(ctx)
	}
	if err := l.catchUp(ctx, c); err != nil {
		release()
		return nil, err
	}
	return c, nil
}

func (l *Launcher) catchUp(ctx context.Context, c *choice) error {
	s := c.session
	unlock, err := s.Open(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if c.rejoining || s.BaseBranch != l.Head.Branch || l.Head.Commit == "" {
		return nil
	}
	moved, err := s.FastForward(ctx, l.Head.Commit)
	if moved {
		l.User.Notify(notice.New("fast-forwarded", "%s had no changes, and is now at %.7s", s.Name, l.Head.Commit))
	}
	return err
}

// uncommittedEdits says what the agent won't see. Edits under .omh count already, since those are read
// from the checkout.
func (l *Launcher) uncommittedEdits(ctx context.Context, request Request, harness string) []notice.Notice {
	if request.WithChanges || request.Source != nil || l.Inside != "" {
		return nil
	}
	checkout := gitops.Worktree{Git: l.Repo.Env("GIT_OPTIONAL_LOCKS=0")}
	status, err := checkout.Status(ctx, func(path string) bool { return strings.HasPrefix(path, compose.RepoDir+"/") })
	if err != nil || status.Changed == nil {
		return nil
	}
	return []notice.Notice{notice.New("uncommitted", "the agent won't see your uncommitted edits to %s",
		notice.Some(status.Changed, 3)).
		Hinting("git omh %s --with-changes starts a session that has them", harness)}
}
