package answer

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/cypher"
	"github.com/git-omh/git-omh/internal/feature/graph/link"
)

// Table words the answer to a query, one row a line.
func Table(g *link.Graph, table cypher.Table) string {
	p := page{limit: MaxSize}
	p.line("%s", strings.Join(table.Titles, " | "))
	for _, row := range table.Rows {
		cells := make([]string, len(row))
		for i, value := range row {
			cells[i] = cell(table.Kinds[i], value)
		}
		p.line("%s", strings.Join(cells, " | "))
	}
	if len(table.Rows) == 0 {
		p.line("No row matches. A method is not a Function, and an ambiguous call is MAY_CALL.")
		p.unindexed(g)
	}
	const advice = "narrow it, count it, or page with ORDER BY, SKIP and LIMIT"
	if table.More {
		return p.text.String() + fmt.Sprintf("[cut: there are over %d rows; %s]\n", cypher.MaxRows, advice)
	}
	return p.end(advice)
}

func cell(kind cypher.Kind, value cypher.Value) string {
	switch kind {
	case cypher.Node:
		return describe(value.Node)
	case cypher.Number:
		return strconv.Itoa(value.Number)
	case cypher.Truth:
		return strconv.FormatBool(value.Number != 0)
	default:
		return value.Text
	}
}
