package answer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Trace asks for a symbol's callers or callees, or for a path to another symbol.
type Trace struct {
	Symbol    string `json:"symbol" jsonschema:"NAME, TYPE.NAME, PATH:NAME or PATH:LINE"`
	Direction string `json:"direction,omitempty" jsonschema:"callers or callees; both unless set"`
	To        string `json:"to,omitempty" jsonschema:"another symbol: find the shortest chain of calls to it"`
	Depth     int    `json:"depth,omitempty" jsonschema:"levels to follow, 1 to 5"`
}

const (
	maxDepth = 5
	legend   = "? marks an ambiguous edge: the call may go elsewhere."
)

// Answer follows the edges.
func (t Trace) Answer(g *link.Graph) (string, error) {
	if !slices.Contains([]string{"", "both", "callers", "callees"}, t.Direction) {
		return "", notice.Errorf("unknown direction %.40q", t.Direction).Hinting("use callers or callees")
	}
	symbol, err := One(g, t.Symbol)
	if err != nil {
		return "", err
	}
	if t.To != "" {
		goal, err := One(g, t.To)
		if err != nil {
			return "", err
		}
		return route(symbol, goal), nil
	}

	// Each direction has its own room, so that a hub's callers don't crowd out its callees.
	room := MaxSize
	if t.Direction == "" || t.Direction == "both" {
		room /= 2
	}
	var out strings.Builder
	for _, direction := range []string{"callers", "callees"} {
		if room == MaxSize && direction != t.Direction {
			continue
		}
		w := walk{
			page:  page{limit: room},
			graph: g,
			depth: min(max(t.Depth, 1), maxDepth),
			seen:  map[*link.Symbol]bool{},
		}
		w.line("%s of %s:", direction, describe(symbol))
		follow := w.callees
		if direction == "callers" {
			follow = w.callers
		}
		if follow(symbol, 1) == 0 {
			w.line("  none found in the project")
		}
		out.WriteString(w.finish("ask for one direction, or less depth"))
	}
	return out.String(), nil
}

type walk struct {
	page
	graph     *link.Graph
	depth     int
	seen      map[*link.Symbol]bool
	ambiguous bool
}

func (w *walk) finish(advice string) string {
	if w.ambiguous {
		w.text.WriteString(legend + "\n")
	}
	return w.end(advice)
}

// descends reports whether to go on below a call. An ambiguous one is never built upon.
func (w *walk) descends(call *link.Call, next *link.Symbol, level int) bool {
	return !call.Ambiguous && level < w.depth && !w.seen[next] && w.dropped == 0
}

func (w *walk) callers(symbol *link.Symbol, level int) int {
	w.seen[symbol] = true
	calls := surestFirst(w.graph.CallsTo(symbol))
	for i, call := range calls {
		if w.dropped > 0 {
			w.dropped += len(calls) - i
			break
		}
		w.caller(call, level)
		if w.descends(call, call.From, level) {
			w.callers(call.From, level+1)
		}
	}
	return len(calls)
}

func (w *walk) caller(call *link.Call, level int) {
	w.line("%s%s %s:%d", w.indent(call, level), call.From.Qualified, call.From.File.Path, call.Line)
}

func (w *walk) callees(symbol *link.Symbol, level int) int {
	w.seen[symbol] = true
	for _, call := range surestFirst(symbol.Calls) {
		w.line("%s%s", w.indent(call, level), targets(call))
		if w.descends(call, call.To[0], level) {
			w.callees(call.To[0], level+1)
		}
	}
	return len(symbol.Calls)
}

func (w *walk) indent(call *link.Call, level int) string {
	if call.Ambiguous && w.dropped == 0 {
		w.ambiguous = true
		return strings.Repeat("  ", level) + "? "
	}
	return strings.Repeat("  ", level)
}

func targets(call *link.Call) string {
	if len(call.To) > 3 {
		return fmt.Sprintf("%s at line %d, one of %d of that name", call.To[0].Name, call.Line, len(call.To))
	}
	described := make([]string, len(call.To))
	for i, target := range call.To {
		described[i] = describe(target)
	}
	return strings.Join(described, " or ")
}

// surestFirst puts ambiguous calls last, and tests after other code, since the end may be cut.
func surestFirst(calls []*link.Call) []*link.Call {
	var byDoubt [4][]*link.Call
	for _, call := range calls {
		doubt := 0
		if call.Ambiguous {
			doubt += 2
		}
		if call.From.File.Test {
			doubt++
		}
		byDoubt[doubt] = append(byDoubt[doubt], call)
	}
	return slices.Concat(byDoubt[:]...)
}
