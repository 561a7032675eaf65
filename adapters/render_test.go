package adapters_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/workspace/home"
	"github.com/git-omh/git-omh/testrepos"
)

func harnesses() []string {
	return []string{"claude", "codex", "copilot", "gemini", "opencode", "pi", "qwen"}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tryRender(t *testing.T, harness string, profile *compose.Profile, repo testrepos.Files) (*adapters.Plan, error) {
	t.Helper()
	adapter, err := adapters.Load(home.Home{Dir: t.TempDir()}, harness)
	must(t, err)
	worktree := t.TempDir()
	must(t, repo.Write(worktree))
	return adapter.Render(
		profile,
		adapters.Target{Home: "/home", Project: "/work", Harness: "/harness", Profile: "/profile",
			Route: func(name string) string { return "http://gateway/" + name }, Worktree: compose.OnDisk(worktree)},
	)
}

func render(t *testing.T, harness string, profile *compose.Profile) *adapters.Plan {
	t.Helper()
	plan, err := tryRender(t, harness, profile, nil)
	must(t, err)
	return plan
}

// outcome is the file that holds the named entry, followed by each loss.
func outcome(plan *adapters.Plan, name string) string {
	var text strings.Builder
	for _, staged := range plan.Staged {
		if at := slices.IndexFunc(plan.Files, func(f adapters.File) bool {
			return f.Path == staged.Path
		}); staged.Name == name &&
			at >= 0 {
			text.WriteString(plan.Files[at].Content)
		}
	}
	for _, dropped := range plan.Dropped {
		if dropped.Name == name {
			fmt.Fprintf(&text, "%s: %s\n", map[bool]string{true: "LOST", false: "DROPPED"}[dropped.Partial],
				dropped.Reason)
		}
	}
	return text.String()
}

func expect(t *testing.T, about, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if text, absent := strings.CutPrefix(want, "NO "); strings.Contains(got, text) == absent {
			t.Errorf("%s: want %q in:\n%s", about, want, got)
		}
	}
}

func TestCommandsAreTranslated(t *testing.T) {
	const front = "---\ndescription: Use when: asked\nargument-hint: [a] [b]\n---\n"
	for _, c := range []struct {
		harness, text string
		wanted        []string
	}{
		{
			"claude", front + "$2 $1 $ARGUMENTS $100",
			[]string{"$1 $0 $ARGUMENTS $100", front, "NO LOST"},
		},
		{"claude", "$0 $1", []string{"$0 $1", "NO ---"}},
		{"claude", "$1 at $0", []string{"$1 at $0"}},
		{
			"opencode", front + "$2 $1 $ARGUMENTS[0]",
			[]string{"$2 $1 $1", "description: 'Use when: asked'", "LOST: it has no equivalent of argument-hint"},
		},
		{"opencode", "$0 and !`git log $1`", []string{"$1 and !`git log $2`"}},
		{"gemini", "Fix $ARGUMENTS after !`git diff`", []string{"prompt = 'Fix {{args}} after !{git diff}'"}},
		{"gemini", "Show !`git show $1`", []string{"`git show [argument 1]`, which " +
			"you must run", "The arguments are: {{args}}", "NO !{"}},
		{"gemini", `"quotes" \ '''`, []string{`prompt = "\"quotes\" \\ '''"`}},
		{
			"codex", front + "$1 of $ARGUMENTS",
			[]string{"name: x\n", "[argument 1] of [the arguments]", "follow the name x"},
		},
		{"opencode", "---\ndescription: 2024\n---\n", []string{`description: "2024"`}},
		{"codex", "plain", []string{"description: The command x."}},
		{"codex", "---\n- a list\n---\n", []string{"DROPPED: x.md"}},
	} {
		plan := render(t, c.harness, &compose.Profile{
			Commands: []compose.Document{{Name: "x", File: "x.md", Text: c.text}},
		})
		expect(t, c.harness+" "+c.text, outcome(plan, "x"), c.wanted...)
	}
}

func TestACommandNeverOverwritesASkill(t *testing.T) {
	plan := render(t, "codex", &compose.Profile{
		Skills:   []compose.Skill{{Name: "x", Dir: "/x"}},
		Commands: []compose.Document{{Name: "x", Text: "text"}},
	})
	expect(t, "codex", outcome(plan, "x"), "DROPPED: it would be a skill", "NO text")
}

func subagent(t *testing.T, harness, front string) string {
	t.Helper()
	return outcome(
		render(t, harness, &compose.Profile{
			Subagents: []compose.Document{{Name: "x", File: "x.md", Text: "---\n" + front + "\n---\nBODY\n"}},
		}),
		"x",
	)
}

