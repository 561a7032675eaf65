// Package prompt finds the placeholders in a command's text as one harness does, and spells them
// for another. What is text to the first harness stays text to the second.
package prompt

import "strings"

// A Syntax is how a harness writes placeholders. It is adapter data.
type Syntax struct {
	// Arguments stands for all of them.
	Arguments string `toml:"arguments"`
	// FirstArgument is the number in the first one's $N, if the harness numbers them.
	FirstArgument *int `toml:"first_argument"`
	// Indexed is another way to name one of them, by its {{index}} from 0.
	Indexed string `toml:"indexed"`
	// Shell stands for the output of {{command}}, and so does ShellBlock, which may take several lines.
	Shell      string `toml:"shell"`
	ShellBlock string `toml:"shell_block"`
	// ShellAfterSpace says that Shell counts only at the start of a word.
	ShellAfterSpace bool `toml:"shell_after_space"`
	// Special lists the starts of other placeholders.
	Special []string `toml:"special"`
	// Escape, before a placeholder, makes it text. A harness that has none may have a Break: a
	// placeholder that yields nothing, and so can split one.
	Escape string `toml:"escape"`
	Break  string `toml:"break"`
}

type kind int

const (
	text kind = iota
	allArguments
	oneArgument
	shellOutput
)

// A part is a run of text, or one placeholder.
type part struct {
	kind kind
	// written is the part as its file has it, and text what a run of text says.
	written, text string
	// index is the place of one argument, from 0. numbered marks one that is written $N.
	index    int
	numbered bool
	// command is a shell command, with its own placeholders, between opening and closing.
	command          []part
	opening, closing string
}

// A Prompt is the text of a command.
type Prompt struct {
	parts []part
	// Doubts lists each $N that could be an argument, and is kept as text.
	Doubts []string
}

// Renumbered returns the text as it is written, except that $N counts from first.
func (p Prompt) Renumbered(first int) string { return renumber(p.parts, first) }

func renumber(parts []part, first int) string {
	var out strings.Builder
	for _, p := range parts {
		switch {
		case p.numbered:
			out.WriteString(dollar(p.index + first))
		case p.kind == shellOutput:
			out.WriteString(p.opening + renumber(p.command, first) + p.closing)
		default:
			out.WriteString(p.written)
		}
	}
	return out.String()
}

// around splits a template at its one placeholder.
func around(template, name string) (before, after string) {
	before, after, _ = strings.Cut(template, "{{"+name+"}}")
	return before, after
}
