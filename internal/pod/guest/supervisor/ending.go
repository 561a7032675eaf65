package supervisor

import (
	"strings"
	"time"

	"github.com/git-omh/git-omh/internal/pod/wire"
)

// holdPatience is how long the end of a turn waits for a hook that the harness has yet to start.
const holdPatience = 3 * time.Second

// An ending is the hooks at the end of one turn. Harnesses run them side by side, in any order, and any
// one may send the agent back to work. So the turn is over only when all have exited, and none has done that.
type ending struct {
	// event is nil until the harness's own report has come.
	event *wire.Event
	// running and exited count the other hooks.
	running, exited int
	prolonged       bool
}

// endingBegan returns the messages for a headless agent, which can be given them only by a hook.
func (c *conversation) endingBegan(a *agentState, event wire.Event) (messages string) {
	a.ending.event = &event
	if !a.interactive && len(a.queue) > 0 {
		c.attention.Taken += len(a.queue)
		messages, a.queue = strings.Join(a.queue, "\n\n"), nil
		a.ending.prolonged = true
	}
	c.settle(a)
	return messages
}

// hold counts a hook in. The function that it returns counts it out.
func (c *conversation) hold() (release func(prolonged bool)) {
	c.update(func(a *agentState) { a.ending.running++ })
	return func(prolonged bool) {
		c.update(func(a *agentState) {
			if a.ending.running == 0 {
				return // its turn was interrupted
			}
			a.ending.running--
			a.ending.exited++
			a.ending.prolonged = a.ending.prolonged || prolonged
			c.settle(a)
		})
	}
}

func (c *conversation) settle(a *agentState) {
	waiting := a.ending
	switch {
	case waiting.event == nil || waiting.running > 0:
	case waiting.exited >= waiting.event.Holds:
		c.conclude(a)
	default:
		time.AfterFunc(holdPatience, func() {
			c.update(func(a *agentState) {
				if a.ending == waiting {
					c.conclude(a)
				}
			})
		})
	}
}

func (c *conversation) conclude(a *agentState) {
	switch event := a.ending.event; {
	case a.ending.prolonged:
		a.said, a.prolonged, a.ending = event.Text, true, ending{}
	case !event.NoReply:
		c.rest(a, wire.Finished, event.Text, true)
	case a.escaped:
		c.rest(a, wire.Finished, "", false)
	default:
		c.rest(a, wire.Failing, "the turn ended with no reply from the model; attach to see why", true)
	}
}
