package cli

import (
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/launch/quiet"
	"github.com/git-omh/git-omh/internal/notice"
)

// holding keeps the notices that hold picks off the screen, until release. A JSON report still has them.
func (e *Env) holding(hold func(notice.Notice) bool) (release func()) {
	set := func(to func(notice.Notice) bool) {
		e.mutex.Lock()
		defer e.mutex.Unlock()
		e.hold = to
	}
	set(hold)
	return func() { set(nil) }
}

// startQuietly starts a launch, with its routine notices in one line.
func (e *Env) startQuietly(launcher *launch.Launcher, request launch.Request) (*launch.Started, error) {
	digest := quiet.Open(launcher.Sessions.StatePath("told.json"), launcher.Adapter.Name)
	release := e.holding(digest.Hold)
	started, err := launcher.Start(e.Ctx, request)
	release()
	if line := digest.Line(); line != "" {
		e.say(yellow, line)
	}
	if err == nil {
		_ = digest.Save() // if it fails, the next launch only says more
	}
	return started, err
}
