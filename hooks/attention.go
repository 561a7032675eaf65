package hooks

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/pod/paths"
	"github.com/git-omh/git-omh/internal/pod/wire"
)

// AttentionDialect is how a harness tells what its agent wants, beyond the start and the end of a turn.
type AttentionDialect struct {
	// Message is a jq expression for the agent's last words, in the payload at the end of a turn.
	Message string `toml:"message"`
	Transcript
	// NoReply is the Message of a turn that has failed, for a harness that ends one as it does any other.
	NoReply string `toml:"no_reply"`
	// Prolongs lists texts that mark a reply which sends the agent back to work then. * is any text.
	Prolongs []string `toml:"prolongs"`
	Signals  []Signal `toml:"signal"`
}

// A Transcript is a file of JSON lines that has the words which a payload lacks. The expression
// for those words is then applied to each of its last lines, and the last answer counts.
type Transcript struct {
	// File is a jq expression for its path.
	File string `toml:"transcript"`
	// Written is a jq condition for the line which shows that the file has caught up with $payload.
	Written string `toml:"written"`
}

// A Signal is one of the harness's events, and what it means.
type Signal struct {
	Means   wire.Happening `toml:"means"`
	Event   string         `toml:"event"`
	Matcher Matcher        `toml:"matcher"`
	// Text is a jq expression for the question, or for the cause of a failure.
	Text string `toml:"text"`
	Transcript
	// Handler takes the place of the adapter's own, for this event.
	Handler string `toml:"handler"`
}

// Meanings lists what a Signal can mean.
func Meanings() []wire.Happening {
	return []wire.Happening{
		wire.Asked, wire.AskedInPassing, wire.Approval, wire.Answered, wire.TurnFailed, wire.Interrupted,
	}
}

// Reporting says what the handlers of Attending tell the supervisor.
func (d Dialect) Reporting() wire.Reporting {
	turns := d.On[TurnStart].Name != "" && d.On[TurnEnd].Name != ""
	return wire.Reporting{Turns: turns, Failures: d.Reports(wire.TurnFailed)}
}

// Reports says whether the harness has an event with that meaning.
func (d Dialect) Reports(what wire.Happening) bool {
	for _, signal := range d.Attention.Signals {
		if signal.Means == what {
			return true
		}
	}
	return false
}

const reportCommand = paths.Omh + " guest attention"

// Attending returns a pod's handlers: those given, and those that report to the supervisor.
// What omh only runs at a turn's start or end, its chores, is run beside the report where it can be.
// Each other hook at the end of a turn is made to hold the turn open while it runs.
func (t Target) Attending(handlers []Handler) []Handler {
	if !t.Dialect.Reporting().Turns {
		return append(t.TurnMarks(), handlers...)
	}
	startChores, handlers := takeOwn(handlers, TurnStart, Run)
	endChores, handlers := takeOwn(handlers, TurnEnd, Run)
	// Some harnesses run hooks in order, and a checkpoint must come after a hook that may edit files.
	if endChores != nil && slices.ContainsFunc(handlers, func(h Handler) bool { return h.On == TurnEnd }) {
		handlers = append(handlers, t.choresHandler(endChores))
		endChores = nil
	}
	holds := 0
	for i, handler := range handlers {
		if handler.On == TurnEnd && handler.Raw == nil {
			handlers[i].Through = t.holdCommand()
			holds++
		}
	}
	marks := t.TurnMarks()
	start, end := marks[0].running(startChores), marks[1].running(endChores)
	start.Script, end.Script = t.turnStartScript(startChores), t.turnEndScript(endChores, holds)
	reports := []Handler{start, end}
	for i, signal := range t.Dialect.Attention.Signals {
		reports = append(reports, Handler{
			Event: signal.Event, Matcher: signal.Matcher, Template: signal.Handler, Timeout: time.Minute,
			File: fmt.Sprintf("attention/%d-%s.sh", i+1, signal.Means), Script: t.signalScript(signal),
		})
	}
	return append(reports, handlers...)
}

