package cypher

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
)

// A world is a small graph, and the same as plain lists.
type world struct {
	graph *link.Graph
	nodes []*link.Symbol
	edges []plainEdge
}

type plainEdge struct {
	kind     string
	from, to *link.Symbol
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomWorld(r *rand.Rand) world {
	w := world{graph: &link.Graph{}}
	add := func(edge plainEdge) {
		if !slices.Contains(w.edges, edge) {
			w.edges = append(w.edges, edge)
		}
	}
	for _, name := range []string{"a.go", "b_test.go"} {
		unit := &parse.Unit{Defs: []parse.Def{{Kind: parse.File, Place: parse.Place{Line: 1}}}}
		for i := range 2 + r.Int32N(2) {
			unit.Defs = append(unit.Defs, parse.Def{
				Place: parse.Place{Line: i + 1, In: r.Int32N(i + 1)},
				Kind:  pick(r, parse.Function, parse.Method, parse.Type),
				Name:  pick(r, "get", "put", "getAll"),
			})
		}
		file := link.NewFile(name, unit)
		w.graph.Files, w.graph.Symbols = append(w.graph.Files, file), append(w.graph.Symbols, file.Symbols[1:]...)
		w.nodes = append(w.nodes, file.Symbols...)
		for _, symbol := range file.Symbols[1:] {
			add(plainEdge{"CONTAINS", file.Symbols[symbol.In], symbol})
		}
	}
	first, second := w.graph.Files[0], w.graph.Files[1]
	second.Imports = []*link.File{first}
	add(plainEdge{"IMPORTS", second.Symbols[0], first.Symbols[0]})
	for range 7 {
		call := &link.Call{From: pick(r, w.nodes...), Ambiguous: r.IntN(4) == 0}
		target, kind := pick(r, w.graph.Symbols...), "CALLS"
		if call.Ambiguous {
			kind = "MAY_CALL"
		}
		for _, symbol := range w.graph.Symbols {
			if symbol == target || call.Ambiguous && symbol.Name == target.Name {
				call.To = append(call.To, symbol)
				add(plainEdge{kind, call.From, symbol})
			}
		}
		call.From.Calls = append(call.From.Calls, call)
	}
	return w
}

type binding map[string]*link.Symbol

// A claim is a condition, as text and as code.
type claim struct {
	text  string
	holds func(world, binding) bool
}

// A leg is a pattern of one step. arrow is "->", "<-" or "-".
type leg struct {
	from, to, arrow string
	kinds           []string
	least, most     int
}

func randomLeg(r *rand.Rand, from, to string) leg {
	l := leg{from: from, to: to, arrow: pick(r, "->", "<-", "-"), least: 1, most: 1}
	l.kinds = pick(r, nil, []string{"CALLS"}, []string{"CALLS", "MAY_CALL"}, []string{"CONTAINS", "IMPORTS"})
	if r.IntN(3) == 0 {
		l.least, l.most = r.IntN(3), 2
	}
	return l
}

// hop spells the leg without its first node.
func (l leg) hop() string {
	inner := ""
	if l.kinds != nil {
		inner = ":" + strings.Join(l.kinds, "|")
	}
	if l.most > 1 {
		inner += fmt.Sprintf("*%d..%d", l.least, l.most)
	}
	ends := map[string][2]string{"->": {"-", "->"}, "<-": {"<-", "-"}, "-": {"-", "-"}}[l.arrow]
	return fmt.Sprintf("%s[%s]%s(%s)", ends[0], inner, ends[1], l.to)
}

// trails lists each way from one node to another, as the edges that are used by then.
func (l leg) trails(w world, from, to *link.Symbol, used []plainEdge, hops int) (found [][]plainEdge) {
	if from == to && hops >= l.least {
		found = append(found, used)
	}
	for _, edge := range w.edges {
		if hops == l.most || slices.Contains(used, edge) || l.kinds != nil && !slices.Contains(l.kinds, edge.kind) {
			continue
		}
		longer := append(slices.Clone(used), edge)
		if edge.from == from && l.arrow != "<-" {
			found = append(found, l.trails(w, edge.to, to, longer, hops+1)...)
		} else if edge.to == from && l.arrow != "->" {
			found = append(found, l.trails(w, edge.from, to, longer, hops+1)...)
		}
	}
	return found
}

func randomClaim(r *rand.Rand, names []string, depth int) claim {
	x, y := pick(r, names...), pick(r, names...)
	simple := func(format string, holds func(x, y *link.Symbol) bool) claim {
		text := strings.NewReplacer("X", x, "Y", y).Replace(format)
		return claim{text, func(_ world, b binding) bool { return holds(b[x], b[y]) }}
	}
	switch choice := r.IntN(6); {
	case choice < 3 && depth > 0:
		a, b := randomClaim(r, names, depth-1), randomClaim(r, names, depth-1)
		return []claim{
			{"(" + a.text + " OR " + b.text + ")", func(w world, v binding) bool { return a.holds(w, v) || b.holds(w, v) }},
			{a.text + " AND " + b.text, func(w world, v binding) bool { return a.holds(w, v) && b.holds(w, v) }},
			{"NOT (" + a.text + ")", func(w world, v binding) bool { return !a.holds(w, v) }},
		}[choice]
	case choice == 3:
		l := randomLeg(r, x, pick(r, y, ""))
		return claim{"(" + x + ")" + l.hop(), func(w world, b binding) bool {
			return slices.ContainsFunc(w.nodes, func(end *link.Symbol) bool {
				return (l.to == "" || end == b[y]) && l.trails(w, b[x], end, nil, 0) != nil
			})
		}}
	}
	return pick(r,
		simple("X.name = 'get'", func(x, _ *link.Symbol) bool { return x.Name == "get" }),
		simple("X.name STARTS WITH 'get'", func(x, _ *link.Symbol) bool { return strings.HasPrefix(x.Name, "get") }),
		simple("X.name =~ 'put|get'", func(x, _ *link.Symbol) bool { return len(x.Name) == 3 }),
		simple("X.line IN [1, 3]", func(x, _ *link.Symbol) bool { return x.Line == 1 || x.Line == 3 }),
		simple("X.line <= Y.line", func(x, y *link.Symbol) bool { return x.Line <= y.Line }),
		simple("X <> Y", func(x, y *link.Symbol) bool { return x != y }),
		simple("X:Function|Method", func(x, _ *link.Symbol) bool { return x.Kind.Callable() }),
		simple("X.test", func(x, _ *link.Symbol) bool { return x.File.Path == "b_test.go" }),
	)
}

// A question is a query that can be both spelt and worked out.
type question struct {
	legs []leg
	// joint is what stands between the two legs: nothing, a comma, or another MATCH.
	joint string
	names []string
	where claim
	// The answer has the name of one node, and then the line of another or a count.
	named, other, second string
	distinct, descending bool
	skip, limit          int
}

func randomQuestion(r *rand.Rand) question {
	q := question{legs: []leg{randomLeg(r, "a", pick(r, "a", "b", "b", "b"))}, joint: pick(r, "", ", ", " MATCH ")}
	if r.IntN(2) == 0 {
		from := q.legs[0].to
		if q.joint != "" {
			from = pick(r, "a", "b", "c")
		}
		q.legs = append(q.legs, randomLeg(r, from, pick(r, "a", "c", "c")))
	}
	for _, l := range q.legs {
		q.names = append(q.names, l.from, l.to)
	}
	q.names = slices.Compact(slices.Sorted(slices.Values(q.names)))
	q.where = randomClaim(r, q.names, 2)
	q.named, q.other = pick(r, q.names...), pick(r, q.names...)
	q.second = pick(r, "%s.line", "count(%s)", "count(DISTINCT %s)")
	q.distinct, q.descending, q.skip, q.limit = r.IntN(2) == 0, r.IntN(2) == 0, pick(r, 0, 0, 1), pick(r, 2, MaxRows)
	return q
}

func (q question) String() string {
	text := "MATCH (a)" + q.legs[0].hop()
	for _, l := range q.legs[1:] {
		if q.joint != "" {
			text += q.joint + "(" + l.from + ")"
		}
		text += l.hop()
	}
	word := map[bool][2]string{true: {"DISTINCT", "DESC"}}
	return fmt.Sprintf("%s WHERE %s RETURN %s %s.qualified, %s AS n ORDER BY n %s SKIP %d LIMIT %d", text, q.where.text,
		word[q.distinct][0], q.named, fmt.Sprintf(q.second, q.other), word[q.descending][1], q.skip, q.limit)
}

// matches tries every node for every name, and lists a binding once for each choice of edges.
func (q question) matches(w world) (found []binding) {
	bindings := []binding{{}}
	for _, name := range q.names {
		var longer []binding
		for _, b := range bindings {
			for _, node := range w.nodes {
				next := binding{"a": b["a"], "b": b["b"]}
				next[name] = node
				longer = append(longer, next)
			}
		}
		bindings = longer
	}
	for _, b := range bindings {
		ways := [][]plainEdge{nil}
		for _, l := range q.legs {
			var longer [][]plainEdge
			for _, used := range ways {
				if q.joint == " MATCH " {
					used = nil
				}
				longer = append(longer, l.trails(w, b[l.from], b[l.to], used, 0)...)
			}
			ways = longer
		}
		if ways != nil && q.where.holds(w, b) {
			found = append(found, slices.Repeat([]binding{b}, len(ways))...)
		}
	}
	return found
}

type plainRow struct {
	name   string
	number int
}

func (q question) answer(w world) []plainRow {
	var rows []plainRow
	groups := map[string][]*link.Symbol{}
	for _, b := range q.matches(w) {
		name := b[q.named].Qualified
		rows, groups[name] = append(rows, plainRow{name, int(b[q.other].Line)}), append(groups[name], b[q.other])
	}
	if strings.HasPrefix(q.second, "count") {
		rows = nil
		for name, members := range groups {
			if strings.Contains(q.second, "DISTINCT") {
				members = slices.DeleteFunc(slices.Clone(w.nodes), func(n *link.Symbol) bool { return !slices.Contains(members, n) })
			}
			rows = append(rows, plainRow{name, len(members)})
		}
	}
	sign := map[bool]int{false: 1, true: -1}[q.descending]
	slices.SortFunc(rows, func(a, b plainRow) int { return cmp.Or(sign*(a.number-b.number), cmp.Compare(a.name, b.name)) })
	if q.distinct {
		rows = slices.Compact(rows)
	}
	rows = rows[min(q.skip, len(rows)):]
	return rows[:min(q.limit, len(rows))]
}

func TestQueriesAgreeWithANaiveEvaluator(t *testing.T) {
	const rounds = 500
	answered := 0
	for seed := range uint64(rounds) {
		r := rand.New(rand.NewPCG(seed, 0))
		w, q := randomWorld(r), randomQuestion(r)
		query, err := Parse(q.String())
		if err != nil {
			t.Fatalf("seed %d: %s: %v", seed, q, err)
		}
		table, err := query.Run(t.Context(), w.graph)
		var got []plainRow
		for _, row := range table.Rows {
			got = append(got, plainRow{row[0].Text, row[1].Number})
		}
		if want := q.answer(w); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: %s\n got %v, %v\nwant %v", seed, q, got, err, want)
		}
		answered += min(len(got), 1)
	}
	if answered < rounds/2 {
		t.Errorf("only %d queries had any rows, which proves little", answered)
	}
}
