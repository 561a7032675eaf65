package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

type attachCmd struct{ sessionArg }

func (c *attachCmd) Run(env *Env) error {
	s, err := env.Session(c.Name)
	if err != nil {
		return err
	}
	switch probe := s.Probe(env.Ctx); {
	case probe.Refusal != nil:
		return probe.Refusal
	case probe.Running && !probe.Interactive:
		return notice.Errorf("the agent of %s runs with no terminal to attach to", s.Name).
			Hinting("git omh s diff %s shows its work so far", s.Name)
	case !probe.Running:
		return notice.Errorf("no agent is running in %s", s.Name).Hinting("git omh %s -s %s", s.Launch.Harness, s.Name)
	}
	if !env.Streams().IsTerminal() {
		return notice.Errorf("attaching needs a terminal").Hinting("run it in one")
	}
	env.watch(s)
	rejoin := launch.Started{Session: s, Rejoining: true}
	exit, err := rejoin.Run(context.WithoutCancel(env.Ctx), env.Streams())
	return leave(env, s, exit, err)
}

type shellCmd struct{ sessionArg }

func (c *shellCmd) Run(env *Env) error { return execute(env, c.Name, []string{"bash"}) }

type execCmd struct{ sessionArg }

func (c *execCmd) Run(env *Env) error {
	if len(env.Rest) == 0 {
		return notice.Usagef("there is no command to run").Hinting("git omh s exec NAME -- COMMAND")
	}
	return execute(env, c.Name, env.Rest)
}

type installCmd struct {
	Session string   `arg:"" predict:"session" help:"The session."`
	Tools   []string `arg:"" name:"tool" help:"conda-forge packages, as NAME or NAME@VERSION."`
}

func (c *installCmd) Run(env *Env) error {
	return execute(env, c.Session, append([]string{paths.Omh, "guest", "install"}, c.Tools...))
}

func execute(env *Env, name string, argv []string) error {
	s, prefix, err := env.RunningSession(name)
	if err != nil {
		return err
	}
	env.Ctx = context.WithoutCancel(env.Ctx) // an interrupt is the command's to handle
	streams := env.Streams()
	streams.Title = s.Title()
	exit, err := s.Supervisor().Run(env.Ctx, launch.Command(s, prefix, streams.IsTerminal(), argv...), streams)
	if errors.Is(err, client.ErrNoProgram) {
		err = notice.Errorf("the pod has no program %s", argv[0]).
			Hinting("git omh s install %s NAME adds a conda-forge package, and the setting packages one of Debian's", s.Name)
	}
	return cmp.Or(errors.Join(launch.ExplainLostPod(s, err), launch.Collect(env.Ctx, s)), status(exit))
}
