package launch

import (
	"context"
	"time"

	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/session"
)

// DropIfUnused is for a launch whose harness has failed. If the launch made its session, and nothing
// has happened there, it takes the session away, so that it doesn't become the one that commands default to.
func (l *Started) DropIfUnused(ctx context.Context) (dropped bool, err error) {
	if l.maker == nil {
		return false, nil
	}
	s := l.Session
	_, typed := l.maker.latestConversation(s)
	log, err := traffic.ReadLog(GatewayLog(s), time.Time{})
	if err != nil || log.Usage().Replies > 0 || typed && l.command.Terminal {
		return false, err
	}
	// A prompt that the provider turned down is worth keeping, where that takes the default from no other session.
	if all, err := l.maker.Sessions.All(); err != nil || len(log) > 0 && len(all) == 1 {
		return false, err
	}
	unlock, err := s.Open(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	if !fallsIdle(ctx, s) || !s.Untouched(ctx) {
		return false, nil
	}
	if err := Down(ctx, s); err != nil {
		return false, err
	}
	return true, s.Withdraw(ctx)
}

// fallsIdle gives the supervisor a moment, since it reports an exit before it has counted that client out.
func fallsIdle(ctx context.Context, s *session.Session) bool {
	const patience, pause = time.Second, 20 * time.Millisecond
	for began := time.Now(); time.Since(began) < patience; time.Sleep(pause) {
		probe := s.Probe(ctx)
		if probe.Refusal != nil {
			return false
		}
		if !probe.Running && probe.Clients == 0 {
			return true
		}
	}
	return false
}
