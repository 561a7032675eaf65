package cypher

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
)

func TestWhatIsOutsideTheSubsetIsRefusedByName(t *testing.T) {
	for query, want := range map[string]string{
		"CREATE (n:Function)":                              "CREATE is not supported",
		"MATCH (n) SET n.name = 'x' RETURN n":              "SET is not supported",
		"MATCH (n) detach delete n":                        "DETACH is not supported",
		"MATCH (n) WITH n RETURN n":                        "WITH is not supported",
		"MATCH (n) OPTIONAL MATCH (n)-->(m) RETURN m":      "OPTIONAL MATCH is not",
		"MATCH (n) RETURN n UNION MATCH (n) RETURN n":      "UNION is not",
		"CALL db.labels()":                                 "CALL is not",
		"MATCH p = (a)-->(b) RETURN p":                     "a named path is not",
		"MATCH (a)-[:CALLS*]->(b) RETURN b":                "no upper bound",
		"MATCH (a)-[:CALLS*2..]->(b) RETURN b":             "no upper bound",
		"MATCH (a)-[:CALLS*1..9]->(b) RETURN b":            "at most 8",
		"MATCH (a)-[r*1..2]->(b) RETURN b":                 "a name for several edges",
		"MATCH (a)-[:USES]->(b) RETURN b":                  "no edge USES",
		"MATCH (a:Variable) RETURN a":                      "no label Variable",
		"MATCH (a) RETURN a.size":                          "no property size it has folder, kind",
		"MATCH (a) RETURN collect(a)":                      "the function collect is not",
		"MATCH (a) RETURN *":                               "RETURN * is not",
		"MATCH (a) RETURN a.line + 1":                      "arithmetic is not",
		"MATCH (a) RETURN a.lines - a.line":                "arithmetic is not",
		"MATCH (a) WHERE a.line > 1.5 RETURN a":            "a fraction is not",
		"MATCH (a {name: $name}) RETURN a":                 "a parameter is not",
		"MATCH (a) WHERE a.name IS NULL RETURN a":          "NULL is not",
		"MATCH (a) WHERE count(a) > 1 RETURN a":            "count inside a condition",
		"MATCH (a) WHERE a.line = '1' RETURN a":            "a number can't be compared with text",
		"MATCH (a) WHERE a.name RETURN a":                  "WHERE takes true or false",
		"MATCH (a) WHERE a.name = open RETURN a":           "put it in quotes",
		"MATCH (a) WHERE a.name =~ '(' RETURN a":           "missing closing )",
		"MATCH (a) WHERE (a)-->(b) RETURN a":               "can't bring in the name b",
		"MATCH (a) RETURN DISTINCT a.name ORDER BY a.line": "needs it among what is returned",
		"MATCH (a {name: 'x}) RETURN a":                    "a quote is not closed",
		"MATCH (a)":                                        "ends too soon",
		"MATCH (a)-[:CALLS]>(b) RETURN a":                  `can't be read from "-[:CALLS]>(b)`,
		"MATCH (a) RETURN a LIMIT 99999999999999999999":    "too large",
		"MATCH (a) WHERE " + strings.Repeat("(", 99):       "nest past the limit",
		strings.Repeat(" ", MaxLength+1):                   "at most 4000 bytes",
	} {
		_, err := Parse(query)
		if err == nil || !strings.Contains(err.Error()+" "+notice.HintOf(err), want) {
			t.Errorf("%.60s: %v, want %s", query, err, want)
		}
	}
}

func TestOrdinarySpellingsAreRead(t *testing.T) {
	for _, query := range []string{
		"match (f:function) // all\r\nreturn f.name as call order by call desc limit 3;",
		`MATCH (call:Method|Function {name: "it's", test: false})<--(set) RETURN call, set.name`,
		"MATCH (a)-[]-(b), (b)-[r:CALLS|:MAY_CALL]->() WHERE a:File OR NOT NOT b.test RETURN type(r), COUNT(*) ORDER BY count(*)",
		"MATCH (a) WHERE a.name = 'CREATE' OR toLower(a.name) IN ['match', 'or'] OR a.line > -1 RETURN a ORDER BY a.line",
		"MATCH (a)-[*..2]->(b) WHERE (a.line < b.line) AND (a)-[*2]-() RETURN a, count(DISTINCT b) AS n ORDER BY n, a.name",
	} {
		if _, err := Parse(query); err != nil {
			t.Errorf("%s: %v", query, err)
		}
	}
}

func TestWorkIsBounded(t *testing.T) {
	g := randomWorld(rand.New(rand.NewPCG(1, 1))).graph
	const everything = "MATCH (a), (b), (c), (d), (e), (f), (g), (h), (i), (j), (k), (l), (m), (n) RETURN "
	run := func(ctx context.Context, rest string) (Table, error) {
		query, err := Parse(everything + rest)
		if err != nil {
			t.Fatal(err)
		}
		return query.Run(ctx, g)
	}
	if table, err := run(t.Context(), "a"); err != nil || len(table.Rows) != MaxRows || !table.More {
		t.Errorf("%d rows, %v", len(table.Rows), err)
	}
	if _, err := run(t.Context(), strings.Repeat("a, ", 200)+"b ORDER BY b"); !strings.Contains(fmt.Sprint(err), "too many") {
		t.Errorf("a sort of all: %v", err)
	}
	hurried, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := run(hurried, "count(*)"); !strings.Contains(fmt.Sprint(err), "stopped at the limit") {
		t.Errorf("a count of all: %v", err)
	}
}

func FuzzQuery(f *testing.F) {
	random := rand.New(rand.NewPCG(2, 2))
	g := randomWorld(random).graph
	for range 20 {
		f.Add(randomQuestion(random).String())
	}
	f.Add("MATCH (a)-[r]->(b:File {name: 'x'}) WHERE toLower(a.name) =~ 'a.*' RETURN type(r) AS t, r.line ORDER BY t")
	f.Fuzz(func(t *testing.T, text string) {
		query, err := Parse(text)
		if err != nil {
			if notice.HintOf(err) == "" {
				t.Fatalf("no way out of: %v", err)
			}
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if table, _ := query.Run(ctx, g); len(table.Rows) > MaxRows {
			t.Fatalf("%d rows", len(table.Rows))
		}
	})
}
