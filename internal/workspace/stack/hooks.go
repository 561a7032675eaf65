package stack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Hook is a project hook that init writes for a stack.
type Hook struct {
	Name string
	hooks.Source
}

// ID is what a hook's stack field says: "go" at the top, and "go:services/api" below it.
func (s Stack) ID() string {
	if s.Dir == "." {
		return s.Name
	}
	return s.Name + ":" + s.Dir
}

// Hooks returns a check for each project that no other's check covers, and a formatter for each language.
func Hooks(stacks []Stack) []Hook {
	var all []Hook
	add := func(h Hook) {
		for n, name := 2, h.Name; slices.ContainsFunc(all, func(other Hook) bool { return other.Name == h.Name }); n++ {
			h.Name = fmt.Sprintf("%s-%d", name, n)
		}
		all = append(all, h)
	}
	formatted := map[string]bool{}
	for _, s := range stacks {
		for _, h := range s.checks() {
			if !slices.ContainsFunc(stacks, s.coveredBy) {
				add(h)
			}
		}
		if h, ok := s.formatter(); ok && !formatted[h.Name] {
			formatted[h.Name] = true
			add(h)
		}
	}
	return all
}

// coveredBy reports whether other's checks already run this project's tests.
func (s Stack) coveredBy(other Stack) bool {
	if s.Name == Make {
		return other.Name != Make && other.Dir == "." && other.checks() != nil
	}
	if other.Name != s.Name || other.Dir == s.Dir || other.Dir != "." && !strings.HasPrefix(s.Dir, other.Dir+"/") {
		return false
	}
	return s.Name == Rust || s.Name == Python || s.Name == Java || other.workspace && slices.Contains(other.Scripts, "test")
}

func (s Stack) checks() []Hook {
	var checks []Hook
	switch s.Name {
	case Go:
		checks = append(checks, s.check("test", "go test ./..."))
	case Rust:
		checks = append(checks, s.check("test", "cargo test --workspace --quiet"))
	case Python:
		// pytest ends with 5 when there are no tests yet.
		checks = append(checks, s.check("test", `{ PATH="$PWD/.venv/bin:$PATH" python3 -m pytest -q || [ $? = 5 ]; }`))
	case Node:
		for _, script := range []string{"test", "lint", "typecheck"} {
			if slices.Contains(s.Scripts, script) {
				// CI keeps a test runner from watching for ever.
				checks = append(checks, s.check(script, "CI=1 "+notice.Command(s.Manager, "run", script)))
			}
		}
	case Java:
		command := map[string]string{"maven": "mvn --batch-mode --quiet test", "gradle": "gradle --quiet test"}
		checks = append(checks, s.check("test", command[s.Manager]))
	case Ruby:
		for _, runner := range s.Scripts {
			checks = append(checks, s.check("test", "bundle exec "+runner))
		}
	case Make:
		for _, target := range []string{"test", "check"} {
			if slices.Contains(s.Scripts, target) && checks == nil {
				checks = append(checks, s.check("test", "make "+target))
			}
		}
	}
	return checks
}

func (s Stack) check(job, command string) Hook {
	if s.Dir != "." {
		command = "cd " + hooks.Quote("./"+s.Dir) + " && " + command
	}
	return Hook{s.hookName(job), hooks.Source{Stack: s.ID(), On: string(hooks.TurnEnd), Check: command,
		Description: "Runs after each turn that changes a file. A failure goes back to the agent."}}
}

func (s Stack) hookName(job string) string {
	words := strings.FieldsFunc(strings.ToLower(s.Dir), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return fmt.Sprintf("%.48s", strings.Join(append([]string{s.Name, job}, words...), "-"))
}

func (s Stack) formatter() (Hook, bool) {
	const file = `"$OMH_TOOL_FILE"`
	named := func(pattern string) string { return "case " + file + " in " + pattern + ") ;; *) false ;; esac" }
	h := Hook{s.Name + "-format", hooks.Source{Stack: s.Name, On: string(hooks.AfterTool),
		Tools: hooks.Words{string(hooks.Edit)}, Description: "Formats the file that was just edited."}}
	switch {
	case s.Name == Go:
		h.When, h.Run = named("*.go"), "gofmt -w "+file
	case s.Name == Rust:
		h.When, h.Run = named("*.rs"), "rustfmt --edition "+cmp.Or(s.edition, "2021")+" "+file
	case s.Name == Python:
		h.When, h.Run = named("*.py"), `PATH="$PWD/.venv/bin:$PATH"; command -v ruff && ruff format `+file
	case s.prettier:
		// Only a project that depends on Prettier wants its style, so this one keeps to its folder.
		h.Name, h.Stack = s.hookName("format"), s.ID()
		h.Run = "node_modules/.bin/prettier --write --ignore-unknown " + file
		if s.Dir != "." {
			h.When = named("*" + hooks.Quote("/"+s.Dir+"/") + "*")
			h.Run = "cd " + hooks.Quote("./"+s.Dir) + " && npx --no -- prettier --write --ignore-unknown " + file
		}
	default:
		return Hook{}, false
	}
	return h, true
}
