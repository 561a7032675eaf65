// Package cli is the command line. Each command parses, calls and prints; the
// decisions are made in packages that know nothing of flags or terminals.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/gitops"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/notice/trace"
	"github.com/git-omh/git-omh/internal/pod/engines"
	"github.com/git-omh/git-omh/internal/workspace"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// Main runs a command line and returns its exit status.
func Main(args []string) int {
	// Most commands end before they have made much garbage, and collecting it took a tenth of their time.
	debug.SetGCPercent(300)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends omh at once, whatever it is doing
	if os.Getenv(trace.Variable) == "1" {
		trace.Enable(os.Stderr)
	}
	env := &Env{Ctx: ctx, In: os.Stdin, Out: os.Stdout, Err: os.Stderr}
	return env.exit(run(env, args))
}

func run(env *Env, args []string) (err error) {
	if env.Home, err = home.Find(); err != nil {
		return err
	}
	env.Engines = &engines.Set{Home: env.Home, Progress: env.Progress, Detail: env.Detail}
	env.Engines.Personal = func() (*settings.Settings, error) { return workspace.PersonalSettings(env.Home) }

	// What follows -- is another program's, whatever it looks like.
	if at := slices.Index(args, "--"); at >= 0 {
		args, env.Rest = args[:at], args[at+1:]
	}
	switch {
	case len(args) == 0:
		args = []string{"-h"}
	case args[0] == "help":
		args = append(slices.Clone(args[1:]), "--help")
	case args[0] == "version" && !adapters.IsHarness(env.Home, "version"): // as git has it
		args = append([]string{"--version"}, args[1:]...)
	}
	var flags globalFlags
	parser, err := newParser(&flags, only(args[0], env.Home))
	if err != nil {
		return err
	}
	parsed, err := parse(parser, args, env.Rest)
	if err != nil {
		return err
	}
	env.JSON, env.Yes = flags.JSON, flags.Yes
	defer trace.Start(env.Ctx, "command", commandPath(parsed.Selected()))()
	return explain(parsed.Selected(), parsed.Run(env))
}

func commandPath(command *kong.Node) string {
	if command.Parent == nil || command.Parent.Parent == nil {
		return command.Name
	}
	return commandPath(command.Parent) + " " + command.Name
}

// release is set by the linker for a release.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return info.Main.Version
	}
	return release
}

// An exitStatus ends a command that has said all it has to.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func status(code int) error {
	if code == 0 {
		return nil
	}
	return exitStatus(code)
}

// exit is the one place where an error becomes messages and an exit status.
func (e *Env) exit(err error) int {
	if code, ok := errors.AsType[exitStatus](err); ok {
		return int(code)
	}
	if err != nil && e.Ctx.Err() != nil {
		e.say("", "interrupted")
		return 130
	}
	code := 0
	for _, fault := range notice.Faults(err) {
		e.say(red, fault.Error())
		e.hint(hintFor(fault))
		if usage, ok := errors.AsType[*notice.Error](fault); ok && usage.Usage {
			code = 2
		}
		code = max(code, 1)
	}
	return code
}

func hintFor(err error) string {
	switch hint := notice.HintOf(err); {
	case errors.Is(err, syscall.ENOSPC):
		return "the disk seems full; git omh s prune frees what omh no longer needs"
	case hint == "" && (errors.Is(err, syscall.EROFS) || errors.Is(err, os.ErrPermission)):
		return "make it writable, or point OMH_HOME and XDG_CACHE_HOME at folders that are"
	default:
		return hint
	}
}

// explain names the command in an error of the system's, which by itself says only which call failed.
func explain(command *kong.Node, err error) error {
	var explained []error
	for _, fault := range notice.Faults(err) {
		switch fault.(type) { //nolint:errorlint // a wrapped one has its context already
		case *fs.PathError, *os.LinkError, *os.SyscallError, syscall.Errno, *exec.ExitError, *gitops.Error:
			fault = fmt.Errorf("git omh %s failed: %w", commandPath(command), fault)
		}
		explained = append(explained, fault)
	}
	return errors.Join(explained...)
}
