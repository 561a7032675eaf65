package cypher

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/notice"
)

// The limits on a query's work.
const (
	MaxTime = 2 * time.Second
	// MaxRows is the most that a table has.
	MaxRows = 1000
	// maxHeld bounds the values that are held for sorting and grouping.
	maxHeld = 1_000_000
)

const narrowHint = "narrow it with a name or a path, shorten its paths, or join its patterns by a variable"

// A Table is a query's answer.
type Table struct {
	Titles []string
	Kinds  []Kind
	Rows   [][]Value
	// More says that rows past MaxRows are left out.
	More bool
}

// Run answers the query. One that takes too long is an error, and never a part of its answer.
func (q *Query) Run(ctx context.Context, g *link.Graph) (Table, error) {
	ctx, cancel := context.WithTimeout(ctx, MaxTime)
	defer cancel()
	m := &matcher{ctx: ctx, row: make([]Value, q.slots), tests: map[*test][]move{}}
	m.edges = edgeIndex{graph: g, found: map[edgeKey][]Value{}}
	rows := &rowSet{projection: q.projection, groups: map[string]int{}, counted: map[countedValue]bool{}}
	m.search(m.plan(q.paths, q.conditions, nil), func() bool { return rows.add(m) })
	switch {
	case m.stopped && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return Table{}, notice.Errorf("the query was stopped at the limit of %s", MaxTime).Hinting(narrowHint)
	case m.stopped:
		return Table{}, ctx.Err()
	case rows.overflows():
		return Table{}, notice.Errorf("the query has too many rows to sort or group").Hinting(narrowHint)
	}
	return rows.table(), nil
}

// A rowSet gathers the matches into rows.
type rowSet struct {
	projection
	rows [][]Value
	// groups finds a row by its columns that are not counts.
	groups  map[string]int
	counted map[countedValue]bool
	key     []byte
}

type countedValue struct {
	row, column int
	value       Value
}

func (s *rowSet) overflows() bool { return len(s.rows)*len(s.columns)+len(s.counted) > maxHeld }

func (s *rowSet) hasCounts() bool {
	return slices.ContainsFunc(s.columns, func(c column) bool { return c.counts })
}

// wanted is how many rows are needed after those that are skipped. One over MaxRows shows that there are more.
func (s *rowSet) wanted() int {
	if s.limit == nil {
		return MaxRows + 1
	}
	return min(*s.limit, MaxRows+1)
}

// add takes a match, and reports whether more are needed.
func (s *rowSet) add(m *matcher) bool {
	row := make([]Value, len(s.columns))
	for i, c := range s.columns {
		if !c.counts {
			row[i] = c.value(m)
		}
	}
	at := s.place(row)
	for i, c := range s.columns {
		if c.distinct {
			counted := countedValue{at, i, c.value(m)}
			if s.counted[counted] {
				continue
			}
			s.counted[counted] = true
		}
		if c.counts {
			s.rows[at][i].Number++
		}
	}
	enough := s.order == nil && !s.hasCounts() && len(s.rows)-s.skip >= s.wanted()
	return !enough && !s.overflows()
}

// place returns the index of a row, which it adds unless its group has one.
func (s *rowSet) place(row []Value) int {
	if s.grouped {
		s.key = s.key[:0]
		for _, v := range row {
			s.key = strconv.AppendInt(strconv.AppendQuote(s.key, v.Text), int64(v.Number), 10)
			if v.Node != nil {
				s.key = fmt.Appendf(s.key, " %p %p", v.Node, v.To)
			}
		}
		if at, found := s.groups[string(s.key)]; found {
			return at
		}
		s.groups[string(s.key)] = len(s.rows)
	}
	s.rows = append(s.rows, row)
	return len(s.rows) - 1
}

func (s *rowSet) table() Table {
	onlyCounts := !slices.ContainsFunc(s.columns[:s.shown], func(c column) bool { return !c.counts })
	if s.rows == nil && onlyCounts {
		s.rows = [][]Value{make([]Value, len(s.columns))}
	}
	if s.order != nil {
		slices.SortFunc(s.rows, s.compareRows)
	}
	var table Table
	for _, c := range s.columns[:s.shown] {
		table.Titles, table.Kinds = append(table.Titles, c.title), append(table.Kinds, c.kind)
	}
	rows := s.rows[min(s.skip, len(s.rows)):]
	rows = rows[:min(s.wanted(), len(rows))]
	table.More = len(rows) > MaxRows
	for _, row := range rows[:min(len(rows), MaxRows)] {
		table.Rows = append(table.Rows, row[:s.shown])
	}
	return table
}

// compareRows breaks a tie by the columns in turn, so that a query always gives the same answer.
func (s *rowSet) compareRows(a, b []Value) int {
	for _, key := range s.order {
		order := compare(a[key.column], b[key.column])
		if key.descending {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return slices.CompareFunc(a, b, compare)
}
