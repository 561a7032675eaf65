package cli

import (
	"errors"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/watcher"
)

type watcherCmd struct{}

func (watcherCmd) Run(env *Env) error { return watcher.Run(env.Ctx, env.Home, env.Engines) }

// watch sees to it that the user is told, on this terminal too, when one of the sessions needs them.
func (e *Env) watch(sessions ...*session.Session) {
	err := errors.Join(watcher.UseTerminal(e.Home, e.Err, sessions...), watcher.Wake(e.Ctx, e.Home))
	if err != nil {
		e.Notify(notice.New("no-watcher", "you may not be notified when an agent needs you: %v", err).
			Hinting("git omh s ls shows who does"))
	}
}
