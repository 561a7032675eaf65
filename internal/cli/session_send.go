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
	Words []string `arg:"" name:"[session] text" sep:"none" predict:"session" help:"The message as one argument, or - to read it from standard input, after the session's name if you like. The default is the session you are in, or else the latest."`
}

type sendReport struct {
	Session  string           `json:"session"`
	Delivery session.Delivery `json:"delivery"`
}

func (c *sendCmd) Run(env *Env) error {
	name, text, err := c.parse(env)
	if err != nil {
		return err
	}
	message, err := readMessage(env, text)
	if err != nil {
		return err
	}
	s, err := env.Session(name)
	if err != nil {
		return err
	}
	delivery, err := env.deliver(s, message)
	if err != nil {
		return err
	}
	return env.Report(sendReport{s.Name, delivery})
}

func (c *sendCmd) parse(env *Env) (name, text string, err error) {
	if len(c.Words) > 2 {
		return "", "", notice.Usagef("the message is one argument").Hinting(`git omh s send [NAME] "TEXT IN QUOTES"`)
	} else if len(c.Words) == 2 {
		return c.Words[0], c.Words[1], nil
	}
	place, err := env.Place()
	if err != nil {
		return "", "", err
	}
	sessions, err := place.Sessions.All()
	if err != nil {
		return "", "", err
	}
	// Sent as it is, a name whose message was forgotten would set another agent to work.
	text = c.Words[0]
	for _, s := range sessions {
		if text == s.Name || text == s.Branch() {
			return "", "", notice.Usagef("there is no message for %s", s.Name).Hinting("git omh s send %s TEXT", s.Name)
		}
	}
	return "", text, nil
}

// deliver gives a clean message to the session's agent, and resumes that if it has stopped.
func (e *Env) deliver(s *session.Session, message string) (session.Delivery, error) {
	e.watch(s)
	if err := s.PushIfAway(e.Ctx); err != nil {
		return "", err
	}
	delivery, err := s.Send(e.Ctx, message)
	if errors.Is(err, session.ErrNoAgent) {
		return resume(e, s, message)
	}
	return delivery, err
}

func readMessage(env *Env, text string) (string, error) {
	if text != "-" {
		return session.CleanMessage(text)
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
