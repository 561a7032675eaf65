package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// A Delivery is what became of a message.
type Delivery string

// The deliveries.
const (
	// Delivered has started a turn. Queued will, when the present turn ends.
	Delivered Delivery = "delivered"
	Queued    Delivery = "queued"
	// Resumed is the first message of an agent that was started for it.
	Resumed Delivery = "resumed"
	// Noted goes to the agent with the next message that it gets.
	Noted Delivery = "noted"
)

// ErrNoAgent is the cause when a message has nobody to go to.
var ErrNoAgent = errors.New("no agent is running")

// CleanMessage returns text as it is sent. A control character would act as a key in the agent's terminal.
func CleanMessage(text string) (string, error) {
	text = strings.TrimPrefix(text, "\ufeff")
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	control := strings.IndexFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
	switch {
	case text == "":
		return "", notice.Usagef("the message is empty").Hinting(`git omh s send s01 "now add a test"`)
	case len(text) > wire.MaxMessage:
		return "", notice.Usagef("a message is text of at most %d kB", wire.MaxMessage/1000).
			Hinting("put the rest in a file of the session, and name it in the message")
	case !utf8.ValidString(text):
		return "", notice.Usagef("the message is not UTF-8 text").Hinting("convert it with iconv")
	case control >= 0:
		found, _ := utf8.DecodeRuneInString(text[control:])
		return "", notice.Usagef("line %d of the message has the control character %U",
			strings.Count(text[:control], "\n")+1, found).Hinting("take it out; it would act as a key")
	}
	return text, nil
}

// Send gives a clean message to the session's agent. If that is between turns, Send returns once it has
// started on the message. If it is about to exit, Send waits for that, and the error is ErrNoAgent.
func (s *Session) Send(ctx context.Context, message string) (Delivery, error) {
	probe := s.Probe(ctx)
	switch {
	case probe.Refusal != nil:
		return "", probe.Refusal
	case !probe.Running:
		return "", ErrNoAgent
	case probe.Attention.Need == "":
		return "", notice.Errorf("an older omh started the pod of %s, so its agent takes no messages", s.Name).
			Hinting("git omh s down %s, then send it again", s.Name)
	}
	err := s.Supervisor().Send(ctx, message)
	switch {
	case errors.Is(err, client.ErrNoAgent):
		return "", ErrNoAgent
	case errors.Is(err, client.ErrAgentRunning):
		if _, err := s.Await(ctx, func(p Probe) bool { return !p.Running }); err != nil {
			return "", err
		}
		return "", ErrNoAgent
	case err != nil:
		return "", fmt.Errorf("send to %s: %w", s.Name, err)
	case probe.Attention.Need == wire.Working:
		return Queued, nil
	}
	return s.awaitTaken(ctx, probe.Attention)
}

func (s *Session) awaitTaken(ctx context.Context, before wire.Attention) (Delivery, error) {
	probe, err := s.Await(ctx, func(p Probe) bool { return p.Attention.Queued <= before.Queued })
	if err != nil {
		return "", err
	}
	if probe.Pod == pod.Up && probe.Attention.Taken > before.Taken {
		return Delivered, nil
	}
	return "", notice.Errorf("the agent of %s didn't take the message", s.Name).
		Hinting("see why with git omh s attach %s", s.Name)
}

// Note leaves text for the agent, which gets it at the start of its next turn.
func (s *Session) Note(text string) error {
	const kept = 8 << 10
	earlier, _ := s.AgentHome().Read(inHome(paths.News), 1<<20)
	earlier = earlier[max(len(earlier)-kept, 0):]
	all := strings.ToValidUTF8(string(earlier), "") + text + "\n"
	return s.AgentHome().Write(inHome(paths.News), []byte(all), 0o644)
}
