package launch

import (
	"context"
	"errors"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/session/transfer"
)

// converse joins the streams to the agent. Ctrl-Z stops omh and not the agent, which has no shell to continue it.
func (l *Started) converse(ctx context.Context, streams client.Streams) (exit int, err error) {
	s := l.Session
	courier := &transfer.Courier{Session: s, Terminal: streams.Out}
	streams.Courier = courier
	defer courier.Report()
	if l.Rejoining {
		exit, err = s.Supervisor().Attach(ctx, streams)
	} else {
		exit, err = s.Supervisor().Run(ctx, l.command, streams)
	}
	for errors.Is(err, client.ErrSuspended) {
		if l.release != nil {
			l.release() // a job that is never continued must not keep the session from later launches
		}
		l.maker = nil
		s.Store.Notify(notice.New("suspended", "%s goes on; fg or git omh s attach %[1]s brings it back", s.Name))
		if !streams.Suspend() {
			return 0, client.ErrDetached
		}
		exit, err = s.Supervisor().Attach(ctx, streams)
		if errors.Is(err, client.ErrNoAgent) {
			return 0, notice.Errorf("the agent of %s has ended since", s.Name).
				Hinting("git omh %s -s %s resumes its conversation", s.Launch.Harness, s.Name)
		}
	}
	return exit, err
}
