package hooks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A Target is the harness that hooks are translated for.
type Target struct {
	Harness string
	Dialect Dialect
	// Tools holds the harness's own names for each kind of tool.
	Tools map[Tool][]string
	// Servers names the MCP servers that it has, and Scripts is where the catalogue's scripts are staged.
	Servers []string
	Scripts string
}

// A Handler is one script, or one raw hook, bound to a harness's event.
type Handler struct {
	Hook string
	// Gathered names the hooks of a handler that runs several.
	Gathered []string
	// Event is the harness's name for the moment On.
	On    Moment
	Event string
	// Tools are the harness's names for the tools that it fires on. None means all.
	Tools   []string
	Timeout time.Duration
	// File is a name for Script that no other handler has.
	File, Script string
	Raw          json.RawMessage
	// Command and Matcher take the place of Script, where the harness runs a script hook by itself.
	Command string
	Matcher Matcher
	// Through is the start of a command that takes the handler's own as its last word, and runs it.
	Through string
	// Template takes the place of the adapter's JSON for a handler.
	Template string

	// own is the hook, if it is one of omh's that Gather can take.
	own *Hook
}

// A Loss is a hook, or a part of one, that a harness can't express.
type Loss struct {
	Hook, Reason string
	Partial      bool
}

// Translate turns hooks into handlers for the target, and says what it couldn't.
func (t Target) Translate(hooks []Hook) (handlers []Handler, losses []Loss) {
	served := false
	for i, h := range hooks {
		if h.Fallback && served {
			continue
		}
		if h.Action != Raw && h.Raw[t.Harness] != nil {
			h = Hook{Name: h.Name, Action: Raw, Raw: h.Raw}
		}
		reason := t.obstacle(h)
		served = reason == ""
		switch {
		case served:
			handlers = append(handlers, t.handlers(h, handlers)...)
			if lacking := t.lacking(h); len(lacking) > 0 && !h.Own {
				losses = append(losses, Loss{
					h.Name,
					fmt.Sprintf("%s has no %s tool", t.Harness, join(lacking, " or ")),
					true,
				})
			}
		case i+1 == len(hooks) || !hooks[i+1].Fallback:
			losses = append(losses, Loss{Hook: h.Name, Reason: fmt.Sprintf("it wants %s, and %s", h.Wants(), reason)})
		}
	}
	for i, loss := range losses {
		losses[i].Partial = slices.ContainsFunc(handlers, func(h Handler) bool { return h.Hook == loss.Hook })
	}
	return handlers, losses
}

// obstacle says why h can't be expressed, or nothing.
func (t Target) obstacle(h Hook) string {
	event := t.Dialect.On[h.On]
	switch {
	case len(t.Dialect.On) == 0:
		return t.Harness + " has no hooks"
	case h.Action == Raw && h.Raw[t.Harness] == nil:
		return "it has none for " + t.Harness
	case h.Action == Raw && h.On == "":
		return ""
	case event.Name == "":
		return t.Harness + " has no such moment"
	case h.Action == Script && t.Dialect.Script == nil:
		return "the adapter of " + t.Harness + " has no hooks.script"
	case len(h.Tools) > 0 && len(t.lacking(h)) == len(h.Tools) || t.matchesNothing(h):
		return t.Harness + " has no such tool"
	case t.runsItself(h):
		return ""
	case h.Action != Run && h.Action != Raw && event.reply(h.Action) == "" && !t.Dialect.holds(h):
		return t.Harness + " takes no such reply then"
	case h.AboutFiles() && t.Dialect.Payload.File == "":
		return t.Harness + " doesn't give $" + fileVariable
	}
	for _, v := range t.Dialect.variables(h) {
		if v.expression == "" {
			return t.Harness + " doesn't give $" + v.name
		}
	}
	return ""
}

// lacking names the tools that h fires on and the harness doesn't have.
func (t Target) lacking(h Hook) []string {
	_, names := t.matchedTools(h)
	for _, tool := range h.Tools {
		if len(t.Tools[tool]) == 0 {
			names = append(names, string(tool))
		}
	}
	return names
}

// runsItself reports whether h is a script that the harness needs no relay for.
func (t Target) runsItself(h Hook) bool { return h.Action == Script && t.Dialect.Script.Native }

func (t Target) matchedTools(h Hook) (tools, lacking []string) {
	if h.Action != Script || t.runsItself(h) || !h.On.AtTool() {
		return nil, nil
	}
	return t.Dialect.Script.matchedTools(h.Matcher)
}

func (t Target) matchesNothing(h Hook) bool {
	tools, lacking := t.matchedTools(h)
	return tools == nil && lacking != nil && !strings.Contains(string(h.Matcher), protocol().Server)
}

func (t Target) handlers(h Hook, earlier []Handler) []Handler {
	handler := Handler{Hook: h.Name, On: h.On, Event: t.Dialect.On[h.On].Name, Timeout: h.Timeout}
	if h.Action == Raw {
		handler.Raw = h.Raw[t.Harness]
		return []Handler{handler}
	}
	handler.Tools, _ = t.matchedTools(h)
	for _, tool := range h.Tools {
		handler.Tools = append(handler.Tools, t.Tools[tool]...)
	}
	if t.runsItself(h) {
		handler.Command, handler.Matcher = t.exports(h)+h.Body, h.Matcher
		if h.mentions("OMH_PROJECT_DIR") {
			const export = `export OMH_PROJECT_DIR="${OMH_PROJECT_DIR:-$%s}"; `
			handler.Command = fmt.Sprintf(export, protocol().Project) + handler.Command
		}
		return []Handler{handler}
	}
	if h.Action == Check {
		handler.Timeout += 15 * time.Second // the script stops the check itself, and needs time to say so
	}
	// The moment is a folder, so that no hook's name can collide with another's file.
	handler.File, handler.Script = fmt.Sprintf("%s/%s.sh", h.On, h.Name), t.script(h)
	for n := 2; slices.ContainsFunc(earlier, func(e Handler) bool { return e.File == handler.File }); n++ {
		handler.File = fmt.Sprintf("%s/%d/%s.sh", h.On, n, h.Name)
	}
	if !t.Dialect.holds(h) {
		if h.Own && h.Action != Script && h.Action != Check {
			handler.own = &h
		}
		return []Handler{handler}
	}
	delivery := handler
	delivery.On, delivery.Event = AfterTool, t.Dialect.On[AfterTool].Name
	delivery.File, delivery.Script = "held/"+handler.File, deliveryScript(h, t.Dialect)
	return []Handler{handler, delivery}
}

// TurnMarks are the handlers that keep the state of a turn: when it began, for
// checks, and whether one is under way, for whoever must not disturb it.
func (t Target) TurnMarks() []Handler {
	var marks []Handler
	for _, moment := range []Moment{TurnStart, TurnEnd} {
		if event := t.Dialect.On[moment].Name; event != "" && t.Dialect.On[TurnStart].Name != "" {
			marks = append(marks, Handler{
				On:      moment,
				Event:   event,
				Timeout: time.Minute,
				File:    string(moment) + ".sh",
				Script:  t.markScript(moment),
			})
		}
	}
	return marks
}