func TestSubagentsAreTranslated(t *testing.T) {
	for _, c := range []struct {
		harness, front string
		wanted         []string
	}{
		{
			"claude", "tools: Read, Bash(git log:*), mcp__a__b\ncolor: cyan",
			[]string{"tools: Read, Bash(git log:*), mcp__a__b\n", "color: cyan", "name: x", "NO LOST"},
		},
		{"claude", "tools: [read, search]", []string{"tools: Read, Grep, Glob\n"}},
		{"claude", "disallowedTools: Write", []string{"disallowedTools: Write\n", "NO tools:"}},
		{"opencode", "tools: [Read]\ncolor: cyan", []string{"mode: subagent", "permission:\n    '*': deny\n" +
			"    read: allow\n---", "NO tools:", "LOST: it has no equivalent of color"}},
		{"opencode", "name: x\nmodel: inherit", []string{"BODY", "NO permission", "NO LOST"}},
		{
			"gemini", "tools: Grep, Glob, WebFetch, TodoWrite\nmodel: opus",
			[]string{
				"- grep_search\n    - glob\n    - web_fetch", "LOST: it has no equivalent of the tool TodoWrite, model",
			},
		},
		{"gemini", "tools: Bash(git log:*)", []string{"DROPPED: none of its tools"}},
		{"gemini", "tools: '*'", []string{"BODY", "NO tools"}},
		{"codex", "description: d", []string{`developer_instructions = "BODY\n"`, "name = 'x'", "description = 'd'"}},
		{"codex", "tools: Read", []string{"DROPPED: a subagent's tools can't be limited"}},
	} {
		expect(t, c.harness+" "+c.front, subagent(t, c.harness, c.front), c.wanted...)
	}
	plan := render(t, "gemini", &compose.Profile{Subagents: []compose.Document{{Name: "My Agent", Text: "text"}}})
	expect(t, "gemini", outcome(plan, "My Agent"), "name: my-agent")
}

func TestAReadOnlySubagentNeverGainsATool(t *testing.T) {
	for _, front := range []string{
		"tools: Read", "tools: [Read, Grep]", "tools: []", "tools: Read, Bash(cat:*)", "tools: Unknown",
		"tools: {write: false}",
		"disallowedTools: Write, Bash", "disallowedTools: [edit, 'Bash(rm:*)']",
		"tools: Read, Edit\ndisallowedTools: Write",
		"permissionMode: plan", "permission: {edit: deny}", "sandbox_mode: read-only", "readonly: true",
	} {
		for _, harness := range []string{"codex", "gemini", "opencode"} {
			if got := subagent(t, harness, front); !strings.HasPrefix(got, "DROPPED") {
				file, _, _ := strings.Cut(got, "LOST")
				expect(t, harness+" "+front, file,
					map[string]string{"codex": "DROPPED", "gemini": "tools:\n    - ", "opencode": "'*': deny"}[harness],
					"NO edit", "NO write", "NO replace", "NO patch", "NO bash", "NO shell")
			}
		}
	}
}

func TestRawHooks(t *testing.T) {
	hook, err := hooks.Parse("x", `{"on": "turn-end", "raw": {
		"claude": {"Notification": [{"hooks": [{"type": "command", "command": "BELL"}]}]},
		"codex": {"hooks": [{"type": "command", "command": "BELL"}]},
		"opencode": "export const Bell = async () => ({})",
		"gemini": "not a group"}}`, "x.json")
	must(t, err)
	for harness, wanted := range map[string][]string{
		"claude": {`"Notification"`, "BELL"}, "codex": {"BELL"}, "opencode": {"export const Bell", "NO omh"},
		"gemini": {"DROPPED: its raw hook is neither"},
	} {
		expect(t, harness, outcome(render(t, harness, &compose.Profile{Hooks: []hooks.Hook{hook}}), "x"), wanted...)
	}
}

func TestOneNoticeNamesAllThatIsDroppedForOneReason(t *testing.T) {
	const limited = "---\ntools: Read\n---\n"
	notices := render(t, "codex", &compose.Profile{
		Subagents: []compose.Document{{Name: "a", Text: limited}, {Name: "b", Text: limited}},
	}).Notices
	if len(notices) != 1 {
		t.Fatalf("got %v", notices)
	}
	expect(t, "codex", notices[0].Text+notices[0].Hint, "codex drops the subagents a",
		"git omh unuse --local subagents a b")
}

func TestOnlyASwitchThatIsOffStopsALaunch(t *testing.T) {
	for settings, stops := range map[string]bool{
		``: false, `{"hooksConfig": {"enabled": true, "disabled": []}} // fine`: false, `{"hooksConfig": 1}`: false,
		`{"hooksConfig": {"enabled": "$OFF"}}`: true, `{"hooksConfig": {"disabled": ["command-guard"]}}`: true,
	} {
		if _, err := tryRender(t, "gemini", &compose.Profile{}, testrepos.Files{
			".gemini/settings.json": settings,
		}); (err != nil) != stops {
			t.Errorf("%s: %v", settings, err)
		}
	}
}

func TestNothingIsStagedInTheWorktreeOrLeftWritable(t *testing.T) {
	document := []compose.Document{{Name: "x", Text: "text"}}
	for _, harness := range harnesses() {
		plan := render(
			t,
			harness,
			&compose.Profile{Rules: []compose.Rule{{Name: "x", Text: "text"}}, Commands: document, Subagents: document,
				Servers: []compose.Server{{Name: "a.b", Command: "c"}, {Name: "far", URL: "http://gateway/far"}}},
		)
		for _, file := range plan.Files {
			covered := slices.ContainsFunc(plan.ReadOnly, func(dir string) bool {
				return strings.HasPrefix(file.Path+"/", dir+"/")
			})
			if !covered || strings.HasPrefix(file.Path, "/work") || strings.Contains(file.Content, "{{") {
				t.Errorf("%s stages %s:\n%s", harness, file.Path, file.Content)
			}
		}
	}
}
