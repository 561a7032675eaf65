// Package launch takes a workspace to a running agent: it picks the session,
// discloses what the repository hands over, stages the plan and starts the pod.
package launch

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/launch/prefs"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/home"
)

// A User is whoever the launch talks to. Its methods may be called concurrently.
type User interface {
	workspace.Asker
	// Progress announces a slow step, and Detail a line of that step's own output.
	Progress(line string)
	Detail(line string)
	// Pause waits for the user to have read what is on the screen, if anyone is there.
	Pause() error
}

// A Launcher launches one harness in one workspace.
type Launcher struct {
	*workspace.Workspace
	Adapter *adapters.Adapter
	User    User
	// Getenv reads the user's environment, for keys and addresses.
	Getenv func(string) string
	// Model names a table under [models], or else a model of the harness's. It may be empty.
	Model string
	// Budget, unless it is nil, becomes the session's, and zero is none. MaxTokens lasts until the next launch.
	Budget    *float64
	MaxTokens int64
	// Engine names where a new session runs, in place of the setting. It may be empty.
	Engine string
	// LoginHome has the MCP servers' logins, if the workspace's home is a throwaway one.
	LoginHome home.Home

	// placed is set once the session, and so the engine, is known.
	placed *placement

	findNeeds sync.Once
	needs     needs

	prepare  sync.Once
	machine  machine
	machErr  error
	prepared chan struct{}
}

// A Request says which session to launch in, and how.
type Request struct {
	// New makes a session. Session names one, which is made if it doesn't exist.
	New         bool
	Session     string
	WithChanges bool
	// Source is where a new session starts, or nil for the checkout's HEAD. Issue is the number of its task, if any.
	Source *Source
	Issue  int
	// Unread says that other people's text has been put on the screen, for the user to read first.
	Unread bool
	// Args go to the harness. Task is what a headless run was asked to do, for the record.
	Args []string
	Task string
	// Prompt is the agent's first message. Fresh starts a new conversation where an earlier one would be resumed.
	Prompt string
	Fresh  bool
	// Interactive says that the harness will have the user's terminal.
	Interactive bool
}

// Started is a session whose pod is ready for its agent.
type Started struct {
	Session *session.Session
	// Rejoining says that the agent is running already, and Run attaches to it.
	Rejoining bool
	// Resuming says that the agent goes on with its latest conversation in the session.
	Resuming bool

	// maker is set if this launch made the session.
	maker   *Launcher
	command client.Command
	release func()
}

// Start gets the pod ready. If it fails, a session that it made is gone again. The caller closes the launch.
func (l *Launcher) Start(ctx context.Context, request Request) (*Started, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer l.awaitPreparation()
	defer cancel()
	edits := make(chan []notice.Notice, 1)
	harness := l.Adapter.Name // choosing the engine replaces the adapter
	go func() { edits <- l.uncommittedEdits(ctx, request, harness) }()
	l.LookAhead()

	choice, err := l.choose(ctx, request)
	if err != nil {
		return nil, err
	}
	launch, err := l.startIn(ctx, choice, request, edits)
	if err != nil {
		return nil, errors.Join(err, choice.abandon(context.WithoutCancel(ctx)))
	}
	return launch, nil
}

func (l *Launcher) startIn(
	ctx context.Context, choice *choice, request Request, edits <-chan []notice.Notice,
) (*Started, error) {
	s := choice.session
	started := &Started{Session: s, Rejoining: choice.rejoining, release: choice.release}
	if choice.unlockNew != nil {
		started.maker = l
	}
	opening, err := l.opening(s, request)
	if err != nil {
		return nil, err
	}
	preview, err := l.Preview(ctx, s, opening.args...)
	if err != nil {
		return nil, err
	}
	if !choice.rejoining && preview.models.refusal != nil {
		return nil, preview.models.refusal
	}
	for _, n := range append(preview.Notices, <-edits...) {
		// What this terminal lacks is nothing to an agent that has its keys already.
		if !choice.rejoining || !preview.isAboutCredentials(n) {
			l.User.Notify(n)
		}
	}
	if err := l.disclose(ctx, preview, request); err != nil {
		return nil, err
	}
	if !choice.rejoining {
		if err := preview.models.fetchKey(ctx); err != nil {
			return nil, err
		}
	}
	choice.startsAgent = !choice.rejoining
	if err := l.ensurePod(ctx, choice, preview, request.Task); err != nil {
		return nil, err
	}
	if !choice.rejoining {
		l.renewKey(s, preview.models)
		notices, err := prefs.Give(s, preview.Plan.Preferences)
		if err != nil {
			return nil, err
		}
		for _, n := range append(notices, probeServers(ctx, s, preview.servers.routes)...) {
			l.User.Notify(n)
		}
		if err := s.PushIfAway(ctx); err != nil {
			return nil, err
		}
		l.runSetup(ctx, s)
		if err := l.recordOpening(ctx, s, opening, request); err != nil {
			return nil, err
		}
		started.Resuming = opening.resumes
	}
	l.noteLimit(s)
	started.command = l.agentCommand(s, preview, opening, request)
	return started, nil
}

// Up gets the session's pod ready for a shell or a command, and asks for a
// launcher only if the pod is down. No hook runs, so nothing is disclosed.
func Up(ctx context.Context, s *session.Session, launcher func() (*Launcher, error)) error {
	probe := s.Probe(ctx)
	if probe.Refusal != nil {
		return probe.Refusal
	}
	if probe.Pod == pod.Up && !probe.GatewayLost {
		return s.PublishIfQuiet(ctx)
	}
	l, err := launcher()
	if err != nil {
		return err
	}
	if err := l.placeOn(ctx, s.EngineName()); err != nil {
		return err
	}
	defer l.awaitPreparation()
	preview, err := l.Preview(ctx, s)
	if err != nil {
		return err
	}
	return l.ensurePod(ctx, &choice{session: s}, preview, "")
}

// Run runs the agent, or attaches to it, and returns its exit status. The pod's commits are imported afterwards.
func (l *Started) Run(ctx context.Context, streams client.Streams) (exit int, err error) {
	streams.Title = l.Session.Title()
	go debug.FreeOSMemory() // what planning took would be held for as long as the agent runs
	exit, err = l.converse(ctx, streams)
	return exit, errors.Join(ExplainLostPod(l.Session, err), Collect(context.WithoutCancel(ctx), l.Session))
}

// Close lets another launch have the session.
func (l *Started) Close() { l.release() }

// Collect imports what the pod has made.
func Collect(ctx context.Context, s *session.Session) error {
	unlock, err := s.Open(ctx)
	if errors.Is(err, session.ErrNoSession) {
		return nil
	} else if err == nil {
		unlock()
	}
	return err
}

// ExplainLostPod turns the error of a pod that went away into one for the user.
func ExplainLostPod(s *session.Session, err error) error {
	if !errors.Is(err, client.ErrUnreachable) {
		return err
	}
	if s.IsCopied() && s.Probe(context.Background()).Pod != pod.Down {
		return notice.Errorf("the connection to %s on the engine %s was cut, and its agent may still be at work",
			s.Name, s.EngineName()).Hinting("git omh s attach %s", s.Name)
	}
	return notice.Errorf("the pod of %s has stopped", s.Name).
		Hinting("its files are safe; git omh %s -s %s starts it again", s.Launch.Harness, s.Name)
}
