package prompt

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/internal/file/markdown"
)

// Hints are what a command's front matter says about its arguments.
type Hints struct {
	// Takes says that it takes some.
	Takes bool
	// Names are those that it refers to as $NAME, in order.
	Names []string
	// FromOne counts from $1, as a shell does, unless the command uses $0.
	FromOne bool
}

// Parse reads a command's text.
func (s Syntax) Parse(body string, hints Hints) Prompt {
	p := &parser{Syntax: s, Hints: hints, body: body, code: markdown.Code(body), used: map[int]bool{}}
	p.placeholder = p.pattern()
	// Whether a $N is an argument depends on the others, so the first pass only collects the certain ones.
	p.split()
	p.doubts = nil
	parts := p.split()
	return Prompt{parts, p.doubts}
}

type parser struct {
	Syntax
	Hints
	body        string
	code        markdown.Spans
	placeholder *regexp.Regexp
	// used holds each N whose $N is certainly an argument somewhere in the text.
	used   map[int]bool
	doubts []string
}

// pattern matches whatever may be an argument.
func (p *parser) pattern() *regexp.Regexp {
	var forms []string
	if p.Indexed != "" {
		before, after := around(p.Indexed, "index")
		forms = append(forms, regexp.QuoteMeta(before)+`\d{1,3}`+regexp.QuoteMeta(after))
	}
	if p.Arguments != "" {
		forms = append(forms, regexp.QuoteMeta(p.Arguments))
	}
	if p.FirstArgument != nil {
		forms = append(forms, `\$\d(?:\w|[.,]\d)*`)
	}
	for _, name := range p.Names {
		forms = append(forms, regexp.QuoteMeta("$"+name)+`\b`)
	}
	const nothing = `[^\s\S]`
	return regexp.MustCompile(cmp.Or(strings.Join(forms, "|"), nothing))
}

// split cuts the text at its shell commands, and then at its arguments.
func (p *parser) split() (parts []part) {
	done := 0
	for at := 0; at < len(p.body); at++ {
		shell, length := p.shellAt(at)
		if length == 0 {
			continue
		}
		start := at + len(shell.opening)
		shell.command = p.arguments(start, start+length, true)
		parts = append(append(parts, p.arguments(done, at, false)...), shell)
		done = start + length + len(shell.closing)
		at = done - 1
	}
	return append(parts, p.arguments(done, len(p.body), false)...)
}

// shellAt returns the shell placeholder that starts at an offset, and the length of its command or else 0.
func (p *parser) shellAt(at int) (shell part, length int) {
	for _, template := range []string{p.ShellBlock, p.Shell} {
		opening, closing := around(template, "command")
		if opening == "" || !strings.HasPrefix(p.body[at:], opening) {
			continue
		}
		// Between two code spans, as in "the `!` operator and `?.`", the backticks don't enclose a command.
		span, inCode := p.code.At(at)
		if inCode && !span.Block && strings.Contains(opening, "`") || p.ShellAfterSpace && !startsWord(p.body[:at]) {
			continue
		}
		shell = part{kind: shellOutput, opening: opening, closing: closing}
		return shell, commandLength(p.body[at+len(opening):], closing)
	}
	return part{}, 0
}

// commandLength finds the end of a command, or returns 0. Braces inside it nest.
func commandLength(rest, closing string) int {
	depth := 0
	for at := range len(rest) {
		switch {
		case depth == 0 && strings.HasPrefix(rest[at:], closing):
			return at
		case closing != "}":
		case rest[at] == '{':
			depth++
		case rest[at] == '}':
			depth--
		}
	}
	return 0
}

func startsWord(before string) bool {
	return before == "" || strings.ContainsAny(before[len(before)-1:], " \t\n")
}

// arguments cuts the bytes from start up to end at their arguments.
func (p *parser) arguments(start, end int, inShell bool) (parts []part) {
	plain := part{}
	done := start
	for _, match := range p.placeholder.FindAllStringIndex(p.body[start:end], -1) {
		at := start + match[0]
		before, written := p.body[done:at], p.body[at:start+match[1]]
		done = start + match[1]
		span, inCode := p.code.At(at)
		if inShell {
			span, inCode = markdown.Span{Start: start, End: end}, true
		}
		unescaped, escaped := strings.CutSuffix(before, p.Escape)
		if p.Escape != "" && escaped && !strings.HasSuffix(unescaped, p.Escape) {
			plain.written, plain.text = plain.written+before+written, plain.text+unescaped+written
			continue
		}
		argument, isArgument := p.argument(written, at, span, inCode)
		if !isArgument {
			plain.written, plain.text = plain.written+before+written, plain.text+before+written
			continue
		}
		plain.written, plain.text = plain.written+before, plain.text+before
		parts, plain = append(parts, plain, argument), part{}
	}
	plain.written, plain.text = plain.written+p.body[done:end], plain.text+p.body[done:end]
	return append(parts, plain)
}

func (p *parser) argument(written string, at int, span markdown.Span, inCode bool) (argument part, ok bool) {
	argument = part{kind: oneArgument, written: written, index: slices.Index(p.Names, written[1:])}
	before, after := around(p.Indexed, "index")
	switch {
	case argument.index >= 0:
		return argument, true
	case written == p.Arguments:
		argument.kind = allArguments
		return argument, true
	case p.Indexed != "" && strings.HasPrefix(written, before):
		argument.index, _ = strconv.Atoi(strings.TrimSuffix(written[len(before):], after))
		return argument, true
	case len(written) > len("$1"):
		return argument, false // a price, such as $5.00 or $100
	}
	number := int(written[1] - '0')
	if !p.isArgument(number, at, span, inCode) {
		if !slices.Contains(p.doubts, written) {
			p.doubts = append(p.doubts, written)
		}
		return argument, false
	}
	argument.index, argument.numbered = number-p.first(), true
	return argument, argument.index >= 0
}

func (p *parser) first() int {
	if p.FromOne && !p.used[0] {
		return 1
	}
	return *p.FirstArgument
}

// isArgument tells an argument from awk's field, a script's own parameter and a round price.
func (p *parser) isArgument(number, at int, span markdown.Span, inCode bool) bool {
	lineStart := max(span.Start, strings.LastIndexByte(p.body[:at], '\n')+1)
	switch {
	case inCode && insideProgram(p.body[lineStart:at]):
		return false
	case inCode && span.Block:
		return p.used[number] || p.Takes && number > 0
	}
	p.used[number] = true
	return number <= 2 || p.used[number-1]
}

// insideProgram reports whether a line of shell has come to the middle of a single-quoted word.
// A placeholder that is the whole of such a word is only quoted.
func insideProgram(line string) bool {
	return strings.Count(line, "'")%2 == 1 && !strings.HasSuffix(line, "'")
}
