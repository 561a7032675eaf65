package launch

import (
	"context"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/session"
)

// limits are what the session's gateway enforces. The budget is this launch's, or
// else the last that the session was given, or else that of the settings.
func (l *Launcher) limits(s *session.Session) traffic.Limits {
	limits := traffic.Limits{Tokens: l.MaxTokens, Budget: l.Settings.Budget}
	if l.Budget != nil {
		limits.Budget = *l.Budget
	} else if s.Budget != nil {
		limits.Budget = *s.Budget
	}
	if limits.Budget > 0 {
		limits.Prices = l.Settings.Prices
	}
	return limits
}

// confirmLimits keeps a new agent out of a pod whose gateway would ignore its limits, and
// says so of one that is running there. It also records the budget, for later launches.
func (l *Launcher) confirmLimits(ctx context.Context, c *choice) error {
	s := c.session
	if l.Budget != nil {
		s.Budget = l.Budget
	}
	if !l.limits(s).Any() {
		return nil
	}
	enforced, err := s.Gateway().EnforcesLimits(ctx)
	if err != nil || enforced {
		return err
	}
	const text = "an older omh started the pod of %s, so it can't enforce a budget or a limit on tokens"
	const hint = "git omh s down %s, then launch again"
	if c.startsAgent {
		return notice.Errorf(text, s.Name).Hinting(hint, s.Name)
	}
	l.User.Notify(notice.New("limit-unenforced", text, s.Name).Hinting(hint, s.Name))
	return nil
}

// noteLimit says so if the gateway is going to refuse the agent's first request.
func (l *Launcher) noteLimit(s *session.Session) {
	limits := l.limits(s)
	if !limits.Any() {
		return
	}
	used, _ := traffic.ReadLog(GatewayLog(s), time.Time{}) // the gateway reports a log that it can't read
	if stop := limits.Judge(used, ""); stop != nil {
		l.User.Notify(notice.New("limit-met", "%s: %s", s.Name, stop.Reason).Hinting("%s", stop.Hint))
	} else if limits.Budget > 0 && len(limits.Prices) == 0 {
		l.User.Notify(notice.New("no-prices", "there is a budget and no model has a price, so each will be refused").
			Hinting("git omh config set prices.MODEL.input PRICE, and likewise output, cache_read and cache_write"))
	}
}

// Command is what Run would start.
func (l *Started) Command() client.Command { return l.command }

// CheckModel returns the error for which a launch would refuse its model. It starts nothing.
func (l *Launcher) CheckModel() error { return l.reachModels().refusal }
