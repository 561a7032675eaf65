package hooks

import (
	"cmp"
	"fmt"
	"slices"
)

// replied is the status of a gathered hook that has given the harness its answer.
const replied = 9

// Gather runs omh's own hooks around a shell call, and at a session's start, from one script for each moment.
// A harness starts a shell for each handler, and each reads the payload anew, which costs more than most hooks' work.
func (t Target) Gather(handlers []Handler) []Handler {
	for _, moment := range []Moment{BeforeTool, AfterTool} {
		if members := gatherable(handlers, moment); len(members) > 1 {
			handlers = t.gather(handlers, members)
		}
	}
	members, rest := takeOwn(handlers, SessionStart, Inject)
	if len(members) < 2 {
		return handlers
	}
	opening := Handler{On: SessionStart, Event: t.Dialect.On[SessionStart].Name, File: string(SessionStart) + ".sh"}
	opening.Script = t.openingScript(members)
	return append(rest, opening.running(members))
}

// takeOwn parts omh's own hooks with that moment and action from the other handlers.
func takeOwn(handlers []Handler, moment Moment, action Action) (taken []*Hook, rest []Handler) {
	for _, handler := range handlers {
		if h := handler.own; h != nil && h.On == moment && h.Action == action {
			taken = append(taken, h)
		} else {
			rest = append(rest, handler)
		}
	}
	return taken, rest
}

// running returns the handler with the names of the hooks that its script runs, and time enough for each.
func (h Handler) running(members []*Hook) Handler {
	for _, member := range members {
		h.Gathered = append(h.Gathered, member.Name)
		h.Timeout = max(h.Timeout, member.Timeout)
	}
	return h
}

// openingScript gives one reply with the texts of all its hooks.
func (t Target) openingScript(members []*Hook) string {
	w := &scriptWriter{hook: Hook{Own: true, On: SessionStart}, Target: t}
	w.header("omh's hooks at the start of a session")
	w.readPayload()
	w.enterProject()
	w.defineSay()
	for _, h := range members {
		w.hook = *h
		w.line("\n# %s", Quote(h.Name))
		w.defineFire()
		w.line(`fire`)
	}
	w.reply(t.Dialect.On[SessionStart].Inject)
	w.line(`exit 0`)
	return w.String()
}

// doChores runs hooks that have nothing to say side by side, and waits for them.
func (w *scriptWriter) doChores(chores []*Hook) {
	for _, h := range chores {
		w.hook = *h
		w.line("\n# %s\n(", Quote(h.Name))
		w.act()
		w.line(`) >/dev/null &`)
	}
	w.line(`wait`)
}

// choresHandler runs the chores of a turn's end by themselves.
func (t Target) choresHandler(chores []*Hook) Handler {
	w := &scriptWriter{hook: Hook{Own: true, On: TurnEnd}, Target: t}
	w.header("omh's hooks at the end of a turn")
	w.readPayload()
	w.doChores(chores)
	w.line(`exit 0`)
	handler := Handler{On: TurnEnd, Event: t.Dialect.On[TurnEnd].Name, File: string(TurnEnd) + ".chores.sh"}
	handler.Script = w.String()
	return handler.running(chores)
}

// gatherable lists the hooks that can share one reply. Any refusal ends the call, so the first will
// do. Of the hooks that say something else, only one can be taken, and it comes last.
func gatherable(handlers []Handler, moment Moment) []*Hook {
	var silent, refusing, speaking []*Hook
	for _, handler := range handlers {
		switch h := handler.own; {
		case h == nil || h.On != moment || h.AboutFiles() || !slices.Contains(h.Tools, Shell):
		case h.Action == Run:
			silent = append(silent, h)
		case h.Action == Refuse:
			refusing = append(refusing, h)
		case speaking == nil:
			speaking = []*Hook{h}
		}
	}
	return slices.Concat(silent, refusing, speaking)
}

func (t Target) gather(handlers []Handler, members []*Hook) (rest []Handler) {
	moment := members[0].On
	gathered := Handler{
		On: moment, Event: t.Dialect.On[moment].Name, Tools: t.Tools[Shell],
		File: fmt.Sprintf("%s.shell.sh", moment), Script: t.gatheredScript(members),
	}
	for _, handler := range handlers {
		if slices.Contains(members, handler.own) {
			// It keeps a handler of its own for any other tools.
			handler.Tools = slices.DeleteFunc(slices.Clone(handler.Tools), func(tool string) bool {
				return slices.Contains(t.Tools[Shell], tool)
			})
			if len(handler.Tools) == 0 {
				continue
			}
		}
		rest = append(rest, handler)
	}
	return append(rest, gathered.running(members))
}

// gatheredScript reads the command once. A hook that has no business with it then costs no process.
func (t Target) gatheredScript(members []*Hook) string {
	common := Hook{Own: true, On: members[0].On, Tools: []Tool{Shell}, Action: Run, Body: "$" + commandVariable}
	w := &scriptWriter{hook: common, Target: t}
	w.header(fmt.Sprintf("omh's hooks at %s on shell", common.On))
	w.readPayload()
	if !plainPath().MatchString(t.Dialect.Payload.Command) {
		w.WriteString(reader) // the command didn't need it, and another fact may
	}

	for _, h := range members {
		w.hook = *h
		w.line("\n# %s", Quote(h.Name))
		w.line(`[ ${#omh_payload} -lt %d ] || case $%s in %s) (`, h.Least, commandVariable, cmp.Or(h.Match, "*"))
		for _, v := range t.Dialect.variables(*h) {
			if v.name != commandVariable {
				w.line(`%s`, assignment(v))
			}
		}
		w.act()
		if h.Action == Run {
			w.line(`) ;; esac`)
		} else {
			w.line(`exit %d); [ $? != %[1]d ] || exit 0 ;; esac`, replied)
		}
	}
	w.line(`exit 0`)
	return w.String()
}
