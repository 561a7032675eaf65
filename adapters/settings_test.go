package adapters_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/testrepos"
)

func TestNoSettingDisplacesWhatOmhStages(t *testing.T) {
	for harness, files := range map[string]testrepos.Files{
		"gemini":   {"settings.json": `{"hooks": null, "hooksConfig": 0, "general": false, "security": {"AUTH": {"a": 1}}}`},
		"opencode": {"opencode.json": `{"permission": "ask", "mcp": {"a": {}}, "provider": {"anthropic": 1}}`},
		"claude":   {"settings.json": `{"env": null, "hooks": {"Stop": []}, "disableAllHooks": true}`},
		"codex":    {"config.toml": "features = 1\nprofiles.a.model_provider = 'b'\n"},
	} {
		h := homeWith(t, nil)
		bare := render(t, harness, &compose.Profile{Owner: h})
		must(t, files.Write(h.Dir+"/harnesses/"+harness))
		plan := render(t, harness, &compose.Profile{Owner: h})
		if fmt.Sprint(plan.Files, plan.Preferences) != fmt.Sprint(bare.Files, bare.Preferences) {
			t.Errorf("%s was given: %v %v", harness, plan.Files, plan.Preferences)
		}
		if len(plan.Notices) == 0 {
			t.Errorf("%s dropped them in silence", harness)
		}
	}
}

func TestDenyRulesAreWhereTheAgentCannotWrite(t *testing.T) {
	h := homeWith(t, nil)
	must(t, testrepos.Files{"harnesses/claude/settings.json": `{"permissions": {"deny": ["DENIED"]}}`}.Write(h.Dir))
	if files := fmt.Sprint(render(t, "claude", &compose.Profile{Owner: h}).Files); !strings.Contains(files, "DENIED") {
		t.Errorf("no read-only file has the rule: %s", files)
	}
}
