package hooks

import (
	"regexp"
	"strings"
	"sync"
)

// ScriptSource makes a script hook of a command that is listed under an event and a matcher of the
// script protocol. It reports false for an event that no other harness shares.
func ScriptSource(event string, matcher Matcher, command string) (source Source, shared bool) {
	for moment, name := range protocol().Events {
		if name != event {
			continue
		}
		source = Source{On: string(moment), Script: Portable(command)}
		if (moment.AtTool() || moment == SessionStart) && !matcher.All() {
			source.Matcher = string(matcher)
		}
		return source, true
	}
	return source, false
}

// Portable returns a command as POSIX shell. Harnesses run a hook with bash, and omh with sh.
func Portable(command string) string {
	if CheckShell(command) != nil {
		return "bash -c " + Quote(command)
	}
	return command
}

var bracedVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+\}`) })

// ShellCommand spells a native handler for a shell. One with args is a program, whose words no
// shell splits, and in which only ${NAME} is expanded.
func ShellCommand(command string, args []string) string {
	if args == nil {
		return command
	}
	words := append([]string{command}, args...)
	for i, word := range words {
		words[i] = bracedVariable().ReplaceAllString(Quote(word), `'"$0"'`)
	}
	return strings.Join(words, " ")
}
