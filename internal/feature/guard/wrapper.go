package guard

import (
	"slices"
	"strings"
)

// A wrapper describes the options of a program that runs another. Lists of
// names are separated by spaces.
type wrapper struct {
	// short and long are the options that take a value.
	short, long string
	// plus lets an option start with "+".
	plus bool
	// before is the number of operands ahead of the command.
	before int
	// script and chdir name the options whose value is a script to run, and a folder to run in.
	script, chdir string
	// appends adds the words of standard input to the command.
	appends bool
}

func wrapperNamed(name string) (wrapper, bool) {
	switch name {
	case "nohup", "setsid", "busybox", "unbuffer", "chronic":
		return wrapper{}, true
	case "exec":
		return wrapper{short: "a"}, true
	case "env":
		return wrapper{
			short:  "uCSa",
			long:   "unset chdir split-string argv0",
			script: "S split-string",
			chdir:  "C chdir",
		}, true
	case "sudo", "doas":
		return wrapper{
			short: "ugCDhpRrTtU",
			long:  "user group close-from chdir host prompt chroot role type",
			chdir: "D chdir",
		}, true
	case "su":
		return wrapper{short: "cgGs", long: "command group shell", before: 1, script: "c command"}, true
	case "timeout":
		return wrapper{short: "ks", long: "kill-after signal", before: 1}, true
	case "nice", "ionice":
		return wrapper{short: "nc", long: "adjustment class classdata"}, true
	case "time":
		return wrapper{short: "fo", long: "format output"}, true
	case "stdbuf":
		return wrapper{short: "ioe", long: "input output error"}, true
	case "taskset", "chrt":
		return wrapper{before: 1}, true
	case "flock":
		return wrapper{short: "wEc", long: "timeout conflict-exit-code command", before: 1, script: "c command"}, true
	case "omh": // as in "omh guest distil run COMMAND", which another hook may have written
		return wrapper{before: 3}, true
	case "xargs":
		return wrapper{short: "adEILnPs", long: "arg-file delimiter max-args max-procs max-chars", appends: true}, true
	}
	return wrapper{}, false
}

// An option is named without its dashes.
type option struct{ name, value string }

type options []option

func (o options) value(names string) (string, bool) {
	for _, each := range o {
		if listed(names, each.name) {
			return each.value, true
		}
	}
	return "", false
}

func (o options) has(names string) bool {
	_, ok := o.value(names)
	return ok
}

func listed(names, name string) bool { return slices.Contains(strings.Fields(names), name) }

// parse splits args at the first operand.
func (w wrapper) parse(args []string) (found options, operands []string) {
	next := func() (arg string) {
		if len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		return arg
	}
	for len(args) > 0 && len(args[0]) > 1 && (args[0][0] == '-' || w.plus && args[0][0] == '+') {
		arg := next()
		if arg == "--" {
			break
		}
		if long, ok := strings.CutPrefix(arg, "--"); ok {
			name, value, attached := strings.Cut(long, "=")
			if !attached && listed(w.long, name) {
				value = next()
			}
			found = append(found, option{name, value})
			continue
		}
		for letters := arg[1:]; letters != ""; {
			o := option{name: letters[:1]}
			letters = letters[1:]
			if strings.Contains(w.short, o.name) {
				o.value, letters = letters, ""
				if o.value == "" {
					o.value = next()
				}
			}
			found = append(found, o)
		}
	}
	return found, args
}

func (w wrapper) operands(args []string) []string {
	_, operands := w.parse(args)
	return operands
}

// parseMixed is parse for a program that takes options after its operands too.
func (w wrapper) parseMixed(args []string) (found options, operands []string) {
	var after []string
	if end := slices.Index(args, "--"); end >= 0 {
		args, after = args[:end], args[end+1:]
	}
	for len(args) > 0 {
		more, rest := w.parse(args)
		first := min(1, len(rest))
		found, operands, args = append(found, more...), append(operands, rest[:first]...), rest[first:]
	}
	return found, append(operands, after...)
}
