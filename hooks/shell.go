package hooks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-omh/git-omh/internal/file/textfile"
)

// CheckShell reports why body is not a POSIX shell command, if it isn't.
func CheckShell(body string) error {
	if body == "" {
		return nil
	}
	calls, err := callsIn(body)
	if err == nil && slices.ContainsFunc(calls, func(call []string) bool { return call[0] == "[[" }) {
		return errors.New("[[ is a bash feature")
	}
	if strings.Contains(fmt.Sprint(calls), "\u00a0") {
		return errors.New("it holds a no-break space, which the shell takes for a letter")
	}
	return err
}

// Programs lists what the hook's action runs from PATH. A program that the hook
// looks for first, with `command -v`, is optional and left out.
func (h Hook) Programs() []string {
	if !h.Action.isShell() {
		return h.Interpreters
	}
	calls, _ := callsIn(h.When + "\n" + h.Body)
	needed := slices.Clone(h.Interpreters)
	var optional []string
	for _, call := range calls {
		name := call[0]
		switch {
		case name == "command" || name == "type" || name == "which":
			optional = append(optional, call[1:]...)
		case name != "" && !strings.Contains(name, "/") && !isBuiltin(name) && !strings.Contains(h.Body, name+"()"):
			needed = append(needed, name)
		}
	}
	slices.Sort(needed)
	return slices.DeleteFunc(slices.Compact(needed), func(name string) bool { return slices.Contains(optional, name) })
}

func isBuiltin(name string) bool {
	const builtins = " : . [ alias break cd continue echo eval exec exit export false getopts kill local printf " +
		"pwd read readonly return set shift test trap true ulimit umask unset wait "
	return strings.Contains(builtins, " "+name+" ")
}

// callsIn returns the words of each simple command. A word that isn't a literal is empty.
func callsIn(body string) ([][]string, error) {
	if strings.ContainsRune(body, 0) {
		return nil, errors.New("it holds a NUL character")
	}
	if depthOf(body) > textfile.MaxDepth {
		return nil, fmt.Errorf("nested past the limit of %d levels", textfile.MaxDepth)
	}
	file, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(body), "")
	if err != nil {
		return nil, err
	}
	var calls [][]string
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			words := make([]string, len(call.Args))
			for i, arg := range call.Args {
				words[i] = arg.Lit()
			}
			calls = append(calls, words)
		}
		return true
	})
	return calls, nil
}

// depthOf bounds the recursive parser's depth before it runs.
func depthOf(body string) (deepest int) {
	depth := 0
	for _, c := range body {
		switch c {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

// Quote makes text one shell word. Single quotes are the only quoting that
// every POSIX shell has for newlines, which is why syntax.Quote won't serve.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
