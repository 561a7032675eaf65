package settings

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/git-omh/git-omh/internal/file/redact"
	"github.com/git-omh/git-omh/internal/notice"
)

const (
	workflowsTable = "workflows"
	mostSteps      = 100
	stepsExample   = `for example: steps = [{ prompt = "Fix {{input}}" }, { check = "make test" }]`
)

// What a prompt can hold: the workflow's input, and the last words of the prompt before it.
const (
	InputMark    = "{{input}}"
	PreviousMark = "{{previous}}"
)

// A Workflow is a [workflows.NAME] table.
type Workflow struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Steps       []Step `json:"steps"`
	Origin      Origin `json:"origin"`
	// Fault joins all that is wrong with it. It keeps this workflow from running, and nothing else.
	Fault error `json:"-"`

	// stepLines holds the line at which each step begins.
	stepLines []int
}

// A Step has either a Prompt or a Check.
type Step struct {
	Prompt  string `json:"prompt,omitempty" jsonschema:"What to ask, in a new conversation."`
	Check   string `json:"check,omitempty" jsonschema:"A command that must pass in the pod."`
	Harness string `json:"harness,omitempty" jsonschema:"The harness, in place of that of --harness."`
	Model   string `json:"model,omitempty" jsonschema:"The model, as --model takes it."`
}

// Workflows lists the user's, in the order of the file.
func (s *Settings) Workflows() []*Workflow {
	for _, file := range s.Files {
		if file.Layer == Personal {
			return file.Workflows
		}
	}
	return nil
}

// workflow returns the one that key is in.
func (r *reader) workflow(key Key) *Workflow {
	name := key[1]
	if at := slices.IndexFunc(r.file.Workflows, func(w *Workflow) bool { return w.Name == name }); at >= 0 {
		return r.file.Workflows[at]
	}
	w := &Workflow{Name: name, Origin: Origin{r.file.Layer, r.file.Label, r.line}}
	r.file.Workflows = append(r.file.Workflows, w)
	return w
}

func (w *Workflow) fault(line int, err *notice.Error) {
	w.Fault = errors.Join(w.Fault, err.At(w.Origin.File, line))
}

// workflowHeader reads a table's header that starts with workflows.
func (r *reader) workflowHeader(key Key, isArray bool) {
	if len(key) < 2 {
		return
	}
	switch w := r.workflow(key); {
	case len(key) == 3 && key[2] == "steps" && isArray:
		w.Steps, w.stepLines = append(w.Steps, Step{}), append(w.stepLines, r.line)
	case len(key) > 2 || isArray:
		w.fault(r.line, notice.Usagef("%s is not a table of a workflow", key).
			Hinting("write [%s], and [[%[1]s.steps]] above each step", key[:2]))
	}
}

// assignInWorkflow reads a value whose key starts with workflows.
func (r *reader) assignInWorkflow(key Key, value *unstable.Node) {
	if len(key) < 3 && value.Kind == unstable.InlineTable {
		r.assignFields(key, value)
		return
	}
	if len(key) == 1 {
		r.fault(notice.Errorf("workflows takes a table").Hinting("write [workflows.NAME]"))
		return
	}
	switch w := r.workflow(key); {
	case len(key) == 2:
		w.fault(r.line, notice.Usagef("%s takes a table", key).Hinting(stepsExample))
	case len(key) == 3 && key[2] == "description":
		w.Description = r.workflowText(w, key, value)
	case len(key) == 3 && key[2] == "steps":
		r.assignSteps(w, key, value)
	case len(key) == 4 && key[2] == "steps" && w.Steps != nil:
		r.assignInStep(w, key, value)
	default:
		w.fault(r.line, notice.Usagef("%s is not a key of a workflow", key[2:]).
			Hinting("%s", notice.Suggest(key[2], []string{"description", "steps"}, "it has description and steps")))
	}
}

func (r *reader) assignSteps(w *Workflow, key Key, list *unstable.Node) {
	notSteps := func() { w.fault(r.line, notice.Usagef("%s takes a list of tables", key).Hinting(stepsExample)) }
	if list.Kind != unstable.Array {
		notSteps()
		return
	}
	for steps := list.Children(); steps.Next(); {
		if steps.Node().Kind != unstable.InlineTable {
			notSteps()
			return
		}
		w.Steps = append(w.Steps, Step{})
		r.assignFields(key, steps.Node())
		w.stepLines = append(w.stepLines, r.line)
	}
}

