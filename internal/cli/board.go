package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/ui/board"
	"github.com/git-omh/git-omh/internal/workspace"
)

type boardCmd struct{}

func (boardCmd) Run(env *Env) error {
	if env.JSON || !env.Streams().IsTerminal() || os.Getenv("TERM") == "dumb" {
		return notice.Errorf("the board needs a terminal").Hinting("git omh s ls --all lists the sessions, as JSON too")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	options := board.Options{Home: env.Home, Engines: env.Engines, In: env.In, Out: env.Out, Omh: self}
	options.Harnesses = slices.DeleteFunc(adapters.Names(env.Home), isCommand)
	place, err := env.Place()
	if err == nil {
		options.Checkout = place.Repo.Root
	} else if !workspace.OutsideRepository(err) {
		return err
	}
	env.watch()
	// An interrupt is for whichever command the board has given the terminal to.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(env.Ctx), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	notices, err := board.Run(ctx, options)
	env.NotifyAll(notices)
	return err
}
