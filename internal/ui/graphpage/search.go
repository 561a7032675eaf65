package graphpage

import (
	"cmp"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
)

// matchesView has no modules, since the page holds them all and searches them itself.
type matchesView struct {
	Symbols listView `json:"symbols"`
	Files   listView `json:"files"`
}

// search answers a query, or lists what a module holds.
func (s *site) search(r *http.Request) (view matchesView, err error) {
	g, err := s.graphFor(r)
	if err != nil {
		return view, err
	}
	query, module := r.FormValue("q"), r.FormValue("module")
	within := func(file *link.File) bool { return module == "" || file.Module == module }

	best, total := g.Search(query, rowsOf(r, "symbols"), func(s *link.Symbol) bool { return within(s.File) })
	if total == 0 && strings.Contains(query, ":") {
		best = g.Find(query) // PATH:LINE or PATH:NAME
		total = len(best)
	}
	view.Symbols = newList(r, "symbols", best...)
	view.Symbols.Total = total
	view.Files = newList(r, "files", searchFiles(g, query, within)...)
	return view, nil
}

// searchFiles returns the files whose paths hold every word, with those that have the last in their names first.
func searchFiles(g *link.Graph, query string, within func(*link.File) bool) []*link.Symbol {
	words := strings.Fields(strings.TrimPrefix(strings.ToLower(query), "./"))
	var found []*link.Symbol
	for _, file := range g.Files {
		folded := strings.ToLower(file.Path)
		lacks := func(word string) bool { return !strings.Contains(folded, word) }
		if within(file) && !slices.ContainsFunc(words, lacks) {
			found = append(found, file.Symbols[0])
		}
	}
	if len(words) == 0 {
		return found
	}
	wanted := path.Base(words[len(words)-1])
	rank := func(file *link.Symbol) int {
		name := strings.ToLower(path.Base(file.File.Path))
		return slices.Index([]bool{name == wanted, strings.Contains(name, wanted), true}, true)
	}
	slices.SortStableFunc(found, func(a, b *link.Symbol) int { return cmp.Compare(rank(a), rank(b)) })
	return found
}
