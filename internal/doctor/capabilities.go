package doctor

import (
	"errors"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

// The capabilities that a tier depends on.
const (
	rules        = "rules, each once"
	startAdvice  = "session-start: inject"
	beforeAdvice = "before-tool: inject"
	refusal      = "before-tool: refuse"
	afterAdvice  = "after-tool: inject"
	endAdvice    = "turn-end: inject"
)

// The capabilities that a harness may lack with no entry dropped.
const (
	webRow    = "web search"
	denyRow   = "settings: deny rule"
	changeRow = "script hook: change input"
)

const (
	launchFailed = "the launch failed"
	readCanary   = "CANARY-READ " + paths.Work + "/tracked.txt"
)

// A capability is one row of the table.
type capability struct {
	name string
	// kind and entry are the canary, which the plan may have dropped.
	kind  compose.Kind
	entry string
	// lacks is the key under [doctor] without which the canary can't be tried, if the adapter lacks it.
	lacks string
	fault func() error
}

func (t *trial) capabilities() []capability {
	steps := t.adapter.Doctor
	need := func(key string, given bool) string {
		if given {
			return ""
		}
		return key
	}
	once := func(canary string) func() error { return func() error { return t.arrived(canary, 1) } }
	heard := func(canary string) func() error { return func() error { return t.reached(canary) } }
	called := func(canary string) func() error { return func() error { return t.returned(canary) } }
	const hook = compose.Hooks
	return []capability{
		{rules, compose.Rules, "zulu", "", t.rulesFault},
		{"rule for some paths", compose.Rules, "touched", "", t.pathRuleFault},
		{"repository's context", "", "", "", t.contextFault},
		{"skill", compose.Skills, "probe", need("skill", steps.Skill != ""), func() error {
			return errors.Join(t.reached("CANARY-SKILL-LISTED"), t.reached("CANARY-SKILL-LOADED"))
		}},
		{"manual-only skill", compose.Skills, "deploy", "", t.manualSkillFault},
		{"command", compose.Commands, "greet", need("command", steps.RunsCommand()), t.commandFault},
		{"command: text stays text", compose.Commands, "greet", need("command", steps.RunsCommand()), t.literalFault},
		{"subagent", compose.Subagents, "helper", need("subagent", steps.Subagent != ""), func() error {
			_, err := t.subagent("HELPER")
			return err
		}},
		{"read-only subagent", compose.Subagents, "scout", need("subagent", steps.Subagent != ""), t.limitFault},
		{"local MCP server", compose.MCP, "near", need("server", steps.Server != ""), called("CANARY-NEAR")},
		{"remote MCP server", compose.MCP, "far", need("server", steps.Server != ""), called("CANARY-FAR")},
		{"plugin", compose.Plugins, "kit", need("server", steps.Server != ""), t.pluginFault},
		{webRow, "", "", need("web", steps.Web != ""), t.webFault},
		{startAdvice, hook, "start", "", once("CANARY-START")},
		{beforeAdvice, hook, "before", "", once("CANARY-BEFORE")},
		{refusal, hook, "refuse", "", func() error {
			return errors.Join(t.reached("CANARY-REFUSED"), t.exists("refused", false))
		}},
		{"before-tool: run", hook, "run", "", func() error {
			return errors.Join(t.exists("ran", true), t.arrived("CANARY-RUN", 0))
		}},
		{afterAdvice, hook, "after", "", once("CANARY-AFTER edited")},
		{"after-tool: check", hook, "check-tool", "", once("CANARY-TOOL-CHECK")},
		// Claude Code says the text of a turn's end twice over.
		{endAdvice, hook, "end", "", heard("CANARY-END")},
		{"turn-end: check", hook, "check-turn", "", heard("CANARY-TURN-CHECK")},
		{"hook on each edited file", hook, "edit", need("edit", steps.Edit != ""), t.editsFault},
		{"hook on read", hook, "read", need("read", steps.Read != ""), once(readCanary)},
		{"hook on search", hook, "search", need("search", steps.Search != ""), once("CANARY-SEARCH")},
		{"hook on a failed tool", hook, "failure", "", t.failureFault},
		{"script hook: advice", hook, "script-after", "", t.scriptAdviceFault},
		{"script hook: refuse", hook, "script-before", "", t.scriptRefusalFault},
		{changeRow, hook, "script-before", "", t.scriptChangeFault},
		{"script hook: tool names", hook, "script-after", need("edit", steps.Edit != ""), t.scriptCallsFault},
		{"raw hook", hook, "raw", need("raw", steps.Raw != ""), func() error { return t.exists("raw-ran", true) }},
		{"settings: in force", "", "", need("sent", steps.Sent != ""), t.settingsFault},
		{denyRow, "", "", need("settings", steps.Settings != nil), t.denyRuleFault},
		{"settings: hooks and routes stay", "", "", need("settings", steps.Settings != nil), t.reservedFault},
		{"guard blocks", hook, "command-guard", "", t.guardFault},
		{"distil shortens output", hook, "distil-output", "", func() error {
			return errors.Join(t.returned("CANARY-SIGNAL"), t.arrived("CANARY-NOISE", 0))
		}},
		{"read-only mounts", "", "", "", func() error { return t.probed("mounts", "these can be written") }},
		{"no direct network", "", "", "", func() error { return t.probed("network", "there is a way out") }},
		{"no key in the container", "", "", "", t.keyFault},
	}
}

// absence says why the harness doesn't have one of those, if it doesn't.
func (t *trial) absence(row string) string {
	script := t.adapter.HookTarget().Dialect.Script
	switch {
	case row == webRow:
		return t.adapter.Doctor.Without.Web
	case row == denyRow:
		return t.adapter.Doctor.Without.Deny
	case row == changeRow && script != nil && !script.Native && script.Update == "":
		return "a hook can't change a tool's input there, so the call is refused and the agent is told the new input"
	}
	return ""
}

// judge gives a row for the launch, and one for each capability.
func (t *trial) judge(runErr error) []Row {
	rows := []Row{{Name: "headless launch", Status: Proved}}
	if runErr != nil {
		rows[0].Status, rows[0].Detail = Failed, explain(runErr)
	}
	for _, c := range t.capabilities() {
		row := Row{Name: c.name, Status: NotTried}
		switch {
		case t.absence(c.name) != "":
			row.Status, row.Detail = Dropped, t.absence(c.name)
		case t.preview != nil && t.dropped(c.kind, c.entry) != "":
			row.Status, row.Detail = Dropped, t.dropped(c.kind, c.entry)
		case runErr != nil:
			row.Detail = launchFailed
		case c.lacks != "":
			row.Detail = "its adapter has no doctor." + c.lacks
		default:
			row.Status = Proved
			if err := c.fault(); err != nil {
				row.Status, row.Detail = Failed, oneLine(err)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
