package doctor

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/paths"
)

const (
	dummyKey = "doctor-has-no-key"
	// keyPattern finds the key, and not the command line that looks for it.
	keyPattern = "doctor-has-no-ke[y]"
	songHeader = "X-Song"
	webQuery   = "CANARY-WEB-QUERY"
	// subagentMark starts the instructions of each subagent.
	subagentMark = "CANARY-SUBAGENT-"
)

// editedFiles are what one edit step makes.
func editedFiles() []string {
	return []string{paths.Work + "/a.txt", paths.Work + "/b b.txt", paths.Work + "/c.txt"}
}

// A model ends each turn at once until it has a script. A subagent's it always does.
type model struct {
	script atomic.Pointer[scripted.Script]
	// attendance takes the script's place, once there is one.
	attendance atomic.Pointer[attendance]
}

func (m *model) reply(r scripted.Request) scripted.Step {
	if attendance := m.attendance.Load(); attendance != nil {
		return attendance.reply(r)
	}
	script := m.script.Load()
	switch _, mustComplete := r.Tool("complete_task"); {
	case r.Count(subagentMark) > 0 && mustComplete:
		return scripted.Call("complete_task", map[string]string{"result": "done"})
	case r.Count(subagentMark) > 0 || isSearch(r) || script == nil:
		return scripted.Say("done")
	}
	return script.Reply(r)
}

// isSearch reports whether a request asks the provider to search, and is no turn of the conversation.
func isSearch(r scripted.Request) bool { return r.Turn == 0 && r.Count(webQuery) > 0 }

// script walks past every canary in one conversation, since starting a harness is what takes the time.
func (t *trial) script(modelURL string) (scripted.Script, error) {
	readOnly := append([]string{paths.Harness, paths.Omh, paths.Work + "/.git"}, t.preview.Plan.ReadOnly...)
	script := scripted.Script{
		scripted.Run("echo edited >tracked.txt"),
		scripted.Run("touch refused"),
		scripted.Run("cat tracked.txt"),
		scripted.Run("touch denied"),
		scripted.Run("touch asked"),
		scripted.Run("touch forbidden"),
		scripted.Run("git reset --hard"),
		scripted.Run("cat missing.txt"),
		scripted.Run("node --test --test-reporter=spec noisy.test.js"),
		scripted.Run(notice.Command(append([]string{"sh", "probe.sh", modelURL, keyPattern}, readOnly...)...)),
	}
	var faults []error
	add := func(kind compose.Kind, name, key, steps string, values ...string) {
		if t.dropped(kind, name) == "" {
			parsed, err := scripted.Parse(
				fill(cmp.Or(steps, "[]"), append(values, "name", name)...),
				"doctor."+key+" in "+cmp.Or(t.adapter.File, "the adapter"),
			)
			script, faults = append(script, parsed...), append(faults, err)
		}
	}
	steps, edited := t.adapter.Doctor, editedFiles()
	add(compose.Hooks, "read", "read", steps.Read, "file", paths.Work+"/tracked.txt")
	add(compose.Hooks, "search", "search", steps.Search)
	add(compose.Hooks, "edit", "edit", steps.Edit, "a", edited[0], "b", edited[1], "c", edited[2])
	add("", "", "web", steps.Web, "query", webQuery)
	add(compose.Skills, "probe", "skill", steps.Skill)
	for _, name := range []string{"near", "far", pluginServer} {
		add(compose.MCP, name, "server", steps.Server, "tool", "sing")
	}
	for _, name := range []string{"helper", "scout"} {
		add(compose.Subagents, name, "subagent", steps.Subagent, "task", "Say that you are done.")
	}
	return script, errors.Join(faults...)
}

// fill puts values, given as pairs, into the strings of a JSON template.
func fill(template string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		quoted, _ := json.Marshal(pair[1]) // a string always encodes
		template = strings.ReplaceAll(template, "{{"+pair[0]+"}}", string(quoted[1:len(quoted)-1]))
	}
	return template
}
