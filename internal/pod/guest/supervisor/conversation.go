package supervisor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/git-omh/git-omh/internal/file/agentdir"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// A conversation follows the agent through its turns, by what its hooks report.
//
//	           turn-start               question
//	finished ─────────────▶ working ◀─────────────▶ question
//	failed   ◀─────────────             answered
//	   turn-end, a failure, an interrupt or an exit
//
// An agent that has a message queued counts as working, even between two turns.
type conversation struct {
	file string
	// clearBusy removes the mark that the hooks keep of a turn.
	clearBusy func()

	mu        sync.Mutex
	attention wire.Attention
	// changed is closed, and replaced, at each change.
	changed chan struct{}
	// agent is nil while none runs.
	agent *agentState
	// started counts the turns that have started.
	started int
}

// agentState is what is forgotten when the agent exits.
type agentState struct {
	wire.Reporting
	interactive bool
	// midTurn holds from a turn's start to its end, and talked from the first turn on.
	midTurn, talked bool
	// asked is the event that put the latest question.
	asked wire.Happening
	// prolonged says that the last thing heard is a hook that asked the agent to go on.
	prolonged bool
	// escaped says that a key which interrupts has been pressed in this turn.
	escaped  bool
	stopping bool
	// limit says why the agent is being stopped, if it has met one.
	limit  string
	ending ending
	// said is the last turn's last message.
	said  string
	queue []string
	// offered is the message that is being typed.
	offered string
	// The first message may be the answer to a question. With dismiss, that must first be
	// put away. With interject it was asked in passing, and the answer doesn't wait for the turn's end.
	dismiss, interject bool
}

func openConversation(file string, clearBusy func()) *conversation {
	c := &conversation{file: file, clearBusy: clearBusy, changed: make(chan struct{})}
	var stored wire.StoredAttention
	content, _ := agentdir.Dir(filepath.Dir(file)).Read(filepath.Base(file), 1<<20)
	if json.Unmarshal(content, &stored) != nil || stored.Need == "" {
		stored.Attention = wire.Attention{Need: wire.Finished}
	}
	c.attention = stored.WithoutAgent()
	c.attention.News = false
	return c
}

// current also returns a channel that closes at the next change.
func (c *conversation) current() (wire.Attention, <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.attention, c.changed
}

// inTurn reports whether an interactive agent is in a turn, or about to start one.
func (c *conversation) inTurn() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.agent != nil && c.agent.interactive && c.attention.MidTurn()
}

func (c *conversation) turn() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.started
}

// update calls change, if there is an agent, and then tells those who watch.
func (c *conversation) update(change func(*agentState)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.agent != nil {
		change(c.agent)
		c.publish()
	}
}

func (c *conversation) publish() {
	c.attention.Queued = 0
	if c.agent != nil {
		c.attention.Queued = len(c.agent.queue)
	}
	c.store()
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *conversation) store() {
	if c.file == "" {
		return
	}
	content, err := json.Marshal(wire.StoredAttention{Version: 1, Attention: c.attention})
	if err == nil {
		err = os.MkdirAll(filepath.Dir(c.file), 0o755)
	}
	if err == nil {
		err = agentdir.Dir(filepath.Dir(c.file)).Write(filepath.Base(c.file), content, 0o644)
	}
	if err != nil {
		report(fmt.Errorf("keep the attention: %w", err))
	}
}

func (c *conversation) become(need wire.Need, message string, news bool) {
	if need != wire.Working || c.attention.Need != wire.Working {
		c.attention.Since = time.Now()
	}
	c.attention.Need, c.attention.Message, c.attention.News = need, wire.Clip(message), news
	c.attention.Lingers = false
}

// rest ends the turn. A headless agent is not done until it exits.
func (c *conversation) rest(a *agentState, need wire.Need, message string, news bool) {
	a.midTurn, a.prolonged, a.Prompted = false, false, false
	a.said, a.ending = message, ending{}
	c.attention.Turns++
	c.clearBusy()
	switch {
	case !a.interactive || len(a.queue) > 0:
		c.become(wire.Working, "", false)
	case need == wire.Finished && c.attention.Need == wire.Question && a.asked == wire.AskedInPassing:
		c.attention.Lingers = true
	default:
		c.become(need, message, news)
	}
}

