package graph_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/answer"
	"github.com/git-omh/git-omh/internal/feature/graph/graphtest"
)

func TestThePodAndTheHostGiveTheSameAnswers(t *testing.T) {
	places := graphtest.New(t, shop)
	pod, host := live(t, places), graph.Stored{Places: places}
	for _, c := range []struct{ tool, arg, want string }{
		{"get_architecture", "", `2 files and 4 symbols in 2 modules: Go (2)
Modules (files, symbols) -> what they use:
  cart (1, 3)
  . (1, 1) -> cart
Entry points:
  main main.go:5-7
Hubs (callers):
  fee cart/cart.go:10-10 (2)
`},
		{"search_graph", "TOT", "function Total cart/cart.go:4-6\n"},
		{"search_graph", "cart.ta", "function tax cart/cart.go:8-8\n"},
		{"search_graph", `{"path": "` + places.Project + `/main.go"}`, "function main main.go:5-7\n"},
		{"get_code_snippet", "cart.Total", "function Total cart/cart.go:4-6\n3\t// Total adds up.\n4\tfunc Total() int {\n5\t\treturn tax() + fee()\n6\t}\n"},
		{"get_code_snippet", "cart.go:8", "function tax cart/cart.go:8-8\n8\tfunc tax() int { return fee() }\n"},
		{"trace_path", "tax", "callers of tax cart/cart.go:8-8:\n  Total cart/cart.go:5\ncallees of tax cart/cart.go:8-8:\n  fee cart/cart.go:10-10\n"},
		{"trace_path", `{"symbol": "tax", "direction": "callers", "depth": 2}`, "callers of tax cart/cart.go:8-8:\n  Total cart/cart.go:5\n    main main.go:6\n"},
		{"trace_path", "main -> fee", "main main.go:5-7\n  -> Total cart/cart.go:4-6, called at main.go:6\n  -> fee cart/cart.go:10-10, called at cart/cart.go:5\n"},
		{"query_graph", "MATCH (f)-[:CALLS]->(g) RETURN g, count(*) AS n ORDER BY n DESC, g.name LIMIT 2", "g | n\nfee cart/cart.go:10-10 | 2\nTotal cart/cart.go:4-6 | 1\n"},
		{"query_graph", "MATCH (f:Function) WHERE NOT (f)<-[:CALLS]-() RETURN f.name, f.lines, f.test", "f.name | f.lines | f.test\nmain | 3 | false\n"},
		{"query_graph", "MATCH (:File {name: 'main.go'})-[r]->(n) RETURN type(r), n.name", "type(r) | n.name\nCONTAINS | main\nIMPORTS | cart.go\n"},
		{"query_graph", "MATCH (t:Type) RETURN count(t)", "count(t)\n0\n"},
		{"detect_changes", "", "No indexed symbol has changed since the session began.\n"},
	} {
		same(t, ask(t, pod, c.tool, c.arg), c.want)
		same(t, ask(t, host, c.tool, c.arg), c.want)
	}
}

func TestAReferenceIsNeverGuessed(t *testing.T) {
	pod := live(t, graphtest.New(t, shop+"-- post/post.go --\npackage post\n\nfunc fee() {}\n"))
	holds(t, refused(t, pod, "get_code_snippet", "fee"), "ambiguous", "cart/cart.go:10", "post/post.go:3")
	holds(t, ask(t, pod, "get_code_snippet", "post/post.go:fee"), "func fee() {}")
	holds(t, refused(t, pod, "trace_path", "total"), "no symbol", "Total cart/cart.go")
	holds(t, refused(t, pod, "trace_path", `{"symbol": "tax", "direction": "up"}`), "unknown direction")
	holds(t, refused(t, pod, "grep", ""), "unknown tool")
	holds(t, ask(t, pod, "trace_path", "tax -> main"), "No chain of calls")
}

func TestAQueryFindsMethodsApartFromTheirType(t *testing.T) {
	pod := live(t, graphtest.New(t, "-- a.go --\npackage a\n\ntype T int\n-- b.go --\npackage a\n\nfunc (T) M() {}\n"))
	same(t, ask(t, pod, "query_graph", "MATCH (n)-[:CONTAINS]->(:Method) RETURN n.name ORDER BY n"), "n.name\nT\nb.go\n")
	all := ask(t, pod, "query_graph", "MATCH (a), (b), (c), (d), (e), (f) RETURN a, b, c")
	holds(t, all, "[cut: there are over 1000 rows")
	if len(all) > answer.MaxSize {
		t.Errorf("the answer has %d bytes", len(all))
	}
	holds(t, refused(t, pod, "query_graph", "MATCH (n) DELETE n"), "DELETE is not supported")
}

