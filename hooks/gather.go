package hooks

import (
	"cmp"
	"fmt"
	"slices"
)

// replied is the status of a gathered hook that has given the harness its answer.
const replied = 9

// Gather runs omh's own hooks around a shell call from one script for each moment. A harness starts a
// shell for each handler, and each reads the payload anew, which costs more than most hooks' work.
func (t Target) Gather(handlers []Handler) []Handler {
	for _, moment := range []Moment{BeforeTool, AfterTool} {
		if members := gatherable(handlers, moment); len(members) > 1 {
			handlers = t.gather(handlers, members)
		}
	}
	return t.gatherChores(handlers)
}

// gatherChores does the same for what omh only runs at the end of a turn, and runs those side by side.
func (t Target) gatherChores(handlers []Handler) []Handler {
	isChore := func(handler Handler) bool {
		return handler.own != nil && handler.On == TurnEnd && handler.own.Action == Run &&
			t.Dialect.variables(*handler.own) == nil
	}
	gathered := Handler{On: TurnEnd, Event: t.Dialect.On[TurnEnd].Name, File: string(TurnEnd) + ".chores.sh"}
	w := &scriptWriter{hook: Hook{Own: true, On: TurnEnd}, Target: t}
	w.header("omh's hooks at the end of a turn")
	w.readPayload()
	for _, handler := range handlers {
		if !isChore(handler) {
			continue
		}
		gathered.Gathered = append(gathered.Gathered, handler.Hook)
		gathered.Timeout = max(gathered.Timeout, handler.Timeout)
		w.hook = *handler.own
		w.line("\n# %s\n(", Quote(handler.Hook))
		w.act()
		w.line(`) &`)
	}
	if len(gathered.Gathered) < 2 {
		return handlers
	}
	w.line("wait\nexit 0")
	gathered.Script = w.String()
	return append(slices.DeleteFunc(handlers, isChore), gathered)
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
			gathered.Gathered = append(gathered.Gathered, handler.Hook)
			gathered.Timeout = max(gathered.Timeout, handler.Timeout)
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
	return append(rest, gathered)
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
