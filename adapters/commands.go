package adapters

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/internal/file/prompt"
	"github.com/git-omh/git-omh/internal/file/textfile"
	"github.com/git-omh/git-omh/internal/notice"
)

// areSkills reports whether the harness keeps its commands as skills.
func (b *CommandsBinding) areSkills() bool { return path.Base(b.File) == compose.SkillFile }

func (r *renderer) commands() error {
	binding := r.adapter.Commands
	if binding == nil {
		for _, command := range r.profile.Commands {
			r.dropUnbound(compose.Commands, command.Name)
		}
		return nil
	}
	var doubts []string
	err := r.renderEntries(compose.Commands, r.profile.Commands, binding.Format, func(e *entry) string {
		written := CatalogueAdapter().Commands.Parse(e.body, argumentHints(e))
		// A harness's own command means to it whatever it has always meant.
		if written.Doubts != nil && (e.origin.Harness == "" || !binding.native()) {
			doubts = append(doubts, strings.Join(written.Doubts, " and ")+" in "+e.File)
		}
		r.translateCommand(e, written)
		return ""
	})
	if doubts != nil {
		r.Notices = append(r.Notices, notice.New("unclear-argument",
			"these may be arguments, and are kept as text: %s", notice.Some(doubts, 5)).
			Hinting(`write \$1 for text, and $ARGUMENTS[0] for the first argument`))
	}
	return err
}

var argumentName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_][\w-]*$`) })

// argumentHints counts from $1 only in a command that was written for the catalogue.
func argumentHints(e *entry) prompt.Hints {
	hints := prompt.Hints{Takes: e.fields["argument-hint"] != nil, FromOne: e.origin.Harness == ""}
	names, _ := e.fields["arguments"].([]any)
	if words, isText := e.fields["arguments"].(string); isText {
		for word := range strings.FieldsSeq(words) {
			names = append(names, word)
		}
	}
	for _, name := range names {
		word := fmt.Sprint(name)
		if !argumentName().MatchString(word) {
			return prompt.Hints{Takes: true, FromOne: hints.FromOne}
		}
		hints.Names = append(hints.Names, word)
	}
	return hints
}

func (r *renderer) translateCommand(e *entry, written prompt.Prompt) {
	binding := r.adapter.Commands
	if binding.native() && binding.FirstArgument != nil {
		e.body = written.Renumbered(*binding.FirstArgument)
		return
	}
	body, worded := binding.Spell(written)
	switch {
	case worded && binding.Arguments != "":
		body = strings.TrimRight(body, "\n") + "\n\nThe arguments are: " + binding.Arguments + "\n"
	case worded:
		body = strings.TrimRight(body, "\n") + "\n\nThe arguments follow the name " + e.name +
			" in the user's message.\n"
	}
	e.body = body
	if argumentHints(e).Names != nil {
		delete(e.fields, "arguments")
	}
	// Only the user starts a command, unless the harness keeps commands as skills.
	if textfile.IsTrue(e.fields[compose.ManualField]) && binding.areSkills() {
		skills := r.adapter.Skills
		if skills == nil || skills.Manual.File == "" {
			return
		}
		e.beside = map[string]string{skills.Manual.File: skills.Manual.mark("")}
	}
	delete(e.fields, compose.ManualField)
}