func TestASnippetIsNeverStale(t *testing.T) {
	places := graphtest.New(t, shop)
	pod := live(t, places)
	holds(t, ask(t, pod, "get_code_snippet", "fee"), "10\tfunc fee() int { return 2 }")

	replace(t, places, "cart/cart.go", "return 2", "return 3", "package cart", "package cart\n")
	holds(t, refused(t, graph.Stored{Places: places}, "get_code_snippet", "fee"), "changed since it was indexed")
	holds(t, ask(t, pod, "get_code_snippet", "fee"), "11\tfunc fee() int { return 3 }")

	graphtest.Write(t, places.Project, "new/deep/a.py", "def fresh(): pass\n")
	holds(t, ask(t, pod, "search_graph", "fresh"), "new/deep/a.py")
	graphtest.Write(t, places.Project, "new/deep/a.py", "def fresher(): pass\n")
	holds(t, ask(t, pod, "search_graph", "fresh"), "fresher")
}

func changeShop(t *testing.T, places graph.Places) {
	t.Helper()
	replace(t, places, "cart/cart.go", "return 2", "return 3", "func tax", "\nfunc duty")
}

const shopChanges = `added function duty cart/cart.go:9-9
modified function fee cart/cart.go:11-11
  Total cart/cart.go:5
  duty cart/cart.go:9
removed function tax cart/cart.go:8-8
  ? Total cart/cart.go:5
`

func TestChangesNeedNoGit(t *testing.T) {
	places := graphtest.New(t, shop)
	must(t, graph.Refresh(t.Context(), places))
	changeShop(t, places)
	pod := live(t, places)
	holds(t, ask(t, pod, "detect_changes", ""), "3 changes", shopChanges)
	holds(t, refused(t, pod, "detect_changes", "HEAD"), "git rev-parse")

	must(t, os.Remove(filepath.Join(places.Project, "main.go")))
	holds(t, ask(t, pod, "detect_changes", ""), "removed file main.go\nremoved function main")
}

func TestChangesSinceARevision(t *testing.T) {
	places := graphtest.New(t, shop)
	t.Setenv("HOME", t.TempDir())
	for _, args := range []string{"init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm shop"} {
		must(t, exec.Command("git", append([]string{"-C", places.Project}, strings.Fields(args)...)...).Run())
	}
	changeShop(t, places)
	graphtest.Write(t, places.Project, "untracked.rb", "def spare; end\n")
	holds(t, ask(t, live(t, places), "detect_changes", "HEAD"), "5 changes since HEAD", shopChanges,
		"added function spare")
	holds(t, refused(t, graph.Stored{Places: places}, "detect_changes", "HEAD"), "pod is up")
}

func TestAnswersAreBoundedAndSaySo(t *testing.T) {
	places := graphtest.New(t, "")
	must(t, graph.Refresh(t.Context(), places))
	long := strings.Repeat("long", 20)
	graphtest.Write(t, places.Project, "hub.py", "def hub():\n"+strings.Repeat("    print('"+long+"')\n", 400))
	for i := range 150 {
		graphtest.Write(t, places.Project, fmt.Sprintf("%s%d/use.py", long, i),
			fmt.Sprintf("from hub import hub\ndef main():\n    hub(%d)\n", i))
	}
	pod := live(t, places)
	for _, c := range []struct {
		tool, arg string
		limit     int
	}{
		{"get_architecture", "", answer.MaxSize},
		{"search_graph", `{"query": "main", "limit": 1000}`, answer.MaxSize},
		{"trace_path", "hub", answer.MaxSize},
		{"detect_changes", "", answer.MaxSize},
		{"get_code_snippet", "hub", answer.MaxSnippetSize},
	} {
		if text := ask(t, pod, c.tool, c.arg); len(text) > c.limit || !strings.Contains(text, "[cut: ") {
			t.Errorf("%s gave %d bytes:\n%s", c.tool, len(text), text)
		}
	}
	orientation := graph.Orient(places)
	holds(t, orientation, "Modules", "Entry points", "hub hub.py:1-401 (150)")
	if len(orientation) > 2300 {
		t.Errorf("orientation has %d bytes", len(orientation))
	}
}

func TestAnswersCannotDriveATerminal(t *testing.T) {
	places := graphtest.New(t, "")
	graphtest.Write(t, places.Project, "a\x1b[2J.py", "def loud():\n    return '\x1b[2J'\n")
	text := ask(t, live(t, places), "get_code_snippet", "loud")
	holds(t, text, "a[U+001B][2J.py", "return '[U+001B][2J'")
}
