package distil

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A noisyCall is a known command within a script.
type noisyCall struct {
	// offset is that of the program's name, after any VAR=value.
	offset int
	noise  []noise
}

// noisyCalls returns the known commands of a script that does nothing else but
// change directory and set variables. Any other script gives nil: in a pipeline
// or beside an unknown command, the output is something that the agent chose.
func noisyCalls(script string) []noisyCall {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	var calls []noisyCall
	plain := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			plain = plain && !node.Negated && !node.Background
		case *syntax.Redirect:
			plain = plain && node.Op == syntax.DplOut && node.Word.Lit() == "1"
		case *syntax.BinaryCmd:
			plain = plain && node.Op == syntax.AndStmt
		case *syntax.DeclClause:
			plain = plain && node.Variant.Value == "export"
		case *syntax.CallExpr:
			if noise := noiseOf(literals(node.Args)); noise != nil {
				calls = append(calls, noisyCall{int(node.Args[0].Pos().Offset()), noise})
			} else {
				plain = plain && (len(node.Args) == 0 || node.Args[0].Lit() == "cd")
			}
		case syntax.Command, *syntax.CmdSubst, *syntax.ProcSubst:
			plain = false
		}
		return plain
	})
	if !plain {
		return nil
	}
	return calls
}

// literals spells words without their quotes, leaving out what they would expand.
func literals(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		syntax.Walk(word, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Lit:
				texts[i] += node.Value
			case *syntax.SglQuoted:
				texts[i] += node.Value
			case *syntax.ParamExp:
				return false
			}
			return true
		})
	}
	return texts
}

// rewrite puts runner before each known command, or returns "". The rest of the
// script still runs in the harness's own shell, so cd and export last.
func rewrite(script, runner string) string {
	calls := noisyCalls(script)
	if calls == nil {
		return ""
	}
	for _, call := range slices.Backward(calls) {
		script = script[:call.offset] + runner + " " + script[call.offset:]
	}
	return script
}

// scriptNoise returns what may be dropped from the output of a whole script that succeeded.
func scriptNoise(script string) []noise {
	var all []noise
	for _, call := range noisyCalls(script) {
		all = append(all, call.noise...)
	}
	return all
}
