package cli

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/git-omh/git-omh/internal/notice"
)

// parse reads a command line. rest is what followed --, or nil if there was none.
func parse(parser *kong.Kong, args, rest []string) (*kong.Context, error) {
	parsed, err := parser.Parse(args)
	switch command := selected(parsed, err); {
	case takesRest(command):
		// A flag among its words may be the other program's, as in "config mcp add NAME npx -y SERVER".
	case takesList(command) && (err != nil || rest != nil):
		parsed, err = parser.Parse(flagsFirst(parser.Model.Node, command, args, rest))
	case rest != nil:
		parsed, err = parser.Parse(slices.Concat(args, []string{"--"}, rest))
	}
	if err != nil {
		return nil, usageError(parser.Model.Node, args, err)
	}
	return parsed, nil
}

// selected returns the command that a line names, even if the rest of the line is wrong or incomplete.
func selected(parsed *kong.Context, err error) *kong.Node {
	if failed, ok := errors.AsType[*kong.ParseError](err); ok {
		parsed = failed.Context
	}
	if parsed == nil {
		return nil
	}
	return parsed.Selected()
}

// takesRest reports whether a command is tagged rest:"", and so reads Env.Rest.
func takesRest(command *kong.Node) bool { return command != nil && command.Tag.Has("rest") }

func takesList(command *kong.Node) bool {
	return command != nil && slices.ContainsFunc(command.Positional, (*kong.Value).IsCumulative)
}

// flagsFirst moves the flags ahead of a command's arguments, since kong ends a list at the first flag.
func flagsFirst(root, command *kong.Node, args, rest []string) []string {
	var head, arguments []string
	node, awaited := root, false
	for _, word := range args {
		switch child := childNamed(node, word); {
		case awaited:
			head, awaited = append(head, word), false
		case strings.HasPrefix(word, "-") && word != "-":
			head, awaited = append(head, word), valueAfter(command, word) != nil
		case child != nil:
			head, node = append(head, word), child
		default:
			arguments = append(arguments, word)
		}
	}
	if awaited {
		return head // for kong to say that the last flag has no value
	}
	return slices.Concat(head, []string{"--"}, arguments, rest)
}

func usageError(root *kong.Node, args []string, err error) error {
	message, command := onlyNearMisses(err.Error()), selected(nil, err)
	if command == nil {
		if meant := asSessionVerb(root, args); meant != nil {
			return notice.Usagef("%s is a command of git omh s", meant[3]).Hinting("%s", notice.Command(meant...))
		}
		return notice.Usagef("%s", message).Hinting("git omh help")
	}
	path := commandPath(command)
	hint := "git omh help " + path
	switch {
	case takesRest(command):
		hint += "; what is meant for another program goes after --"
	case takesOneSession(command) && strings.HasPrefix(message, "unexpected argument"):
		message += "; " + path + " takes one session at a time"
	}
	return notice.Usagef("%s", message).Hinting("%s", hint)
}

// asSessionVerb returns the whole line that was meant, if args is one of git omh s without the s.
func asSessionVerb(root *kong.Node, args []string) []string {
	sessions := childNamed(root, "s")
	at := slices.IndexFunc(args, func(word string) bool { return !strings.HasPrefix(word, "-") })
	if sessions == nil || at < 0 || childNamed(root, args[at]) != nil || childNamed(sessions, args[at]) == nil {
		return nil
	}
	return slices.Concat([]string{"git", "omh", "s"}, args[at:], args[:at])
}

func takesOneSession(command *kong.Node) bool {
	return len(command.Positional) == 1 && !takesList(command) &&
		slices.Contains([]string{"session", "removed"}, command.Positional[0].Tag.Get("predict"))
}

// decodeDuration is kong's own, with an error that says how to write one.
func decodeDuration(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("duration", &text); err != nil {
		return err
	}
	duration, err := time.ParseDuration(text)
	if err != nil {
		return fmt.Errorf("%q is not a duration; write a number with its unit, such as 30s, 10m or 1h30m", text)
	}
	target.SetInt(int64(duration))
	return nil
}
