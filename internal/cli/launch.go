package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/doctor"
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/launch/login"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/tool"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace/trust"
)

type launchCmd struct {
	Prompt      string `arg:"" optional:"" help:"A first message for the agent."`
	Fresh       bool   `help:"Start a new conversation, and don't resume the session's last one."`
	New         bool   `help:"Start a new session, whatever there is to continue."`
	Session     string `short:"s" placeholder:"NAME" predict:"session" help:"Launch in this session, making it if there is none."`
	WithChanges bool   `help:"Start a new session that has your uncommitted edits."`
	Account     string `placeholder:"NAME" help:"Use this login of git omh auth, or none for the API keys in your environment."`
	Model       string `placeholder:"NAME" predict:"model" help:"A model of your settings, or else one of the harness's own."`
	Budget      budget `placeholder:"AMOUNT" help:"The most that the session's models may cost, at your prices, or none."`
	Engine      string `placeholder:"NAME" help:"Run on this engine of your settings, or on local."`
	DryRun      bool   `help:"Print the notices and the plan, and start nothing."`
	sourceFlags

	harness string
}

func (c *launchCmd) Run(env *Env) error {
	if len(c.Prompt) > longestTask {
		return notice.Usagef("a prompt is text of at most 120 KiB").
			Hinting("commit the rest as a file, and name it in the prompt")
	}
	// The adapter is read while git finds the repository.
	loaded := sync.OnceValues(func() (*adapters.Adapter, error) { return adapters.Load(env.Home, c.harness) })
	go func() { _, _ = loaded() }()
	w, err := env.Workspace()
	if err != nil {
		return err
	}
	adapter, err := loaded()
	if err != nil {
		return err
	}
	launcher := &launch.Launcher{
		Workspace: w, Adapter: adapter, User: env, Getenv: login.With(c.Account, os.Getenv), Model: c.Model,
	}
	launcher.Budget, launcher.Engine = c.Budget.amount, c.Engine
	request := launch.Request{
		New:         c.New,
		Session:     c.Session,
		WithChanges: c.WithChanges,
		Args:        env.Rest,
		Prompt:      strings.TrimSpace(c.Prompt),
		Fresh:       c.Fresh,
		Interactive: env.Streams().IsTerminal(),
	}
	if err := c.apply(env, w, &request); err != nil {
		return err
	}
	if c.DryRun {
		return dryRun(env, launcher, request)
	}
	started, err := env.startQuietly(launcher, request)
	if err != nil {
		return err
	}
	defer started.Close()
	env.caution(launcher, started.Session.EngineName())
	env.watch(started.Session)
	verb := either(started.Resuming, "resumes its conversation", "runs")
	if started.Rejoining {
		verb = "is already running"
	}
	where := fmt.Sprintf("in %s, on the branch %s", started.Session.Name, started.Session.Branch())
	if engine := started.Session.EngineName(); engine != pod.Local {
		where += ", at the engine " + engine
	}
	env.say(green, fmt.Sprintf("%s %s %s", adapter.Title, verb, where))
	// From here on an interrupt is the harness's to handle.
	exit, err := started.Run(context.WithoutCancel(env.Ctx), env.Streams())
	if err == nil && exit != 0 {
		return leaveFailed(env, started, exit)
	}
	return leave(env, started.Session, exit, err)
}

// leaveFailed is leave for a harness that has ended with an error.
func leaveFailed(env *Env, started *launch.Started, exit int) error {
	s := started.Session
	dropped, err := started.DropIfUnused(context.WithoutCancel(env.Ctx))
	switch {
	case err != nil:
		env.Notify(notice.New("session-left", "%s is left behind: %v", s.Name, err).Hinting("git omh s rm %s", s.Name))
	case dropped:
		env.say(dim, fmt.Sprintf("nothing was done in %s, so the session is not kept", s.Name))
		return status(exit)
	case started.Resuming && exit < 128: // above that, a signal ended it
		env.hint(fmt.Sprintf("git omh %s -s %s --fresh starts a new conversation", s.Launch.Harness, s.Name))
	}
	return leave(env, s, exit, nil)
}