func (r *reader) assignInStep(w *Workflow, key Key, value *unstable.Node) {
	step := &w.Steps[len(w.Steps)-1]
	switch name := key[3]; name {
	case "prompt":
		step.Prompt = r.workflowText(w, key, value)
	case "check":
		step.Check = r.workflowText(w, key, value)
	case "harness":
		step.Harness = r.workflowText(w, key, value)
	case "model":
		step.Model = r.workflowText(w, key, value)
	default:
		known := []string{"prompt", "check", "harness", "model"}
		w.fault(r.line, notice.Usagef("%s is not a key of a step", key[3:]).
			Hinting("%s", notice.Suggest(name, known, "a step has prompt or check, and may have harness and model")))
	}
}

// workflowText returns nothing of a text that holds a credential, so that no report can show it.
func (r *reader) workflowText(w *Workflow, key Key, value *unstable.Node) string {
	text, name := string(value.Data), key[len(key)-1]
	switch {
	case value.Kind != unstable.String || strings.ContainsRune(text, 0):
		w.fault(r.line, notice.Usagef("%s takes a string", name).Hinting(stepsExample))
	case len(redact.Find(text)) > 0:
		w.fault(r.line, notice.Usagef("the %s holds what looks like a credential, which the agent could read", name).
			Hinting("remove it; a model's key goes under [models.NAME], and a server's in its own entry"))
	default:
		return text
	}
	return ""
}

// finishWorkflows checks each workflow as a whole, and drops those of a repository.
func (r *reader) finishWorkflows() {
	for _, w := range r.file.Workflows {
		if r.file.Layer != Personal {
			r.file.Notices = append(r.file.Notices, notice.New("personal-setting",
				"%s: %s is ignored: only your personal settings can define a workflow",
				w.Origin, Key{workflowsTable, w.Name}).Hinting("read it, and copy it to your own settings.toml"))
		} else if w.Fault == nil {
			w.validate()
		}
	}
	if r.file.Layer != Personal {
		r.file.Workflows = nil
	}
}

var markPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{\w+\}\}`) })

func (w *Workflow) validate() {
	if err := checkWord(w.Name); err != nil {
		w.fault(w.Origin.Line, notice.Usagef("a workflow's name: %w", err).Hinting("rename it"))
	}
	if len(w.Steps) == 0 || len(w.Steps) > mostSteps {
		w.fault(w.Origin.Line, notice.Usagef("a workflow has from 1 to %d steps", mostSteps).Hinting(stepsExample))
		return
	}
	prompted := false
	for i, step := range w.Steps {
		if err := step.validate(prompted); err != nil {
			w.fault(w.stepLines[i], err)
		}
		prompted = prompted || step.Prompt != ""
	}
}

func (s Step) validate(afterPrompt bool) *notice.Error {
	switch {
	case s.Prompt != "" && s.Check != "" || strings.TrimSpace(s.Prompt+s.Check) == "":
		return notice.Usagef("a step has either a prompt or a check").Hinting(stepsExample)
	case s.Harness != "" && checkWord(s.Harness) != nil:
		return notice.Usagef("%q is not a harness's name", s.Harness).Hinting("git omh help lists them")
	case s.Model != "" && CheckModelName(s.Model) != nil:
		return notice.Usagef("%w", CheckModelName(s.Model)).Hinting("write it as --model takes it")
	case strings.Contains(s.Check, InputMark) || strings.Contains(s.Check, PreviousMark):
		return notice.Usagef("nothing is filled in in a check, where text could become code").
			Hinting(`the input is in "$OMH_INPUT"`)
	case strings.Contains(s.Prompt, PreviousMark) && !afterPrompt:
		return notice.Usagef("no prompt comes before this one's %s", PreviousMark).Hinting("remove it")
	}
	// A prompt may be about templates, so only what is close to one of the marks is taken for a slip.
	for _, mark := range markPattern().FindAllString(s.Prompt, -1) {
		meant := notice.NearMiss(strings.Trim(mark, "{}"), []string{"input", "previous"})
		if meant != "" && mark != InputMark && mark != PreviousMark {
			return notice.Usagef("%s is not filled in", mark).Hinting("did you mean {{%s}}?", meant)
		}
	}
	return nil
}
