package adapters

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/git-omh/git-omh/compose"
)

func (r *renderer) commands() error {
	binding := r.adapter.Commands
	if binding == nil {
		for _, command := range r.profile.Commands {
			r.dropUnbound(compose.Commands, command.Name)
		}
		return nil
	}
	return r.renderEntries(compose.Commands, r.profile.Commands, binding.Format, func(e *entry) string {
		binding.translate(e)
		return ""
	})
}

var (
	// argument matches $ARGUMENTS, $ARGUMENTS[0] and $1.
	argument = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$ARGUMENTS(\[\d\]|\b)|\$\d\b`) })
	// shellOutput matches !`COMMAND`.
	shellOutput = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\\B!`[^`\n]+`") })
)

// translate rewrites a command's placeholders. Where the harness has none of the
// kind, words take their place: a model can pick out an argument or run a command.
func (b *CommandsBinding) translate(e *entry) {
	// The catalogue counts from $1, as a shell does, except in a command that uses $0.
	first := 1
	if slices.Contains(argument().FindAllString(e.body, -1), "$0") {
		first = 0
	}
	e.body = shellOutput().ReplaceAllStringFunc(e.body, func(written string) string {
		command := written[2 : len(written)-1]
		if b.Shell != "" && (b.FirstArgument != nil || !hasNumbered(command)) {
			return strings.ReplaceAll(b.Shell, "{{command}}", command)
		}
		return "[the output of `" + command + "`, which you must run first]"
	})
	worded := false
	e.body = argument().ReplaceAllStringFunc(e.body, func(written string) string {
		index, numbered := argumentIndex(written, first)
		switch {
		case numbered && b.FirstArgument != nil:
			return "$" + strconv.Itoa(index+*b.FirstArgument)
		case !numbered && b.Arguments != "":
			return b.Arguments
		case numbered:
			worded = true
			return "[argument " + strconv.Itoa(index+1) + "]"
		default:
			worded = true
			return "[the arguments]"
		}
	})
	if worded && b.Arguments != "" {
		e.body = strings.TrimRight(e.body, "\n") + "\n\nThe arguments are: " + b.Arguments + "\n"
	} else if worded {
		e.body = strings.TrimRight(
			e.body,
			"\n",
		) + "\n\nThe arguments follow the name " + e.name + " in the user's message.\n"
	}
}

func hasNumbered(text string) bool {
	return slices.ContainsFunc(argument().FindAllString(text, -1), func(written string) bool {
		return written != "$ARGUMENTS"
	})
}

// argumentIndex returns the place, from 0, of the argument that a placeholder stands for.
func argumentIndex(written string, first int) (index int, numbered bool) {
	if digit, indexed := strings.CutPrefix(written, "$ARGUMENTS["); indexed {
		return int(digit[0] - '0'), true
	}
	return int(written[1]-'0') - first, written != "$ARGUMENTS"
}
