package cli

import (
	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/launch/quiet"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/workspace"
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
	digest := openDigest(launcher.Sessions, launcher.Adapter.Name)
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

func openDigest(sessions *session.Store, harness string) *quiet.Digest {
	return quiet.Open(sessions.StatePath("told.json"), harness)
}

// notifyOfProfile prints a profile's notices. Like a launch, it hints at what is not selected only if that is news.
func (e *Env) notifyOfProfile(w *workspace.Workspace, notices []notice.Notice) {
	digest := openDigest(w.Sessions, "")
	release := e.holding(digest.HoldSelection)
	e.NotifyAll(notices)
	release()
	if line := digest.Line(); line != "" {
		e.say(yellow, line)
	}
	_ = digest.Save() // if it fails, the hint is only repeated
}

// recordChoice keeps what use or unuse has just done to w from being news.
func (e *Env) recordChoice(w *workspace.Workspace) {
	after, _ := w.Resolve(e.Ctx) // a launch reports the faults
	if after == nil {
		return
	}
	digest := openDigest(w.Sessions, "")
	digest.Chosen(w.Profile.Notices, after.Profile.Notices)
	_ = digest.Save() // if it fails, the hint is only repeated
}