func (c *conversation) agentStarted(command wire.Command) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.agent = &agentState{Reporting: command.Reporting, interactive: command.Terminal}
	switch {
	case !command.Terminal || command.Reporting.Prompted && command.Reporting.Turns:
		c.become(wire.Working, "", false)
	case c.attention.Need != wire.Finished || c.attention.Since.IsZero():
		c.become(wire.Finished, "", false)
	}
	c.publish()
}

func (c *conversation) agentStopping() { c.update(func(a *agentState) { a.stopping = true }) }

func (c *conversation) agentAtLimit(why string) { c.update(func(a *agentState) { a.limit = why }) }

func (c *conversation) agentExited(status int) {
	c.update(func(a *agentState) {
		c.agent = nil
		const interruptedStatus = 130
		asked := a.stopping || status == interruptedStatus
		switch {
		case a.limit != "":
			c.become(wire.Failing, a.limit, true)
		case len(a.queue) > 0:
			left := notice.Count(len(a.queue), "message")
			c.become(wire.Failing, "the agent ended before it had taken "+left+", starting with: "+a.queue[0], !asked)
		case a.stopping && c.attention.MidTurn():
			c.become(wire.Failing, "the agent was stopped in the middle of a turn", false)
		case status != 0 && (!asked || !a.interactive):
			message := fmt.Sprintf("the agent ended with status %d", status)
			if !a.interactive && a.said != "" {
				message += ": " + a.said
			}
			c.become(wire.Failing, message, !asked)
		case c.attention.MidTurn():
			c.become(wire.Finished, a.said, a.talked && !a.interactive)
		}
	})
}

// hear follows an event. It returns a message that the hook should hand to the agent.
func (c *conversation) hear(event wire.Event) (reply string) {
	c.update(func(a *agentState) {
		a.prolonged = false
		switch event.What {
		case wire.TurnStarted:
			c.started++
			c.takeOffered(a)
			a.midTurn, a.talked, a.escaped, a.ending = true, true, false, ending{}
			c.attention.Task = cmp.Or(c.attention.Task, wire.Clip(event.Text))
			c.become(wire.Working, "", false)
		case wire.TurnEnded:
			reply = c.endingBegan(a, event)
		case wire.TurnFailed:
			c.rest(a, wire.Failing, cmp.Or(event.Text, "the turn failed"), true)
		case wire.Interrupted:
			if a.midTurn {
				c.rest(a, wire.Finished, "", false)
			}
		case wire.Asked, wire.AskedInPassing, wire.Approval:
			// A harness may ask to approve the very tool that puts its question. Nobody can answer a headless one.
			repeated := event.What == wire.Approval && c.attention.Need == wire.Question && a.asked == wire.Asked
			if a.interactive && !repeated {
				a.midTurn, a.asked = true, event.What
				c.become(wire.Question, event.Text, true)
			}
		case wire.Answered:
			if c.attention.Need == wire.Question {
				c.become(wire.Working, "", false)
			}
		}
	})
	return reply
}

// chosen hears that the user has picked from what may be a menu.
func (c *conversation) chosen() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.agent != nil && c.agent.asked == wire.Approval && c.attention.Need == wire.Question {
		c.become(wire.Working, "", false)
		c.publish()
	}
}

// escape notes a key that may interrupt, and returns the turn that it was pressed in.
func (c *conversation) escape() (turn int) {
	c.update(func(a *agentState) { a.escaped, turn = true, c.started })
	return turn
}

// interrupt ends that turn, unless it has ended already.
func (c *conversation) interrupt(turn int) {
	c.update(func(a *agentState) {
		if turn != c.started {
			return
		}
		c.clearBusy()
		if a.midTurn {
			c.rest(a, wire.Finished, "", false)
		}
	})
}
