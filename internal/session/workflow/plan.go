package workflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session/headless"
	"github.com/git-omh/git-omh/internal/workspace/settings"
)

// Plan returns the steps of the workflow that progress names, each with its harness. It refuses
// all that can be known to fail before a step has run.
func Plan(resolved *settings.Settings, progress Progress) ([]settings.Step, error) {
	definition, err := find(resolved.Workflows(), progress.Name)
	if err != nil {
		return nil, err
	}
	steps := slices.Clone(definition.Steps)
	for i := range steps {
		steps[i].Harness = cmp.Or(steps[i].Harness, progress.Harness)
		if steps[i].Harness == "" && steps[i].Check == "" {
			return nil, notice.Usagef("step %d of %s names no harness", i+1, progress.Name).
				Hinting("give the step one, or add --harness HARNESS")
		}
	}
	if !slices.ContainsFunc(steps, func(step settings.Step) bool { return step.Harness != "" }) {
		return nil, notice.Usagef("%s names no harness, and a pod is made for one", progress.Name).
			Hinting("add --harness HARNESS")
	}
	for i, done := range progress.Done {
		if i >= len(steps) || done.Prompt != steps[i].Prompt || done.Check != steps[i].Check {
			return nil, notice.Usagef("step %d of %s has changed since it ran", i+1, progress.Name).
				At(definition.Origin.File, definition.Origin.Line).
				Hinting("change it back, or start again without --resume; steps that have yet to succeed may change")
		}
	}
	return steps, checkInput(steps, progress)
}

func find(defined []*settings.Workflow, name string) (*settings.Workflow, error) {
	var names []string
	for _, definition := range defined {
		if definition.Name == name {
			return definition, definition.Fault
		}
		names = append(names, definition.Name)
	}
	return nil, notice.Usagef("your settings have no workflow %s", name).
		Hinting("%s", notice.Suggest(name, names, "git omh workflow lists them"))
}

func checkInput(steps []settings.Step, progress Progress) error {
	needed := slices.ContainsFunc(steps, func(step settings.Step) bool {
		return strings.Contains(step.Prompt, settings.InputMark)
	})
	if needed && strings.TrimSpace(progress.Input) == "" {
		return notice.Usagef("%s needs an input", progress.Name).Hinting(`git omh workflow run %s "…"`, progress.Name)
	}
	for i, step := range steps {
		if len(prompt(steps, i, progress.Input, ""))+len(step.Check) > headless.LongestTask {
			return notice.Usagef("step %d is over the limit of 120 KiB, with its input", i+1).
				Hinting("commit the rest as a file, and name it")
		}
	}
	return nil
}

// prompt fills in a step's prompt, in one pass, so that neither text is searched for marks.
// If no step takes the input, it follows the first prompt.
func prompt(steps []settings.Step, i int, input, previous string) string {
	fill := func(previous string) string {
		return strings.NewReplacer(settings.InputMark, input, settings.PreviousMark, previous).Replace(steps[i].Prompt)
	}
	text := fill(previous)
	if len(text) > headless.LongestTask {
		room := (headless.LongestTask - len(fill(""))) / max(strings.Count(steps[i].Prompt, settings.PreviousMark), 1)
		text = fill(strings.ToValidUTF8(previous[len(previous)-min(max(room, 0), len(previous)):], ""))
	}
	taken := slices.ContainsFunc(steps, func(step settings.Step) bool {
		return strings.Contains(step.Prompt, settings.InputMark)
	})
	first := slices.IndexFunc(steps, func(step settings.Step) bool { return step.Prompt != "" })
	if !taken && i == first && input != "" {
		text += "\n\n" + input
	}
	return text
}

// Rehearse finds out whether each step that is left has its harness and its model, before any of them costs money.
func (r *Runner) Rehearse() error {
	for i, step := range r.Steps {
		if i < len(r.Done) || step.Harness == "" {
			continue
		}
		l, err := r.Launcher(step.Harness)
		if err == nil && step.Prompt != "" {
			l.Model = step.Model
			err = l.CheckModel()
		}
		if err != nil {
			return notice.Usagef("step %d: %v", i+1, err).Hinting("%s", notice.HintOf(err))
		}
	}
	return nil
}
