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
	for _, file := range r.hookFiles() {
		events, label := r.section(compose.Hooks, file, r.Hooks.Key)
		r.leaveBesideEvents(file)
		for _, event := range slices.Sorted(maps.Keys(events)) {
			events[event] = r.grouped(events[event])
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
					r.readHook(native, label, r.checkSwitchedOn(native, file))
				}
			}
		}
	}
}

// readHook records one handler as an entry, and the scripts that it runs.
func (r *reader) readHook(native nativeHook, label string, switchedOff error) {
	carried, scripts := r.carry(native.command())
	command := r.parseCommand(carried)
	if switchedOff == nil && r.readNotifier(native, command, scripts, label) {
		return
	}
	firstTool, _, _ := strings.Cut(native.matcher, "|")
	when := cmp.Or(string(r.moment(native.event)), slug(native.event))
	what := cmp.Or(slug(command.program), slug(firstTool), slug(plain(native.handler["type"])), "hook")
	f := Found{Kind: compose.Hooks, Name: when + "-" + what, From: label}

	raw, err := r.rawHook(native, carried, scripts)
	source, note, unfit := r.sharedHook(native, command, carried, scripts)
	// What was once imported raw stays so, or its own harness would run it twice.
	if unfit == nil && r.holdsHook(r.adapter.Name+"-"+f.Name) {
		unfit = errors.New("it was imported so before")
	}
	var origin *compose.Origin
	note = joinNotes(note, native.displayNote())
	if unfit != nil {
		source, note = raw, fmt.Sprintf("for %s alone: %v", r.adapter.Name, unfit)
		f.Name = r.adapter.Name + "-" + f.Name
	} else if r.Top == "" {
		origin = &compose.Origin{Harness: r.adapter.Name, Text: string(raw.Raw[r.adapter.Name])}
	}
	if origin != nil && note != "" {
		note += ", but " + r.adapter.Title + " gets it as it was"
	}
	f.Name = r.freeName(f.Kind, f.Name)
	f.Note = joinNotes(note, joinNotes(r.scriptNotes(carried, scripts, unfit == nil)...))

	err = cmp.Or(switchedOff, command.obstacle, err)
	if err == nil {
		f.item, err = hookItem(f, source, origin)
	}
	if err == nil {
		err = r.addScripts(scripts)
	}
	r.add(f, err)
}

// sharedHook takes a hook in the first form that keeps its meaning on every harness: one of the simple
// actions, or else a script. carried is its command as written, but for the paths of its scripts.
func (r *reader) sharedHook(
	native nativeHook, c command, carried string, scripts []script,
) (source hooks.Source, note string, unfit error) {
	if r.Hooks.Foreign != "" {
		return source, "", cmp.Or(native.checkPlain(), errors.New(r.Hooks.Foreign))
	}
	source, unfit = r.neutralHook(native, c, &note)
	switch {
	case r.speaksScript() && (unfit != nil || note != "" || c.unknown):
		source, unfit = r.scriptHook(native, carried)
		return source, "", unfit
	case unfit == nil && scripts != nil:
		return source, "", fmt.Errorf("its script may read %s's payload", r.adapter.Title)
	}
	return source, note, unfit
}

// hookItem spells a hook's file, and checks it as a launch will.
func hookItem(f Found, source hooks.Source, origin *compose.Origin) (catalogue.Item, error) {
	text, err := catalogue.HookText(source)
	if err != nil {
		return catalogue.Item{}, err
	}
	if _, err := hooks.Parse(f.Name, text, f.From); err != nil {
		return catalogue.Item{}, err
	}
	if len(redact.Find(text)) > 0 || origin != nil && len(redact.Find(origin.Text)) > 0 {
		return catalogue.Item{}, errors.New("it holds a secret, which the agent could read")
	}
	item := catalogue.Document(compose.Hooks, f.Name, text)
	item.Origin = origin
	return item, nil
}

// freeName numbers a name that this harness has given already.
func (r *reader) freeName(kind compose.Kind, stem string) string {
	name := stem
	isTaken := func(other Found) bool { return other.Kind == kind && other.Name == name }
	for n := 2; slices.ContainsFunc(r.found, isTaken); n++ {
		name = fmt.Sprintf("%s-%d", stem, n)
	}
	return name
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

func (r *reader) timeout(native nativeHook) string {
	count, _ := strconv.ParseFloat(plain(native.handler["timeout"]), 64)
	unit, _ := time.ParseDuration(r.Hooks.TimeoutUnit)
	if count <= 0 {
		return ""
	}
	if from := r.Hooks.MillisecondsFrom; from > 0 && count >= from {
		unit = time.Millisecond
	}
	return time.Duration(count * float64(unit)).String()
}
