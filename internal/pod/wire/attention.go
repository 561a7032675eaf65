package wire

import (
	"strings"
	"time"
)

// A Need is what a session wants of its user.
type Need string

// The needs. Only the host can tell of a Conflict.
const (
	Working  Need = "working"
	Question Need = "question"
	Finished Need = "finished"
	Failing  Need = "failed"
	Conflict Need = "conflict"
)

// Attention is where the agent's conversation stands.
type Attention struct {
	Need  Need      `json:"need"`
	Since time.Time `json:"since"`
	// Task is the session's first prompt. Message is the agent's last words, its question, or why it failed.
	Task    string `json:"task,omitempty"`
	Message string `json:"message,omitempty"`
	// Lingers says that the turn has ended, and its question is still open.
	Lingers bool `json:"lingers,omitempty"`
	// News is unset where the user brought the need about, as by an interrupt, and so knows of it.
	News bool `json:"news,omitempty"`
	// Turns counts the turns that have ended. Of the messages that were sent, Taken counts
	// those that the agent has taken, and Queued those that it has yet to.
	Turns  int `json:"turns,omitempty"`
	Taken  int `json:"taken,omitempty"`
	Queued int `json:"queued,omitempty"`
}

// MidTurn reports whether the agent is in a turn, or about to start one.
func (a Attention) MidTurn() bool { return a.Need == Working || a.Need == Question && !a.Lingers }

// WithoutAgent is what becomes of an attention whose agent has vanished, as with a killed pod.
func (a Attention) WithoutAgent() Attention {
	if a.MidTurn() {
		a.Need, a.News = Failing, true
		a.Message = "the pod stopped in the middle of a turn; send a message to resume it"
	}
	a.Queued = 0
	return a
}

// StoredAttention is the file in which a supervisor leaves the attention, for when the pod has gone.
type StoredAttention struct {
	Version int `json:"version"`
	Attention
}

// Reporting says how far an agent's hooks tell what it is doing.
type Reporting struct {
	// Turns says that they report each turn's start and end, and Failures a turn that fails.
	Turns, Failures bool
	// Prompted says that the command line holds a first message.
	Prompted bool
}

// A Happening is what a harness's event means.
type Happening string

// The happenings.
const (
	TurnStarted Happening = "turn-start"
	TurnEnded   Happening = "turn-end"
	TurnFailed  Happening = "failed"
	Interrupted Happening = "interrupted"
	// Asked lasts until Answered. A harness says nothing when an Approval is given, so the user's key ends that.
	Asked    Happening = "question"
	Approval Happening = "approval"
	Answered Happening = "answered"
	// AskedInPassing doesn't stop the agent. The user's next message is its answer.
	AskedInPassing Happening = "passing-question"
)

// An Event is a hook's report to the supervisor.
type Event struct {
	What Happening `json:"what"`
	Text string    `json:"text,omitempty"`
	// Holds is how many other hooks run at the end of a turn. It isn't over until they are.
	Holds int `json:"holds,omitempty"`
	// NoReply marks the end of a turn in which the model said nothing.
	NoReply bool `json:"no_reply,omitempty"`
}

const (
	// MaxText bounds a task or a message in an Attention.
	MaxText = 4000
	// MaxMessage bounds a message to the agent, which may have to fit in one argument of a command line.
	MaxMessage = 100_000
	// MaxQueued bounds the messages that wait for an agent.
	MaxQueued = 32
)

// Clip cuts text to MaxText, between characters.
func Clip(text string) string {
	text = strings.TrimSpace(text)
	if len(text) > MaxText {
		text = strings.ToValidUTF8(text[:MaxText-len("…")], "") + "…"
	}
	return text
}
