package supervisor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// send queues a message for the agent.
func (s *supervisor) send(conn *wire.Conn, message string) error {
	var refusal error = &wire.Failure{Reason: wire.NoAgent, Message: "no agent is running in this pod"}
	s.talk.update(func(a *agentState) { refusal = s.talk.enqueue(a, message) })
	if refusal == nil {
		s.ready(conn)
	}
	return refusal
}

func (c *conversation) enqueue(a *agentState, message string) error {
	switch {
	case len(a.queue) >= wire.MaxQueued:
		return fmt.Errorf("%d messages are waiting for the agent already", len(a.queue))
	case a.stopping || !a.interactive && (!a.Turns || a.talked && !a.midTurn):
		return &wire.Failure{Reason: wire.AgentRunning, Message: "the agent takes no more messages"}
	case c.attention.Need == wire.Question:
		// The model hears that its question was turned down, so it is told what this is.
		if a.asked == wire.Asked && !isCommand(message) {
			message = "In reply to your question: " + message
		}
		a.queue = slices.Insert(a.queue, 0, message)
		a.interject = a.asked == wire.AskedInPassing
		a.dismiss = !a.interject
	default:
		a.queue = append(a.queue, message)
	}
	c.become(wire.Working, "", false)
	return nil
}

// next returns the message that can be typed now, if there is one, and whether a question must first be put away.
func (c *conversation) next() (message string, dismiss, due bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.agent
	if a == nil || len(a.queue) == 0 {
		return "", false, false
	}
	atPrompt := !a.midTurn && (!a.Prompted || !a.Turns || a.talked)
	return a.queue[0], a.dismiss, atPrompt || a.dismiss || a.interject
}

// dismissed notes that the question has been put away. That ends the turn, unless the harness goes on with it.
func (c *conversation) dismissed() { c.update(func(a *agentState) { a.dismiss = false }) }

// offer notes that a message is being typed, so that the next turn to start takes it off the queue.
// It reports whether the message should start a turn.
func (c *conversation) offer(message string) (startsTurn bool) {
	c.update(func(a *agentState) {
		a.offered, a.interject = message, false
		startsTurn = a.Turns && !a.midTurn && !isCommand(message)
	})
	return startsTurn
}

// isCommand reports whether a message is for the harness itself, and so starts no turn.
func isCommand(message string) bool { return strings.HasPrefix(message, "/") }

func (c *conversation) takeOffered(a *agentState) {
	if at := slices.Index(a.queue, a.offered); at >= 0 {
		a.queue = slices.Delete(a.queue, at, at+1)
		c.attention.Taken++
	}
	a.offered = ""
}

// delivered follows the typing of a message. If it should have started a turn and hasn't, the user is told.
func (c *conversation) delivered(turn int, turnless bool) {
	c.update(func(a *agentState) {
		if c.started != turn {
			return
		}
		if !turnless {
			lost := strings.Join(a.queue, "\n")
			a.queue, a.offered = nil, ""
			c.become(wire.Failing, "the agent didn't take this message; attach to see why: "+lost, true)
			return
		}
		c.takeOffered(a)
		if len(a.queue) == 0 && !a.midTurn && c.attention.Need == wire.Working {
			c.become(wire.Finished, "", false)
		}
	})
}
