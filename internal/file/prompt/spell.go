package prompt

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Spell writes the prompt in this syntax. Where the harness has no placeholder of a kind, words
// take its place, since a model can pick out an argument or run a command. worded reports
// whether the model has to be told what the arguments are.
func (s Syntax) Spell(p Prompt) (body string, worded bool) {
	w := &speller{Syntax: s, special: s.specialPattern()}
	w.write(p.parts)
	return w.out.String(), w.worded
}

type speller struct {
	Syntax
	// special matches text that the harness would take for a placeholder.
	special *regexp.Regexp
	out     strings.Builder
	worded  bool
}

func (s Syntax) specialPattern() *regexp.Regexp {
	forms := []string{`[^\s\S]`}
	opening, _ := around(s.Shell, "command")
	for _, start := range append([]string{s.Arguments, opening}, s.Special...) {
		if start != "" {
			forms = append(forms, regexp.QuoteMeta(start))
		}
	}
	if s.FirstArgument != nil {
		forms = append(forms, `\$\d`)
	}
	return regexp.MustCompile(strings.Join(forms, "|"))
}

func (w *speller) write(parts []part) {
	for _, p := range parts {
		switch p.kind {
		case text:
			w.writeText(p.text)
		case shellOutput:
			w.writeShell(p.command)
		default:
			w.out.WriteString(w.argument(p))
		}
	}
}

// writeText keeps the harness from expanding any of it.
func (w *speller) writeText(text string) {
	opening, _ := around(w.Shell, "command")
	done := 0
	for _, match := range w.special.FindAllStringIndex(text, -1) {
		w.out.WriteString(text[done:match[0]])
		done = match[1]
		found := text[match[0]:match[1]]
		switch {
		case found == opening && w.ShellAfterSpace && !startsWord(w.out.String()):
			w.out.WriteString(found)
		case w.Escape != "":
			w.out.WriteString(w.Escape + found)
		default:
			w.out.WriteString(found[:1] + w.Break + found[1:])
		}
	}
	w.out.WriteString(text[done:])
}

func (w *speller) argument(p part) string {
	switch {
	case p.kind == allArguments && w.Arguments != "":
		return w.Arguments
	case p.kind == allArguments:
		w.worded = true
		return "[the arguments]"
	case w.Indexed != "":
		return strings.Replace(w.Indexed, "{{index}}", strconv.Itoa(p.index), 1)
	case w.FirstArgument != nil:
		return dollar(p.index + *w.FirstArgument)
	}
	w.worded = true
	return "[argument " + strconv.Itoa(p.index+1) + "]"
}

func (w *speller) writeShell(command []part) {
	inner := &speller{Syntax: w.Syntax, special: w.special}
	inner.Shell, inner.Break = "", ""
	inner.write(command)
	spelt := strings.TrimSpace(inner.out.String())
	// A break is itself a command, so it can't protect text inside one.
	exposed := w.Escape == "" && slices.ContainsFunc(command, func(p part) bool {
		return p.kind == text && w.special.MatchString(p.text)
	})
	for _, template := range []string{w.Shell, w.ShellBlock} {
		opening, closing := around(template, "command")
		if template == "" || inner.worded || exposed || commandLength(spelt+closing, closing) != len(spelt) {
			continue
		}
		if w.ShellAfterSpace && !startsWord(w.out.String()) {
			w.out.WriteByte(' ')
		}
		w.out.WriteString(opening + spelt + closing)
		return
	}
	w.out.WriteString("[the output of `")
	w.write(command)
	w.out.WriteString("`, which you must run first]")
}

func dollar(number int) string { return "$" + strconv.Itoa(number) }
