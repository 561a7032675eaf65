package cli

import (
	"errors"
	"io"
	"time"

	"github.com/git-omh/git-omh/internal/launch"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
	"github.com/git-omh/git-omh/internal/session"
)

type sendCmd struct {
	Name string `arg:"" predict:"session" help:"The session."`
	Text string `arg:"" help:"The message, or - to read it from standard input."`
}

type sendReport struct {
	Session  string           `json:"session"`
	Delivery session.Delivery `json:"delivery"`
}

func (c *sendCmd) Run(env *Env) error {
	message, err := c.message(env)
	if err != nil {
		return err
	}
	s, err := env.Session(c.Name)
	if err != nil {
		return err
	}
	delivery, err := env.deliver(s, message)
	if err != nil {
		return err
	}
	return env.Report(sendReport{s.Name, delivery})
}

// deliver gives a clean message to the session's agent, and resumes that if it has stopped.
func (e *Env) deliver(s *session.Session, message string) (session.Delivery, error) {
	e.watch(s)
	delivery, err := s.Send(e.Ctx, message)
	if errors.Is(err, session.ErrNoAgent) {
		return resume(e, s, message)
	}
	return delivery, err
}

func (c *sendCmd) message(env *Env) (string, error) {
	if c.Text != "-" {
		return session.CleanMessage(c.Text)
	}
	read, err := io.ReadAll(io.LimitReader(env.In, 2*wire.MaxMessage+8)) // room for CRLF and a BOM
	if err != nil {
		return "", notice.Errorf("standard input: %w", err).Hinting("give the message as an argument")
	}
	return session.CleanMessage(string(read))
}

// resume starts the session's last harness on its conversation, with nobody attached.
func resume(env *Env, s *session.Session, message string) (session.Delivery, error) {
	if s.Launch.Harness == "" {
		return "", notice.Errorf("no harness has run in %s", s.Name).Hinting("git omh claude -s %s MESSAGE", s.Name)
	}
	// The omh that ran the last agent may still be importing its work, or another may be starting the next.
	for waited := false; s.Claimed(); waited = true {
		if delivery, err := s.Send(env.Ctx, message); !errors.Is(err, session.ErrNoAgent) {
			return delivery, err
		}
		if !waited {
			env.Progress("waiting for another omh to be done with " + s.Name)
		}
		time.Sleep(200 * time.Millisecond)
		if env.Ctx.Err() != nil {
			return "", env.Ctx.Err()
		}
	}
	w, err := env.Workspace()
	if err != nil {
		return "", err
	}
	launcher, err := env.Launcher(w, s.Launch.Harness)
	if err != nil {
		return "", err
	}
	launcher.Model = s.Launch.Model
	request := launch.Request{Session: s.Name, Prompt: message, Interactive: true}
	started, err := env.startQuietly(launcher, request)
	if err != nil {
		return "", err
	}
	defer started.Close()
	env.watch(started.Session)
	return session.Resumed, started.Detach(env.Ctx)
}

func (r sendReport) print(p *printer) {
	switch r.Delivery {
	case session.Queued:
		p.line("%s is working, and gets the message when its turn ends", r.Session)
	case session.Resumed:
		p.line("%s is resumed with the message", r.Session)
	default:
		p.line("%s has the message", r.Session)
	}
}