func (t Target) holdCommand() string {
	command := "exec " + reportCommand + " hold"
	for _, mark := range t.Dialect.Payload.Aside {
		command += " --aside " + Quote(mark)
	}
	for _, mark := range t.Dialect.Attention.Prolongs {
		command += " --prolongs " + Quote(mark)
	}
	return command + " -- "
}

// reporter starts a script that has the value of a jq expression in omh_said.
func (t Target) reporter(what wire.Happening, expression string) *scriptWriter {
	w := &scriptWriter{Target: t}
	w.header("Reports the " + string(what))
	w.line(`omh_payload=$(cat) omh_said=`)
	w.skipOthers()
	if expression == "" {
		return w
	}
	if plainPath().MatchString(expression) {
		w.WriteString(reader)
	}
	w.line(`%s`, assignment(variable{"omh_said", expression}))
	return w
}

// defineReport writes the input of the command that reports: omh_said, a NUL, and its end once the chores are done.
func (w *scriptWriter) defineReport(chores []*Hook) {
	w.line(`omh_report() {`)
	w.line(`printf '%%s\000' "$omh_said" &`) // apart, so that a broken pipe stops no chore
	w.doChores(chores)
	w.line(`}`)
}

// turnStartScript also hands the agent the news that the host has left for it.
func (t Target) turnStartScript(chores []*Hook) string {
	w := t.reporter(wire.TurnStarted, t.Dialect.Payload.Prompt)
	w.mark(TurnStart)
	w.line(`%s=$omh_said`, promptVariable)
	w.defineReport(chores)
	w.line(`omh_report | %s %s`, reportCommand, wire.TurnStarted)
	if inject := t.Dialect.On[TurnStart].Inject; inject != "" {
		w.line(`omh_news="$omh_state/%s"`, path.Base(paths.News))
		w.line(`[ -f "$omh_news" ] && mv "$omh_news" "$omh_news.$$" || exit 0`)
		w.line(`omh_text=$(cat "$omh_news.$$"; rm -f "$omh_news.$$")`)
		w.reply(inject)
	}
	w.line(`exit 0`)
	return w.String()
}

// turnEndScript also hands a headless agent the messages that were sent to it.
func (t Target) turnEndScript(chores []*Hook, holds int) string {
	w := t.transcriptReporter(wire.TurnEnded, t.Dialect.Attention.Message, t.Dialect.Attention.Transcript)
	w.mark(TurnEnd)
	report := fmt.Sprintf("%s %s --holds %d", reportCommand, wire.TurnEnded, holds)
	if noReply := t.Dialect.Attention.NoReply; noReply != "" {
		report += " --no-reply " + Quote(noReply)
	}
	w.defineReport(chores)
	w.line(`omh_text=$(omh_report | %s)`, report)
	if inject := t.Dialect.On[TurnEnd].Inject; inject != "" {
		w.reply(inject)
	}
	w.line(`exit 0`)
	return w.String()
}

// transcriptReporter is reporter for words that may be in a transcript. It waits up to
// two seconds for a harness that writes the file in the background.
func (t Target) transcriptReporter(what wire.Happening, expression string, from Transcript) *scriptWriter {
	w := t.reporter(what, cmp.Or(from.File, expression))
	if from.File == "" {
		return w
	}
	program := fmt.Sprintf(`[inputs | fromjson?] | select(any(.[]; (%s)?)) | [.[] | (%s)? | strings][-1] // ""`,
		cmp.Or(from.Written, "true"), expression)
	w.line(`omh_file=$omh_said omh_tries=20`)
	w.line(`until omh_said=$(tail -n 200 "$omh_file" | jq -nreR --argjson payload "$omh_payload" %s); do`, Quote(program))
	w.line(`	[ $((omh_tries -= 1)) -gt 0 ] || break`)
	w.line(`	sleep 0.1`)
	w.line(`done`)
	return w
}

func (t Target) signalScript(signal Signal) string {
	w := t.transcriptReporter(signal.Means, signal.Text, signal.Transcript)
	w.line(`printf '%%s' "$omh_said" | %s %s`, reportCommand, signal.Means)
	w.line(`exit 0`)
	return w.String()
}