// caution says what doctor has, or hasn't, found of the launcher's harness on that engine.
func (e *Env) caution(l *launch.Launcher, engine string) {
	e.NotifyAll(doctor.Caution(e.Home, engine, l.Adapter, l.Settings.Harness[l.Adapter.Name]))
}

// leave says what became of the agent and its work.
func leave(env *Env, s *session.Session, exit int, err error) error {
	env.Ctx = context.WithoutCancel(env.Ctx)
	if errors.Is(err, client.ErrDetached) {
		env.say(green, fmt.Sprintf("%s: %v", s.Name, err))
		env.hint("git omh s attach " + s.Name)
		return nil
	} else if err != nil {
		return err
	}
	changes, err := glance(env, s)
	if s.Phase != session.Ready { // s rm is what ended the agent, and the glance has waited for it
		env.say(dim, s.Name+" has been removed")
		return status(exit)
	}
	if err == nil && len(changes.Files) > 0 {
		env.NotifyAll(changes.Hazards)
		size := diffSize(changes.Files)
		if changes.Unread > 0 {
			size = notice.Count(len(changes.Files), "file")
		}
		env.say(green, fmt.Sprintf("%s has changed %s; review it with git omh s diff %[1]s", s.Name, size))
	}
	offerToKeep(env, s)
	return status(exit)
}

func diffSize(files []gitops.FileChange) string {
	added, deleted := session.Lines(files)
	return fmt.Sprintf("%s (+%d -%d)", notice.Count(len(files), "file"), added, deleted)
}

type planReport struct {
	Session     string             `json:"session"`
	NewSession  bool               `json:"new_session"`
	Plan        *adapters.Plan     `json:"plan"`
	Disclosures []trust.Disclosure `json:"disclosures"`
	Tools       []tool.Request     `json:"tools"`
}

func dryRun(env *Env, launcher *launch.Launcher, request launch.Request) error {
	// The name takes a call to git, which can run beside the planning.
	nextName := sync.OnceValues(func() (string, error) { return launcher.Sessions.NextName(env.Ctx) })
	go func() { _, _ = nextName() }()
	preview, s, err := launcher.DryRun(env.Ctx, request)
	if err != nil {
		return err
	}
	env.NotifyAll(preview.Notices)
	r := planReport{
		Session:     request.Session,
		NewSession:  s == nil,
		Plan:        preview.Plan.Redacted(),
		Disclosures: preview.Disclosures,
		Tools:       launcher.WantedTools(),
	}
	if s != nil {
		r.Session = s.Name
	} else if r.Session == "" {
		if r.Session, err = nextName(); err != nil {
			return err
		}
	}
	return env.Report(r)
}

func (r planReport) print(p *printer) {
	kind := either(r.NewSession, "a new session", "the session")
	p.line("%s %s would run in %s, %s, on the branch omh/%[4]s:", r.Plan.Harness, r.Plan.Version, kind, r.Session)
	p.line("  %s", notice.Command(r.Plan.Argv...))
	p.line("")
	var rows [][]string
	for _, staged := range r.Plan.Staged {
		place := staged.Path + either(staged.Native, " (read by the harness itself)", "")
		rows = append(rows, []string{staged.Kind.Noun(), staged.Name, place})
	}
	for _, dropped := range r.Plan.Dropped {
		reason := either(dropped.Partial, "partly dropped: ", "dropped: ") + dropped.Reason
		rows = append(rows, []string{dropped.Kind.Noun(), dropped.Name, reason})
	}
	for _, wanted := range r.Tools {
		asker := either(wanted.From != "", ", for "+wanted.From, "")
		rows = append(rows, []string{"tool", wanted.String(), "on the PATH" + asker})
	}
	p.table([]string{"KIND", "NAME", "IN THE POD"}, rows)
}
