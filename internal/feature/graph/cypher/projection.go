package cypher

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/git-omh/git-omh/internal/notice"
)

// A projection is all that follows RETURN.
type projection struct {
	// columns has those that are shown first, and then those that are only sorted by.
	columns []column
	shown   int
	// grouped says that rows which agree in every column but the counts are one row.
	grouped bool
	order   []sortKey
	skip    int
	// limit is nil if there is none.
	limit *int
}

type column struct {
	expression
	// spelling is the expression as it was written, without its spaces.
	title, spelling string
	// counts makes it count(…). With distinct it counts the values of its expression.
	counts, distinct bool
}

type sortKey struct {
	column     int
	descending bool
}

func (c *compiler) project(parsed *statement) error {
	c.grouped, c.skip, c.limit, c.shown = parsed.Distinct, parsed.Skip, parsed.Limit, len(parsed.Items)
	for _, each := range parsed.Items {
		tokens := each.Tokens
		if each.Alias != "" {
			tokens = tokens[:len(tokens)-len([]string{"AS", "NAME"})]
		}
		next, err := c.column(each.Value, tokens)
		if err != nil {
			return err
		}
		if each.Alias != "" {
			next.title = each.Alias
		}
		c.columns, c.grouped = append(c.columns, next), c.grouped || next.counts
	}
	for _, each := range parsed.Order {
		at, err := c.sortColumn(each)
		if err != nil {
			return err
		}
		c.order = append(c.order, sortKey{at, strings.HasPrefix(strings.ToUpper(each.Direction), "DESC")})
	}
	return nil
}

func (c *compiler) column(value disjunction, tokens []lexer.Token) (next column, err error) {
	next.title = spell(tokens)
	next.spelling = next.title
	count := asCount(value)
	if count == nil {
		next.expression, err = c.disjunction(value)
		return next, err
	}
	next.counts, next.distinct = true, count.Distinct
	next.spelling = "count" + next.spelling[len("count"):]
	if count.Argument != nil {
		next.expression, err = c.disjunction(*count.Argument)
	} else if count.Distinct {
		err = notice.Errorf("count(DISTINCT …) needs a value").Hinting("count(DISTINCT f)")
	}
	next.kind = Number
	return next, err
}

// spell joins tokens, with a space only between two words.
func spell(tokens []lexer.Token) string {
	var text strings.Builder
	for i, token := range tokens {
		name := parser().Lexer().Symbols()["Name"]
		if i > 0 && token.Type == name && tokens[i-1].Type == name {
			text.WriteByte(' ')
		}
		text.WriteString(token.Value)
	}
	return text.String()
}

// asCount returns the call if an expression is a count and no more.
func asCount(d disjunction) *call {
	if len(d.Terms) > 1 || len(d.Terms[0].Factors) > 1 {
		return nil
	}
	factor := d.Terms[0].Factors[0]
	called := factor.Inner.Left.Call
	if factor.Nots != nil || factor.Inner.In || factor.Inner.Right != nil || called == nil {
		return nil
	}
	if strings.ToLower(called.Function) != "count" {
		return nil
	}
	return called
}

// sortColumn finds what ORDER BY names among the columns, or adds it to them.
func (c *compiler) sortColumn(by sortItem) (int, error) {
	tokens := by.Tokens
	if by.Direction != "" {
		tokens = tokens[:len(tokens)-1]
	}
	written := spell(tokens)
	if at := slices.IndexFunc(c.columns, func(each column) bool { return each.title == written }); at >= 0 {
		return at, nil
	}
	next, err := c.column(by.Value, tokens)
	if err != nil {
		return 0, err
	}
	if at := slices.IndexFunc(c.columns, func(each column) bool { return each.spelling == next.spelling }); at >= 0 {
		return at, nil
	}
	// What depends only on a node that is returned can't split a group.
	var returned []int
	for _, each := range c.columns {
		if each.kind == Node || each.kind == Edge {
			returned = append(returned, each.slots...)
		}
	}
	if next.counts || c.grouped && !within(next.slots, returned) {
		return 0, notice.Errorf("ORDER BY %s needs it among what is returned", written).Hinting("add it to RETURN")
	}
	c.columns = append(c.columns, next)
	return len(c.columns) - 1, nil
}
