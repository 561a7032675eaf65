package guard

import (
	"slices"
	"strings"
)

// call walks a simple command, which may be one of the script's functions.
func (s *shell) call(words []string, stdin string) {
	if len(words) > 0 && s.functions[words[0]] != nil {
		outer := s.params
		s.params = words
		s.nested(func() { s.statement(s.functions[words[0]], stdin) })
		s.params = outer
	}
	s.run(words, stdin)
}

// run notes a command, and the commands that it would run in turn.
func (s *shell) run(words []string, stdin string) {
	if len(words) == 0 {
		return
	}
	c, args := command{words: words, dir: s.dir}, words[1:]
	s.commands = append(s.commands, c)
	s.nested(func() {
		switch c.name() {
		case "cd", "pushd", "popd":
			s.changeDir(c.name(), wrapper{}.operands(args))
		case "eval":
			s.source(strings.Join(wrapper{}.operands(args), " "))
		case "watch":
			s.subshell().source(strings.Join(wrapper{short: "n", long: "interval"}.operands(args), " "))
		case "trap":
			if action := (wrapper{}).operands(args); len(action) > 1 {
				s.subshell().source(action[0])
			}
		case "alias":
			for _, definition := range args {
				_, script, _ := strings.Cut(definition, "=")
				s.subshell().source(script)
			}
		case "sh", "bash", "dash", "ash", "ksh", "zsh":
			s.subshell().runShell(args, stdin)
		case "find":
			s.runFind(args)
		case "command", "builtin":
			if len(args) > 0 && args[0] != "-v" && args[0] != "-V" {
				s.run(wrapper{}.operands(args), stdin)
			}
		default:
			if w, ok := wrapperNamed(c.name()); ok {
				s.subshell().runWrapped(w, args, stdin)
			}
		}
	})
}

func (s *shell) changeDir(how string, operands []string) {
	switch {
	case how == "cd" && len(operands) == 0:
		s.dir = s.variable("HOME")
	case len(operands) == 0, operands[0] == "-":
		s.dir = unknown
	default:
		s.dir = resolve(s.dir, operands[0])
	}
}

func (s *shell) runShell(args []string, stdin string) {
	options, operands := wrapper{short: "oO", long: "rcfile init-file", plus: true}.parse(args)
	switch {
	case options.has("n"): // it only checks the syntax
	case options.has("c") && len(operands) > 0:
		s.params = nil
		if len(operands) > 1 {
			s.params = operands[1:]
		}
		s.source(operands[0])
	case len(operands) == 0 || operands[0] == "-" || options.has("s"):
		s.source(stdin)
	}
}

func (s *shell) runFind(args []string) {
	for {
		start := slices.IndexFunc(args, func(arg string) bool {
			return slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, arg)
		})
		if start < 0 {
			return
		}
		args = args[start+1:]
		end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
		if end < 0 {
			end = len(args)
		}
		s.subshell().run(args[:end], "")
		args = args[end:]
	}
}

func (s *shell) runWrapped(w wrapper, args []string, stdin string) {
	options, words := w.parse(args)
	words = words[min(w.before, len(words)):]
	if w.script != "" {
		// su and flock take the option after an operand as well.
		late, _ := w.parse(words)
		if script, ok := append(options, late...).value(w.script); ok {
			s.source(script + " " + spell(words))
			return
		}
	}
	if dir, ok := options.value(w.chdir); ok {
		s.dir = resolve(s.dir, dir)
	}
	for len(words) > 0 && (words[0] == "-" || strings.Contains(words[0], "=")) {
		words = words[1:] // env's and sudo's variables
	}
	if w.appends && len(words) > 0 {
		words, stdin = slices.Concat(words, strings.Fields(stdin)), ""
	}
	s.run(words, stdin)
}
