package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/catalogue"
	"github.com/git-omh/git-omh/internal/file/redact"
)

// A nativeHook is one handler, with the event and the matcher that it is listed under.
type nativeHook struct {
	event, matcher string
	handler        table
}

func (r *reader) readHooks() {
	files := r.Hooks.Files
	if r.Top != "" {
		files = r.Hooks.InRepo
	}
	for _, file := range files {
		events, label := r.section(compose.Hooks, file, r.Hooks.Key)
		whole, _, _ := r.readTable(file) // section has reported the fault
		for _, event := range slices.Sorted(maps.Keys(events)) {
			var groups []struct {
				Matcher string
				Hooks   []table
			}
			// Beside its events, a harness may keep switches and state here.
			if json.Unmarshal(events[event], &groups) != nil && r.moment(event) != "" {
				r.add(Found{Kind: compose.Hooks, Name: event, From: label},
					errors.New("it is not a list of matchers with their hooks"))
			}
			r.leaveBesideHooks(event, events[event], label)
			for _, group := range groups {
				for _, handler := range group.Hooks {
					native := nativeHook{event, group.Matcher, handler}
					r.readHook(native, label, r.checkSwitchedOn(native, whole))
				}
			}
		}
	}
}

// readHook takes a hook in the first form that keeps its meaning: one of the simple actions, a script, or raw.
func (r *reader) readHook(native nativeHook, label string, switchedOff error) {
	carried, scripts := r.carry(native.command())
	command := r.parseCommand(carried)
	f := Found{Kind: compose.Hooks, From: label}
	firstTool, _, _ := strings.Cut(native.matcher, "|")
	when := cmp.Or(string(r.moment(native.event)), slug(native.event))
	f.Name = when + "-" + cmp.Or(slug(command.program), slug(firstTool), slug(plain(native.handler["type"])), "hook")

	var note string
	source, err := r.neutralHook(native, command, &note)
	if r.speaksScript() && (err != nil || note != "" || command.unknown) {
		note = ""
		source, err = r.scriptHook(native, carried)
	} else if err == nil && scripts != nil {
		err = fmt.Errorf("its script may read %s's payload", r.adapter.Title)
	}
	// What was once imported raw stays so, or its own harness would run it twice.
	if err == nil && r.holdsHook(r.adapter.Name+"-"+f.Name) {
		err = errors.New("it was imported so before")
	}
	if err != nil {
		f.Name, note = r.adapter.Name+"-"+f.Name, fmt.Sprintf("for %s alone: %v", r.adapter.Name, err)
		source, err = r.rawHook(native, carried, scripts)
	}
	notes := append([]string{note}, r.scriptNotes(carried, scripts)...)
	f.Note = strings.TrimPrefix(strings.Join(notes, "; "), "; ")
	err = cmp.Or(switchedOff, command.obstacle, err)

	sameName := func(other Found) bool { return other.Kind == f.Kind && other.Name == f.Name }
	for n, name := 2, f.Name; slices.ContainsFunc(r.found, sameName); n++ {
		f.Name = fmt.Sprintf("%s-%d", name, n)
	}
	var text string
	if err == nil {
		text, err = catalogue.HookText(source)
	}
	if err == nil {
		_, err = hooks.Parse(f.Name, text, label)
	}
	if err == nil && len(redact.Find(text)) > 0 {
		err = errors.New("it holds a secret, which the agent could read")
	}
	if err == nil {
		err = r.addScripts(scripts)
	}
	f.item = catalogue.Document(compose.Hooks, f.Name, text)
	r.add(f, err)
}

func (r *reader) holdsHook(name string) bool {
	store := r.Home
	if r.Top != "" {
		store.Dir = filepath.Join(r.Top, compose.RepoDir)
	}
	return catalogue.Held(store, compose.Hooks, name) != ""
}

func (r *reader) moment(event string) hooks.Moment {
	for _, moment := range hooks.Moments() {
		if r.adapter.HookTarget().Dialect.On[moment].Name == event {
			return moment
		}
	}
	return ""
}

func (r *reader) neutralHook(native nativeHook, c command, note *string) (source hooks.Source, err error) {
	moment := r.moment(native.event)
	if moment == "" {
		return source, fmt.Errorf("omh has no moment for %s", native.event)
	}
	if err := native.checkPlain(); err != nil {
		return source, err
	}
	if c.foreign != nil {
		return source, c.foreign
	}
	source = hooks.Source{
		On:          string(moment),
		Description: plain(native.handler["description"]),
		Timeout:     r.timeout(native),
	}
	if moment.AtTool() {
		source.Tools, *note, err = r.matchedTools(native.matcher, c.blocks && moment == hooks.BeforeTool)
	} else if moment == hooks.SessionStart && !matchesAll(native.matcher) {
		*note = "it also fires on resume and compaction now"
		if !strings.Contains(native.matcher, "startup") {
			err = fmt.Errorf("it fires only on %s, and omh's session-start on every start", native.matcher)
		}
	}
	if err != nil {
		return source, err
	}
	return source, r.setAction(&source, c)
}

// setAction follows the convention that harnesses share: status 2 blocks, and sends standard error to the agent.
func (r *reader) setAction(source *hooks.Source, c command) error {
	const said = `[ -n "$OMH_CAPTURE" ]`
	moment := hooks.Moment(source.On)
	switch {
	case moment == hooks.SessionStart && r.Hooks.StartOutputIsContext:
		source.Capture, source.When, source.Inject = c.body, said, "$OMH_CAPTURE"
	case moment == hooks.BeforeTool && c.blocks:
		source.Capture = fmt.Sprintf(
			`why=$(%s 2>&1 >/dev/null); [ $? != 2 ] || printf '%%s\n' "${why:-A hook refused this.}"`, c.apart())
		source.When, source.Refuse = said, "$OMH_CAPTURE"
	case moment == hooks.BeforeTool && c.opaque != "":
		return fmt.Errorf("%s may read the payload and answer in %s's own terms", c.opaque, r.adapter.Title)
	case moment == hooks.SessionStart || !c.blocks:
		source.Run = c.body
	default:
		source.Check = c.apart() + "; [ $? != 2 ]"
		if tried, isSimple := strings.CutSuffix(c.body, " || exit 2"); isSimple && !strings.Contains(tried, "exit") {
			source.Check = tried
		}
	}
	return nil
}

func (r *reader) timeout(native nativeHook) string {
	count, _ := strconv.ParseFloat(plain(native.handler["timeout"]), 64)
	unit, _ := time.ParseDuration(r.Hooks.TimeoutUnit)
	if count <= 0 {
		return ""
	}
	return time.Duration(count * float64(unit)).String()
}

// slug makes a word fit for a file's name: PreCompact is pre-compact, and lint.sh is lint.
func slug(word string) string {
	word, _, _ = strings.Cut(word[strings.LastIndex(word, "/")+1:], ".")
	var spaced strings.Builder
	for _, c := range word {
		switch {
		case 'A' <= c && c <= 'Z':
			spaced.WriteString(" " + strings.ToLower(string(c)))
		case 'a' <= c && c <= 'z' || '0' <= c && c <= '9':
			spaced.WriteRune(c)
		default:
			spaced.WriteByte(' ')
		}
	}
	return fmt.Sprintf("%.32s", strings.Join(strings.Fields(spaced.String()), "-"))
}
