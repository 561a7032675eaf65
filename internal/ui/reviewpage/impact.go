package reviewpage

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/git-omh/git-omh/internal/feature/graph"
	"github.com/git-omh/git-omh/internal/feature/graph/indexer"
	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/session"
	"github.com/git-omh/git-omh/internal/session/review"
)

const (
	maxSymbols = 500
	maxCallers = 30
	scanLimit  = 5 * time.Minute
)

// An impact is what a session's changes reach, beyond the diff.
type impact struct {
	// Symbols has those first that have the most callers left unchanged.
	Symbols []changedSymbol `json:"symbols"`
	Total   int             `json:"total"`
	// Caveat says why this may be out of date.
	Caveat string `json:"caveat,omitempty"`
}

type symbol struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int32  `json:"line"`
	// Index is how the graph's page finds it in its file.
	Index int32 `json:"index"`
	// Ambiguous is set for a caller that may mean another symbol of that name.
	Ambiguous bool `json:"ambiguous,omitempty"`
}

type changedSymbol struct {
	symbol
	Status link.Status `json:"status"`
	// Callers are the first of those that were not changed themselves, and Unchanged counts them all.
	Callers   []symbol `json:"callers"`
	Unchanged int      `json:"unchanged"`
}

func (p *page) impact(r *http.Request, s *session.Session) (impact, error) {
	ctx := r.Context()
	if !indexer.HasGraph(s) {
		return impact{}, notice.Errorf("%s was started without the code graph", s.Name).
			Hinting("git omh repo enable codegraph, before its next launch")
	}
	caveat := p.scan(ctx, s)
	stored := graph.Stored{Places: indexer.OfSession(s)}
	g, err := stored.Graph(ctx)
	if err != nil {
		return impact{}, err
	}
	changes, err := stored.Changes(ctx, g, "")
	if err != nil {
		return impact{}, err
	}
	found := impactOf(g, changes)
	found.Caveat = caveat
	return found, nil
}

// scan brings the session's graph up to date, which only a container may do. It says why it could not.
func (p *page) scan(ctx context.Context, s *session.Session) (caveat string) {
	ctx, cancel := context.WithTimeout(ctx, scanLimit)
	defer cancel()
	var said review.Tail
	cmd := p.command(ctx, s, "graph", "query", "--json", "--session", s.Name, "detect_changes")
	cmd.Stderr = &said
	printed, err := cmd.Output()
	var report struct{ Notices []notice.Notice }
	if err == nil {
		err = json.Unmarshal(printed, &report)
	}
	if err != nil {
		return "This is as of the last scan, since a new one failed:\n" + cmp.Or(said.String(), err.Error())
	}
	for _, n := range report.Notices {
		s.Store.Notify(n)
	}
	return ""
}

func impactOf(g *link.Graph, changes []link.Change) impact {
	changed, removed := map[*link.Symbol]bool{}, map[string]bool{}
	for _, change := range changes {
		changed[change.Symbol] = true
		if change.Status == link.Removed && change.Kind != parse.File {
			removed[change.Name] = true
		}
	}
	mentions := g.Mentions(removed)

	symbols := []changedSymbol{}
	for _, change := range changes {
		if change.Kind == parse.File {
			continue
		}
		calls := mentions[change.Name]
		if change.Status != link.Removed {
			calls = g.CallsTo(change.Symbol)
		}
		var certain, possible []symbol
		for _, call := range calls {
			caller := symbol{call.From.Qualified, call.From.File.Path, call.Line, call.From.Index, call.Ambiguous}
			switch {
			case changed[call.From]:
			case call.Ambiguous:
				possible = append(possible, caller)
			default:
				certain = append(certain, caller)
			}
		}
		callers := slices.Concat(certain, possible)
		symbols = append(symbols, changedSymbol{
			symbol: symbol{Name: change.Qualified, File: change.File.Path, Line: change.Line, Index: change.Index},
			Status: change.Status, Callers: callers[:min(len(callers), maxCallers)], Unchanged: len(callers),
		})
	}
	slices.SortStableFunc(symbols, func(a, b changedSymbol) int { return b.Unchanged - a.Unchanged })
	return impact{Symbols: symbols[:min(len(symbols), maxSymbols)], Total: len(symbols)}
}
