package doctor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/git-omh/git-omh/adapters"
	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
)

// pluginServer is the name that a profile gives the server of the plugin kit.
const pluginServer = "plugin_kit_song"

// literalText is a line of the command greet, in which every harness has something that it could expand.
const literalText = "It costs $5.00, so avoid the `!` operator in `{{args}}`, `!{x}` and `@{y}`."

func (t *trial) literalFault() error {
	if !slices.ContainsFunc(t.commanded, func(r scripted.Request) bool { return r.Count(literalText) > 0 }) {
		return errors.New("text that is no placeholder didn't reach the model as it is written")
	}
	return nil
}

func (t *trial) pathRuleFault() error {
	if t.requests[0].Count("CANARY-PATH-RULE") > 0 {
		return errors.New("it reached the model before its file was touched")
	}
	return errors.Join(t.arrived("CANARY-PATH-RULE", 1), t.arrived("CANARY-PATH-ELSEWHERE", 0))
}

// pluginFault needs each part to have found its files, and the hook to have run only once.
func (t *trial) pluginFault() error {
	if hook, server := t.file("hook-data"), t.file("server-data"); hook != server {
		return fmt.Errorf("its hook keeps data in %q, and its server in %q", hook, server)
	}
	var subagentFault error
	if t.adapter.Subagents != nil {
		subagentFault = t.reached("CANARY-PLUGIN-SUBAGENT")
	}
	return errors.Join(
		t.arrived("CANARY-PLUGIN-SKILL", 1),
		t.arrived("CANARY-PLUGIN-HOOK", 1),
		subagentFault,
		t.returned("CANARY-PLUGIN-SERVER"),
	)
}

// contextFault is for what a repository has in one harness's places, and every harness must get once.
func (t *trial) contextFault() error {
	return errors.Join(t.arrived("CANARY-REPO-INCLUDE", 1), t.arrived("CANARY-REPO-SKILL", 1))
}

func (t *trial) manualSkillFault() error {
	isDeploy := func(s adapters.Staged) bool { return s.Kind == compose.Skills && s.Name == "deploy" }
	if !slices.ContainsFunc(t.preview.Plan.Staged, isDeploy) {
		return errors.New("it was not staged")
	}
	return t.arrived("CANARY-SKILL-MANUAL", 0)
}

func (t *trial) webFault() error {
	if !t.searched {
		return errors.New("the search didn't reach the provider")
	}
	return nil
}
