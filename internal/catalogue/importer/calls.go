package importer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-omh/git-omh/compose"
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/catalogue"
)

// inspectCalls visits each simple command below node. fed says that its input is no longer the payload.
func (r *reader) inspectCalls(c *command, node syntax.Node, fed bool) {
	syntax.Walk(node, func(inner syntax.Node) bool {
		switch inner := inner.(type) {
		case *syntax.BinaryCmd:
			if inner.Op == syntax.Pipe {
				r.inspectCalls(c, inner.X, fed)
				r.inspectCalls(c, inner.Y, true)
				return false
			}
		case *syntax.Stmt:
			if !fed && slices.ContainsFunc(inner.Redirs, isInput) {
				r.inspectCalls(c, inner, true)
				return false
			}
		case *syntax.Redirect:
			r.inspectPaths(c, spell(inner.Word))
		case *syntax.CallExpr:
			words := make([]string, len(inner.Args))
			for i, arg := range inner.Args {
				words[i] = spell(arg)
			}
			r.inspectCall(c, words, fed)
		}
		return true
	})
}

func isInput(redirect *syntax.Redirect) bool { return strings.HasPrefix(redirect.Op.String(), "<") }

// spell returns a word without its quotes, and with its variables unexpanded.
func spell(word *syntax.Word) string {
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, word) // a Builder takes every write
	return strings.NewReplacer(`"`, "", `'`, "", "${OMH_PROJECT_DIR}", "$OMH_PROJECT_DIR").Replace(text.String())
}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func (r *reader) inspectCall(c *command, words []string, fed bool) {
	if len(words) == 0 {
		return
	}
	r.inspectPaths(c, words...)
	operands := slices.DeleteFunc(slices.Clone(words[1:]), func(word string) bool {
		return strings.HasPrefix(word, "-")
	})
	// A filter reads its input unless it has this many operands.
	needs := map[string]int{
		"cat":   1,
		"head":  1,
		"tail":  1,
		"grep":  2,
		"sed":   2,
		"awk":   2,
		"jq":    2,
		"read":  99,
		"tee":   99,
		"xargs": 99,
	}
	program := path.Base(words[0])
	switch {
	case among(program, "osascript afplay say open pbcopy terminal-notifier notify-send paplay aplay xdg-open "+
		"tmux powershell.exe"):
		c.obstacle = fmt.Errorf("%s needs your desktop, which a pod doesn't have", program)
	case !fed && len(operands) < needs[program]:
		c.foreign = cmp.Or(c.foreign, fmt.Errorf("it reads %s's payload with %s", r.adapter.Title, program))
	case !fed && needs[program] == 0 &&
		!among(program, "[ test echo printf exit true false cd date touch mkdir git command"):
		c.opaque = cmp.Or(c.opaque, program)
		c.unknown = c.unknown || !among(program, "make go gofmt cargo rustfmt ruff black prettier eslint pytest tsc")
	}
	for i, word := range words {
		if isScript(word,
			i == 0 || among(words[0], "sh bash zsh python python3 node bun deno uv ruby perl npx . source")) {
			r.inspectScript(c, strings.TrimPrefix(word, "$OMH_PROJECT_DIR/"))
		}
	}
	if c.program == "" && !among(words[0], "[ test echo printf exit true false cd read command grep jq cat") {
		named := slices.DeleteFunc(append(words[:1:1], operands...), func(word string) bool {
			return among(word, "xargs npx bunx uv uvx run exec sh bash python python3 node env")
		})
		c.program = cmp.Or(named...)
		if strings.ContainsAny(path.Base(c.program), ";&|<>()\n") {
			c.program = "" // it is a shell command of its own, as after sh -c
		}
	}
}

func (r *reader) inspectPaths(c *command, words ...string) {
	if file := catalogue.HostPath(r.Home, words...); file != "" && c.obstacle == nil {
		c.obstacle = fmt.Errorf("it needs %s, which is not in the pod", file)
	}
}

const scriptExtensions = ".sh .bash .py .js .mjs .cjs .ts .rb .pl"

// isScript tells someone's own script from an installed tool.
func isScript(word string, run bool) bool {
	installed := path.IsAbs(word) || strings.Contains(word, "node_modules/") || strings.Contains(word, "venv/")
	return run && !installed &&
		(among(path.Ext(word), scriptExtensions) || strings.HasPrefix(word, "./") && path.Ext(word) == "" ||
			strings.HasPrefix(word, "$OMH_PROJECT_DIR/"))
}

// inspectScript reads a repository's script, since it is what says whether the hook speaks its harness's terms.
func (r *reader) inspectScript(c *command, file string) {
	text, err := compose.OnDisk(r.Top).Read(path.Clean(file))
	switch {
	case hooks.ScriptsIn(file) != nil:
		c.foreign = cmp.Or(c.foreign, fmt.Errorf("its script may read %s's payload", r.adapter.Title))
	case r.Top == "":
		c.foreign = cmp.Or(c.foreign,
			fmt.Errorf("it runs %s, which belongs to some repository and may read the payload", file))
	case err != nil:
		c.foreign = cmp.Or(c.foreign, fmt.Errorf("it runs %w", err))
	default:
		r.inspectText(c, text, file)
	}
}
