package answer

import (
	"slices"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
)

// route words the shortest chain of calls. It takes an ambiguous edge only when
// there is no chain without one.
func route(start, goal *link.Symbol) string {
	w := walk{page: page{limit: MaxSize}}
	via := search(start, goal, false)
	if via == nil {
		via = search(start, goal, true)
	}
	if via == nil {
		w.line("No chain of calls leads from %s to %s.", describe(start), describe(goal))
		w.line("Calls through function values and through libraries are not in the graph.")
		return w.finish("")
	}
	var chain []*link.Symbol
	for symbol := goal; symbol != start; symbol = via[symbol].From {
		chain = append(chain, symbol)
	}
	w.line("%s", describe(start))
	for _, symbol := range slices.Backward(chain) {
		call := via[symbol]
		w.line("%s-> %s, called at %s:%d", w.indent(call, 1), describe(symbol), call.From.File.Path, call.Line)
	}
	return w.finish("trace from the last symbol shown")
}

// search returns the call by which each symbol was first reached, or nil if goal never was.
func search(start, goal *link.Symbol, ambiguous bool) map[*link.Symbol]*link.Call {
	via := map[*link.Symbol]*link.Call{start: nil}
	taken := map[**link.Symbol]bool{} // ambiguous calls share their lists of targets
	for queue := []*link.Symbol{start}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == goal {
			return via
		}
		for _, call := range queue[0].Calls {
			if call.Ambiguous {
				if !ambiguous || taken[&call.To[0]] {
					continue
				}
				taken[&call.To[0]] = true
			}
			for _, target := range call.To {
				if _, reached := via[target]; !reached {
					via[target], queue = call, append(queue, target)
				}
			}
		}
	}
	return nil
}
