package answer

import (
	"cmp"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/notice"
)

// A Search asks for symbols by name.
type Search struct {
	Query string `json:"query,omitempty" jsonschema:"words that the name holds, in any case"`
	Kind  string `json:"kind,omitempty" jsonschema:"function, method, type, interface or module"`
	Path  string `json:"path,omitempty" jsonschema:"only within this folder or file"`
	Limit int    `json:"limit,omitempty" jsonschema:"20 unless set"`
}

// Answer lists the best matches.
func (s Search) Answer(g *link.Graph) (string, error) {
	kind := parse.Kind(strings.ToLower(s.Kind))
	switch kind {
	case "class", "struct", "enum":
		kind = parse.Type
	case "", parse.Function, parse.Method, parse.Type, parse.Interface, parse.Module:
	default:
		return "", notice.Errorf("unknown kind %.40q", s.Kind).
			Hinting("use function, method, type, interface or module")
	}
	p := page{limit: MaxSize}
	best, total := g.Search(s.Query, min(cmp.Or(max(s.Limit, 0), 20), 100), func(symbol *link.Symbol) bool {
		return (kind == "" || symbol.Kind == kind) && link.Within(symbol.File.Path, s.Path)
	})
	for _, symbol := range best {
		p.line("%s %s", symbol.Kind, describe(symbol))
	}
	if total == 0 {
		p.line("No symbol matches. The graph holds types and functions; search the text for variables and strings.")
		p.unindexed(g)
	}
	p.dropped += total - len(best)
	return p.end("add a word, a kind or a path, or raise the limit"), nil
}
