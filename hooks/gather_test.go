package hooks_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/hooks"
)

func TestGatheredHooksGiveOneReply(t *testing.T) {
	own := func(name, match string, action hooks.Action, body string, tools ...hooks.Tool) hooks.Hook {
		tools = append(tools, hooks.Shell)
		return hooks.Hook{Name: name, Own: true, On: hooks.BeforeTool, Tools: tools, Match: match, Action: action, Body: body}
	}
	r := newRig(t, "claude")
	handlers, _ := r.target.Translate([]hooks.Hook{
		own("advice", "*grep*", hooks.Inject, "ADVICE", hooks.Search),
		own("first", "*rm*", hooks.Refuse, "FIRST"),
		own("second", "*rm* | *push*", hooks.Refuse, "SECOND $OMH_TOOL_COMMAND"),
		own("journal", "", hooks.Run, `echo "$OMH_TOOL_COMMAND" >>journal; exit 9`),
		{Name: "users", On: hooks.BeforeTool, Tools: []hooks.Tool{hooks.Shell}, Action: hooks.Refuse, Body: "No."},
	})
	handlers = r.target.Gather(handlers)
	var left []string
	for _, handler := range handlers {
		left = append(left, handler.Hook+":"+strings.Join(handler.Tools, ","))
	}
	if want := []string{"advice:Grep,Glob", "users:Bash", ":Bash"}; !slices.Equal(left, want) {
		t.Fatalf("got the handlers %q, want %q", left, want)
	}

	var journal string
	for _, c := range []struct{ command, reply string }{
		{"ls", ""},
		{"grep a", `"additionalContext":"ADVICE"`},
		{"grep a; rm b", `"permissionDecisionReason":"FIRST"`},
		{`git push "$(a)"`, `"permissionDecisionReason":"SECOND git push \"$(a)\""`},
	} {
		got := r.run(handlers[2], object{"tool_name": "Bash", "tool_input": object{"command": c.command}})
		if !strings.Contains(got, c.reply) || strings.Count(got, "hookEventName") != min(len(c.reply), 1) {
			t.Errorf("%s got %q, want one reply with %q", c.command, got, c.reply)
		}
		journal += c.command + "\n"
	}
	if got, _ := os.ReadFile(filepath.Join(r.project, "journal")); string(got) != journal {
		t.Errorf("the journal has %q, want %q", got, journal)
	}
}

func TestTheHooksOfASessionsStartGiveOneReply(t *testing.T) {
	own := func(name, capture string) hooks.Hook {
		return hooks.Hook{
			Name: name, Own: true, On: hooks.SessionStart, Action: hooks.Inject,
			Capture: capture, When: `[ -n "$OMH_CAPTURE" ]`, Body: "$OMH_CAPTURE",
		}
	}
	r := newRig(t, "claude")
	handlers, _ := r.target.Translate([]hooks.Hook{own("a", "echo A; exit 1"), own("b", "true"), own("c", "echo C")})
	handlers = r.target.Gather(handlers)
	if len(handlers) != 1 {
		t.Fatalf("got %d handlers", len(handlers))
	}
	want(t, r.said(handlers[0], object{}), "A\nC")
	want(t, strings.Join(handlers[0].Gathered, " "), "a b c")
}

func TestChoresRunBesideTheReportOfATurn(t *testing.T) {
	r := newRig(t, "claude")
	handlers, _ := r.target.Translate([]hooks.Hook{
		{Name: "task", Own: true, On: hooks.TurnStart, Action: hooks.Run, Body: `printf %s "$OMH_PROMPT" >task`},
		{Name: "slow", Own: true, On: hooks.TurnEnd, Action: hooks.Run, Body: "sleep 0.1; echo done >slow; echo noise"},
	})
	handlers = r.target.Attending(handlers)
	want(t, r.run(handlers[0], object{"prompt": `Say "$(hello)".`}), "")
	want(t, r.file("task"), `Say "$(hello)".`)
	want(t, r.run(handlers[1], object{}), "")
	want(t, r.file("slow"), "done\n")
	if slices.ContainsFunc(handlers, func(h hooks.Handler) bool { return h.Hook != "" }) {
		t.Error("a chore still has a handler of its own")
	}
}

func TestChoresComeAfterTheUsersHooks(t *testing.T) {
	r := newRig(t, "opencode")
	handlers, _ := r.target.Translate([]hooks.Hook{
		{Name: "keep", Own: true, On: hooks.TurnEnd, Action: hooks.Run, Body: "cp formatted kept"},
		{Name: "format", On: hooks.TurnEnd, Action: hooks.Run, Body: "echo tidy >formatted"},
	})
	for _, handler := range r.target.Attending(handlers) {
		if handler.On == hooks.TurnEnd {
			r.run(handler, object{})
		}
	}
	want(t, r.file("kept"), "tidy\n")
}
