package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/testrepos"
)

// Version 1 makes a lock, notes and a verified run, and both versions then report on them.
func TestEveryReleasedJSONFieldIsStillThere(t *testing.T) {
	u := userWithRepo(t, testrepos.Files{
		"main.go":              "package main\n\nfunc main() {}\n",
		".omh/hooks/test.json": `{"on": "turn-end", "check": "true"}`,
	})
	source := t.TempDir()
	check(t, testrepos.Init(source, testrepos.Files{"skills/shared/SKILL.md": "---\nname: shared\ndescription: A.\n---\nB.\n"}))
	check(t, testrepos.Files{
		".omh/rules/style.md": "Be brief.\n",
		".omh/mcp.json":       `{"mcpServers": {"idle": {"command": "true"}}}`,
		".claude/CLAUDE.md":   "Be kind.\n",
	}.Write(u.Home))
	runReleased(t, u, "add", "--yes", "file://"+source)
	u.Model(
		scripted.Call("mcp__memory__remember", map[string]string{"key": "fact/build", "text": "Use make."}),
		scripted.Run("curl -s http://refused.invalid/; echo '// A.' >>main.go; git commit -qam Work"),
		scripted.Say("Done."))
	runReleased(t, u, "run", "--yes", "claude", "A task")

	for report := range strings.SplitSeq("status,s ls,s diff,s log,s turns,s report,s stats,s handoff,s compare s01 s01,"+
		"s undo --dry-run,s prune --dry-run,net,repo,config,config mcp,why style,rules,cost,check,import --dry-run,"+
		"sync --check,memory,auth,global status,claude --dry-run,doctor --machine", ",") {
		args := append(strings.Fields(report), "--json")
		was, _ := released(t, u, args...).Output() // a report that finds a fault has its fields too
		old, now := fieldsOf(t, report, was), fieldsOf(t, report, []byte(u.Try(args...).Stdout))
		for _, field := range slices.Sorted(maps.Keys(old)) {
			if now[field] != old[field] && !strings.HasPrefix(field, ".notices[]") {
				t.Errorf("%s: %s was a %s, and is now %q", report, field, old[field], now[field])
			}
		}
	}
	u.Run("sync", "--check")
	u.Run("s", "merge")
	wantText(t, u.Git("notes", "--ref", "omh-runs", "show"), "verified: passed")
}

// fieldsOf maps the path of each field in a report to its type.
func fieldsOf(t *testing.T, report string, output []byte) map[string]string {
	t.Helper()
	var whole any
	if err := json.Unmarshal(output, &whole); err != nil {
		t.Errorf("%s printed no JSON: %q", report, output)
	}
	fields := map[string]string{}
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case map[string]any:
			fields[path] = "object"
			for name, inner := range value {
				walk(path+"."+name, inner)
			}
		case []any:
			fields[path] = "list"
			for _, inner := range value {
				walk(path+"[]", inner)
			}
		case nil:
		default:
			fields[path] = fmt.Sprintf("%T", value)
		}
	}
	walk("", whole)
	return fields
}
