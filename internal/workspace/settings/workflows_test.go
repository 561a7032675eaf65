package settings

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/notice"
)

func TestEverySpellingOfAWorkflowIsReadAlike(t *testing.T) {
	want := []Step{{Prompt: "fix {{input}} in {{name}}", Harness: "a"}, {Check: "make"}}
	const steps = `[{ prompt = "fix {{input}} in {{name}}", harness = "a" }, { check = "make" }]`
	for _, text := range []string{
		"[workflows.w]\nsteps = " + steps,
		"[workflows.w]\nsteps = " + strings.ReplaceAll(steps, "}, {", "}, # why\n{"),
		"workflows.w.steps = " + steps,
		"workflows = { w = { steps = " + steps + " } }",
		"[workflows]\nw.steps = " + steps,
		"[[workflows.w.steps]]\nprompt = '''\nfix {{input}} in {{name}}'''\nharness = 'a'\n[[workflows.w.steps]]\ncheck = 'make'",
	} {
		file, err := Parse(text, "s", Personal)
		if err != nil || len(file.Workflows) != 1 || file.Notices != nil {
			t.Fatalf("%s: %+v, %v", text, file, err)
		}
		if got := file.Workflows[0]; got.Fault != nil || !slices.Equal(got.Steps, want) {
			t.Errorf("%s: %+v", text, got)
		}
		for _, layer := range []Layer{Committed, Local} {
			if file, _ := Parse(text, "s", layer); file.Workflows != nil || len(file.Notices) != 1 {
				t.Errorf("a repository's %s: %+v", text, file)
			}
		}
	}
}

func TestAFaultStopsOnlyItsOwnWorkflow(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2c3D4e", 4)
	for body, want := range map[string]string{
		"step = []":              "s:2: step is not a key of a workflow did you mean steps?",
		"steps = []":             "s:1: a workflow has from 1",
		"steps = ['make']":       "s:2: workflows.w.steps takes a list of tables",
		"steps = [{}]":           "either a prompt or a check",
		"steps = [{prompt = 1}]": "prompt takes a string",
		"steps = [\n{check = 'a'},\n{promt = 'b'}]":                 "s:4: promt is not a key of a step did you mean prompt?",
		"steps = [{check = 'a', prompt = 'b'}]":                     "either a prompt or a check",
		"steps = [{check = 'a', env.KEY = 'b'}]":                    "is not a key",
		"steps = [{check = 'echo {{input}}'}]":                      "OMH_INPUT",
		"steps = [{prompt = '{{previous}}'}]":                       "no prompt comes before",
		"steps = [{prompt = '{{inptu}}'}]":                          "did you mean {{input}}?",
		"steps = [{prompt = 'a', model = 'b c'}]":                   "not a model's name",
		"steps = [{prompt = 'push with " + token + "'}]":            "s:2: the prompt holds what looks like a credential",
		"steps = [{check = 'GH_TOKEN=" + token + " gh pr create'}]": "the check holds what looks like a credential",
		"[workflows.w.steps]\nprompt = 'a'":                         "s:2: workflows.w.steps is not a table of a workflow",
	} {
		file, err := Parse("[workflows.w]\n"+body+"\n[workflows.good]\nsteps = [{check = 'a'}]", "s", Personal)
		if err != nil || file.Workflows[0].Fault == nil || file.Workflows[1].Fault != nil {
			t.Fatalf("%s: %+v, %v", body, file.Workflows, err)
		}
		fault := notice.Faults(file.Workflows[0].Fault)[0]
		if got := fault.Error() + " " + notice.HintOf(fault); !strings.Contains(got, want) || strings.Contains(got, token) {
			t.Errorf("%s: %s", body, got)
		}
	}
}

func FuzzWorkflows(f *testing.F) {
	f.Add("[workflows.w]\nsteps = [{ prompt = '{{input}}' }, { check = 'a', harness = 'b' }]")
	f.Add("[[workflows.w.steps]]\nprompt = 'a'\n[[workflows.w.steps]]\n[[workflows]]")
	f.Fuzz(func(t *testing.T, text string) {
		file, _ := Parse(text, "s", Personal)
		for _, w := range file.Workflows {
			broken := func(step Step) bool { return (step.Prompt == "") == (step.Check == "") }
			if w.Fault == nil && (len(w.Steps) == 0 || slices.ContainsFunc(w.Steps, broken)) {
				t.Fatalf("%+v is accepted", w)
			}
		}
	})
}
