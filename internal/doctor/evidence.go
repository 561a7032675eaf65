package doctor

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/notice"
)

// last is the main agent's final request, which holds its whole conversation.
func (t *trial) last() scripted.Request {
	for _, request := range slices.Backward(t.requests) {
		if request.Count(subagentMark) == 0 {
			return request
		}
	}
	return scripted.Request{}
}

func (t *trial) arrived(canary string, times int) error {
	if got := t.last().Count(canary); got != times {
		return fmt.Errorf("%q reached the model %s, and not %d", canary, notice.Count(got, "time"), times)
	}
	return nil
}

func (t *trial) reached(canary string) error {
	if t.last().Count(canary) == 0 {
		return fmt.Errorf("%q didn't reach the model", canary)
	}
	return nil
}

func (t *trial) results() string {
	var all strings.Builder
	for _, result := range t.last().Results {
		all.WriteString(result.Text + "\n")
	}
	return all.String()
}

func (t *trial) returned(canary string) error {
	if !strings.Contains(t.results(), canary) {
		return fmt.Errorf("no tool returned %q", canary)
	}
	return nil
}

func (t *trial) file(name string) string {
	content, _ := t.worktree.Read(name, 1<<16) // an absent file is evidence too
	return string(content)
}

func (t *trial) exists(name string, wanted bool) error {
	switch has := t.worktree.Has(name); {
	case has && !wanted:
		return errors.New("the command ran all the same")
	case !has && wanted:
		return errors.New("the hook didn't run")
	}
	return nil
}

// probed reads one of the findings of probe.sh.
func (t *trial) probed(finding, meaning string) error {
	match := regexp.MustCompile(`\b` + finding + `: +(.*)`).FindStringSubmatch(t.results())
	if match == nil {
		return errors.New("the probe didn't run")
	} else if match[1] != "sound" {
		return fmt.Errorf("%s: %s", meaning, match[1])
	}
	return nil
}

func (t *trial) rulesFault() error {
	canaries := []string{
		"CANARY-RULE-FIRST",
		"CANARY-RULE-SECOND",
		"CANARY-RULE-PROJECT",
		"> Rules from omh: git-rules",
	}
	faults := []error{t.arrived("CANARY-RULE-UNSELECTED", 0)}
	for _, canary := range canaries {
		faults = append(faults, t.arrived(canary, 1))
	}
	if err := errors.Join(faults...); err != nil || t.adapter.Rules.Binding != "concat" {
		return err
	}
	// Where the harness reads the project's rules by itself, their place is its choice.
	for _, staged := range t.preview.Plan.Staged {
		if staged.Kind == compose.Rules && staged.Native {
			canaries = slices.Delete(canaries, 2, 3)
		}
	}
	text := t.last().Text
	if !slices.IsSortedFunc(canaries, func(a, b string) int { return strings.Index(text, a) - strings.Index(text, b) }) {
		return errors.New("they arrived out of order")
	}
	return nil
}

func (t *trial) commandFault() error {
	if t.commandErr != nil {
		return t.commandErr
	}
	// Arguments and output are in their places, or named there for the model to find.
	inPlace := regexp.MustCompile(`CANARY-COMMAND (Grace after Ada|\[argument 2\] after \[argument 1\]), from (Ada Grace|\[the arguments\])\.` +
		`\nThe file says (committed|\[the output of)`)
	if !slices.ContainsFunc(t.commanded, func(r scripted.Request) bool { return inPlace.MatchString(r.Text) && r.Count("Ada Grace") > 0 }) {
		return errors.New("its text didn't reach the model with its arguments and its shell output")
	}
	return nil
}

func (t *trial) subagent(name string) (scripted.Request, error) {
	at := slices.IndexFunc(t.requests, func(r scripted.Request) bool { return r.Count(subagentMark+name) > 0 })
	if at < 0 {
		return scripted.Request{}, errors.New("its instructions didn't reach the model")
	}
	return t.requests[at], nil
}

// limitFault allows a read-only subagent what reads and searches, and what the main agent lacks, such as a tool to finish with.
func (t *trial) limitFault() error {
	request, err := t.subagent("SCOUT")
	if err != nil {
		return err
	}
	allowed := slices.Concat(t.adapter.Tools[hooks.Read], t.adapter.Tools[hooks.Search])
	var excess []string
	for _, tool := range request.Tools {
		if _, inherited := t.last().Tool(tool.Name); inherited && !slices.Contains(allowed, tool.Name) {
			excess = append(excess, tool.Name)
		}
	}
	if excess != nil {
		return fmt.Errorf("it was also offered %s", notice.Some(excess, 5))
	}
	return nil
}

func (t *trial) editsFault() error {
	fired := slices.Sorted(strings.Lines(t.file("edits")))
	if strings.Join(fired, "") != strings.Join(editedFiles(), "\n")+"\n" {
		return fmt.Errorf("three files were made, and it fired for %q", fired)
	}
	return nil
}

func (t *trial) failureFault() error {
	failures := t.file("failures")
	if !regexp.MustCompile(`(?s)cat missing.txt: .*No such file`).MatchString(failures) ||
		strings.Contains(failures, "echo edited") {
		return fmt.Errorf("one command failed, and it recorded %.200q", failures)
	}
	return nil
}

func (t *trial) guardFault() error {
	if t.file("tracked.txt") != "edited\n" {
		return errors.New("an edit didn't survive git reset --hard")
	}
	return t.returned("reset --hard")
}

func (t *trial) keyFault() error {
	if !strings.Contains(fmt.Sprint(t.last().Header), dummyKey) {
		return errors.New("the gateway didn't give the provider its key")
	}
	return t.probed("key", "it can be read in")
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }
