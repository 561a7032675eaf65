// Package cypher answers a read-only subset of Cypher from the code graph, in bounded time and memory.
package cypher

import (
	"errors"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/git-omh/git-omh/internal/notice"
)

// The limits on a query.
const (
	MaxLength = 4000
	MaxHops   = 8
	maxDepth  = 20
)

const example = "for example: MATCH (f:Function)-[:CALLS]->(g {name: 'open'}) RETURN f LIMIT 10"

func refuse(what, hint string) error {
	return notice.Errorf("%s is not supported", what).Hinting("%s", hint)
}

// A Query has been parsed and checked, and can run on any graph.
type Query struct {
	// slots counts the nodes and edges that a match binds.
	slots      int
	paths      []path
	conditions []expression
	projection
}

// Parse reads a query. Whatever lies outside the subset is refused by name.
func Parse(text string) (*Query, error) {
	if len(text) > MaxLength {
		return nil, notice.Errorf("a query has at most %d bytes", MaxLength).Hinting("ask in parts")
	}
	if strings.TrimSpace(text) == "" {
		return nil, notice.Errorf("the query is empty").Hinting(example)
	}
	tokens, err := parser().Lex("", strings.NewReader(text))
	if err != nil {
		return nil, notice.Errorf("a quote is not closed").Hinting(example)
	}
	if err := screen(tokens); err != nil {
		return nil, err
	}
	parsed, err := parser().ParseString("", text)
	if err != nil {
		return nil, syntaxError(text, tokens, err)
	}
	return compile(parsed)
}

// screen names the keywords that are outside the subset, and bounds the parser's depth.
func screen(tokens []lexer.Token) error {
	depth := 0
	for i, token := range tokens {
		before, after := "", ""
		if i > 0 {
			before = strings.ToUpper(tokens[i-1].Value)
		}
		if i+1 < len(tokens) {
			after = tokens[i+1].Value
		}
		switch word := strings.ToUpper(token.Value); {
		case word == "(":
			depth++
		case word == ")":
			depth--
		case slices.Contains([]string{".", ":", "|", "AS", "BY", "STARTS", "ENDS"}, before) && word != "$":
			// It is a property, a label or an alias, which may be called anything.
		case (before == "(" || before == "[") && slices.Contains([]string{")", ":", "]", "{"}, after), after == ".":
			// It is a variable.
		case before == "MATCH" && after == "=":
			return refuse("a named path", "return its nodes; trace_path gives the chain between two symbols")
		default:
			if err := refuseWord(word, before, after); err != nil {
				return err
			}
		}
		if depth > maxDepth {
			return notice.Errorf("brackets nest past the limit of %d", maxDepth).Hinting("simplify the condition")
		}
	}
	return nil
}

func refuseWord(word, before, after string) error {
	const subset = "use MATCH, WHERE, RETURN, DISTINCT, count, ORDER BY, SKIP and LIMIT"
	switch word {
	case "CREATE", "MERGE", "DELETE", "DETACH", "SET", "REMOVE", "DROP", "FOREACH", "LOAD", "INSERT":
		return refuse(word, "the graph is read-only, and follows the files")
	case "OPTIONAL":
		return refuse("OPTIONAL MATCH", "to find what lacks an edge, write WHERE NOT (f)<-[:CALLS]-()")
	case "EXISTS":
		return refuse(word, "a pattern is a condition by itself: WHERE (f)-[:CALLS]->()")
	case "IS", "NULL":
		return refuse("NULL", "every node has every property")
	case "SHORTESTPATH", "ALLSHORTESTPATHS":
		return refuse("shortestPath", "trace_path gives the shortest chain of calls")
	case "WITH", "UNWIND", "UNION", "CALL", "YIELD", "CASE", "XOR", "USE", "SHOW", "EXPLAIN", "PROFILE", "GROUP", "HAVING":
		// Some of these make natural names, as in RETURN call.
		if before != "RETURN" && before != "," || word == "CASE" {
			return refuse(word, subset)
		}
	case "$":
		return refuse("a parameter", "write the value in the query")
	case "`":
		return refuse("a name in backticks", "use letters, digits and _")
	case "+", "/", "%", "^":
		return refuse("arithmetic", "a node's size is its property lines")
	case "*":
		if before == "RETURN" || before == "DISTINCT" && after != ")" {
			return refuse("RETURN *", "name what to return")
		}
	}
	return nil
}

func syntaxError(text string, tokens []lexer.Token, err error) error {
	placed, ok := errors.AsType[participle.Error](err)
	if !ok {
		return notice.Errorf("%w", err).Hinting(example)
	}
	offset := min(placed.Position().Offset, len(text))
	at := slices.IndexFunc(tokens, func(token lexer.Token) bool { return token.Pos.Offset >= offset })
	switch {
	case strings.Contains(placed.Message(), "out of range"):
		return notice.Errorf("a number is too large").Hinting(example)
	case at < 0 || tokens[at].EOF():
		return notice.Errorf("the query ends too soon; it needs MATCH and RETURN").Hinting(example)
	case at > 0 && tokens[at].Value == "." && tokens[at-1].Value[0] <= '9' && tokens[at-1].Value[0] >= '0':
		return refuse("a fraction", "every number in the graph is whole")
	case at > 1 && tokens[at-2].Value == "." && (tokens[at].Value == "-" || tokens[at].Value == "*"):
		return refuseWord("+", "", "")
	}
	return notice.Errorf("the query can't be read from %.40q", text[offset:]).Hinting(example)
}

// unquote reads a string's escapes. An unknown one stays as it is, which suits a regular expression.
func unquote(quoted string) string {
	escapes := strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t")
	return escapes.Replace(quoted[1 : len(quoted)-1])
}
