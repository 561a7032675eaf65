package adapters

import (
	_ "embed" // for the hook
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

//go:embed pathrules.sh
var pathRulesScript string

// pathRulesHook names the hook that stands in for a harness's own rules for some paths.
const pathRulesHook = "path-rules"

// A pathRule is one rule as pathrules.sh reads it.
type pathRule struct {
	File   string `json:"file"`
	Match  string `json:"match"`
	Except string `json:"except"`
}

// pathRules stages the rules for some paths behind a hook, unless the harness has such rules itself.
// It returns the rules that are left for the harness's own binding.
func (r *renderer) pathRules(rules []compose.Rule) ([]compose.Rule, error) {
	always := func(rule compose.Rule) bool { return rule.Paths == nil }
	scoped := slices.DeleteFunc(slices.Clone(rules), always)
	if len(scoped) == 0 || r.adapter.Rules.KnowsPaths() {
		return rules, nil
	}
	dir := path.Join(r.target.Profile, pathRulesHook)
	generated := pathRuleHooks(dir, r.adapter.Tools)
	if _, losses := r.adapter.HookTarget().Translate(generated); losses != nil {
		for _, rule := range scoped {
			r.Dropped = append(r.Dropped, Dropped{compose.Rules, rule.Name,
				"it can't load a rule for some paths only, so the model is told when it applies", true})
		}
		return rules, nil
	}
	var index []pathRule
	for i, rule := range scoped {
		var match, except []string
		for _, glob := range rule.Paths {
			if excluded, negated := strings.CutPrefix(glob, "!"); negated {
				except = append(except, excluded)
			} else {
				match = append(match, glob)
			}
		}
		file := fmt.Sprintf("%d.md", i+1)
		index = append(index, pathRule{file, globsPattern(match), globsPattern(except)})
		r.file(path.Join(dir, file), rule.Marked())
		r.staged(compose.Rules, rule.Name, path.Join(dir, file))
	}
	encoded, err := textfile.EncodeJSON(index, "", "  ")
	r.file(path.Join(dir, "index.json"), encoded)
	r.profile.Hooks = append(r.profile.Hooks, generated...)
	return slices.DeleteFunc(rules, func(rule compose.Rule) bool { return !always(rule) }), err
}

// pathRuleHooks give a rule once in each conversation. One that starts or is compacted has lost them all.
func pathRuleHooks(dir string, tools map[hooks.Tool][]string) []hooks.Hook {
	const given = `given=${OMH_HOOK_STATE:-${XDG_STATE_HOME:-$HOME/.local/state}/omh-hooks}/` + pathRulesHook + "\n"
	forget := hooks.Hook{Name: pathRulesHook, Own: true, Timeout: time.Minute}
	give := forget
	forget.On, forget.Action, forget.Body = hooks.SessionStart, hooks.Run, given+`rm -rf "$given"`
	give.On, give.Action, give.Body = hooks.AfterTool, hooks.Inject, "$OMH_CAPTURE"
	give.Capture = given + "rules=" + hooks.Quote(dir) + "\n" + pathRulesScript
	give.Tools = slices.DeleteFunc([]hooks.Tool{hooks.Read, hooks.Edit, hooks.Shell}, func(tool hooks.Tool) bool {
		return tools[tool] == nil
	})
	return []hooks.Hook{forget, give}
}
