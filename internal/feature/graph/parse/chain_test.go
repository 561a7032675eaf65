package parse

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
)

func TestExpression(t *testing.T) {
	for text, want := range map[string]Chain{
		"s.conns[id].Close":                 "s.conns.[].Close",
		"&http.Client{Timeout: f(\")\")}":   "http.Client.{}",
		"make(map[string][]*Conn, 4)":       "Conn.{}.<>.<>",
		"v.(*pkg.T).Run":                    "pkg.T.{}.Run",
		"rows[1:]":                          "rows",
		"(await load<User>(1))?.save":       "load.().save",
		"Table::open(path)?\n   .rows":      "Table.open.().rows",
		"parse::<Row>(text).unwrap().check": "parse.().check",
		"node->next->free":                  "node.next.free",
		"'a, b'.split":                      "!.split",
		"a < b":                             Unknown,
		"first || second":                   Unknown,
	} {
		if got := expression(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestResults(t *testing.T) {
	for text, want := range map[string]string{
		"(a, b *T, err error)":     "T.{},T.{},error.{}",
		"&'a mut Option<Box<Row>>": "Row.{}",
		"Map<String, List<Row>>":   "Row.{}.<>.<>",
		"Row | None":               "Row.{}",
		": Row | Cell":             Unknown,
		"const struct list *":      "list.{}",
	} {
		if got := results(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// Half-typed code yields matches of any shape, and each must still make a unit that can be stored.
func TestAnyMatchesMakeAUnitThatSurvivesEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	tokens := strings.Fields(`a b . :: ( ) [ ] { } < > , ' " * & ? new make map[ as self`)
	text := func() string {
		var out strings.Builder
		for range random.IntN(8) {
			out.WriteString(tokens[random.IntN(len(tokens))])
		}
		return out.String()
	}
	facts := strings.Fields("module type function macro base block var param field element call import use")
	families := []lang.Family{lang.Go, lang.PHP, lang.Swift, lang.Shell}
	for range 2000 {
		var matches []match
		for range 12 {
			line := 1 + random.Int32N(8)
			m := match{line, line + random.Int32N(4), facts[random.IntN(len(facts))], text(), text(), text(), text(), false}
			matches = append(matches, respell(families[random.IntN(len(families))], m))
		}
		unit := assemble([]byte(strings.Repeat("code\n", 9)), matches)
		encoded := string(unit.Encode())
		if decoded, err := Decode(encoded); err != nil || !reflect.DeepEqual(decoded, unit) {
			t.Fatalf("%+v came back as %+v, %v", unit, decoded, err)
		}
		if _, err := Decode(encoded[:random.IntN(len(encoded))]); err == nil {
			t.Fatalf("a part of %q was accepted", encoded)
		}
	}
}

func TestDecodeRefusesIndexesOutOfRange(t *testing.T) {
	file := Def{Place: Place{Line: 1}, End: 1, Kind: File}
	for name, unit := range map[string]Unit{
		"no file":           {},
		"its own parent":    {Defs: []Def{file, {Place: Place{Line: 1, In: 1}, End: 1}}},
		"a call in nothing": {Defs: []Def{file}, Calls: []Call{{Place: Place{Line: 1, In: 7}}}},
	} {
		if _, err := Decode(string(unit.Encode())); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
