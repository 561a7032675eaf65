// Package answer words the graph's answers for an agent: plain text of a
// bounded size, which says so when it is cut.
package answer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/notice"
)

// The most bytes that an answer has.
const (
	MaxSize        = 8000
	MaxSnippetSize = 16000
	MaxOrientSize  = 2300
)

// noteRoom is kept free for the note that says what was cut.
const noteRoom = 200

// A page takes lines until it is full, and counts the rest.
type page struct {
	text    strings.Builder
	limit   int
	dropped int
}

func (p *page) line(format string, args ...any) {
	if p.dropped == 0 {
		// Names and paths are the agent's to choose, and the host prints these answers too.
		if line := notice.EscapeLine(fmt.Sprintf(format, args...)); p.text.Len()+len(line) < p.limit-noteRoom {
			p.text.WriteString(line + "\n")
			return
		}
	}
	p.dropped++
}

// end returns the text, with advice on how to see more if it was cut.
func (p *page) end(advice string) string {
	if p.dropped > 0 {
		fmt.Fprintf(&p.text, "[cut: %s more; %s]\n", notice.Count(p.dropped, "line"), advice)
	}
	return p.text.String()
}

// describe spells a symbol so that either half can be passed back as a reference.
func describe(s *link.Symbol) string {
	if s.Kind == parse.File {
		return s.File.Path
	}
	return fmt.Sprintf("%s %s:%d-%d", s.Qualified, s.File.Path, s.Line, s.End)
}

// byCount returns the keys, the most counted first.
func byCount(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}

func tally(counts map[string]int, limit int) string {
	names := byCount(counts)
	for i, name := range names {
		names[i] = fmt.Sprintf("%s (%d)", name, counts[name])
	}
	return notice.Some(names, limit)
}

// One returns the symbol that a reference means. Its error offers the candidates.
func One(g *link.Graph, reference string) (*link.Symbol, error) {
	found := g.Find(reference)
	if len(found) == 1 {
		return found[0], nil
	}
	p := page{limit: MaxSize / 2}
	if len(found) > 1 {
		p.line("%.200q is ambiguous; ask again with one of these as PATH:LINE", reference)
	} else {
		p.line("no symbol is called %.200q", reference)
		name := reference[strings.LastIndexAny(reference, ".:")+1:]
		found, _ = g.Search(name, 8, func(*link.Symbol) bool { return name != "" })
		if len(found) > 0 {
			p.line("similar names:")
		}
	}
	for _, symbol := range found {
		p.line("  %s %s", symbol.Kind, describe(symbol))
	}
	return nil, notice.Errorf("%s", strings.TrimSpace(p.end("qualify the name as TYPE.NAME or PATH:NAME")))
}
