package graphpage

import (
	"net/http"
	"strconv"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/notice"
)

// The most that the page is sent of a list, and of the modules on its map.
const (
	maxListed  = 200
	maxModules = 60
)

type symbolView struct {
	Name   string     `json:"name"`
	Kind   parse.Kind `json:"kind"`
	File   string     `json:"file"`
	Module string     `json:"module"`
	Line   int32      `json:"line"`
	// Index tells apart the symbols of a file, which may share a name or a line.
	Index     int         `json:"index"`
	Callers   int         `json:"callers"`
	Ambiguous bool        `json:"ambiguous,omitempty"`
	Status    link.Status `json:"status,omitempty"`
}

func viewOf(s *link.Symbol) symbolView {
	return symbolView{
		Name: notice.EscapeLine(s.Qualified), Kind: s.Kind, File: s.File.Path, Module: s.File.Module,
		Line: s.Line, Index: int(s.Index), Callers: s.Callers,
	}
}

// A listView is the start of a list, and the length of it all.
type listView struct {
	Symbols []symbolView `json:"symbols,omitempty"`
	Total   int          `json:"total"`
}

func (l *listView) add(ambiguous bool, symbols ...*link.Symbol) {
	l.Total += len(symbols)
	for _, symbol := range symbols[:min(len(symbols), maxListed-len(l.Symbols))] {
		view := viewOf(symbol)
		view.Ambiguous = ambiguous
		l.Symbols = append(l.Symbols, view)
	}
}

type sessionView struct {
	Name    string       `json:"name"`
	Changes []symbolView `json:"changes,omitempty"`
	Total   int          `json:"total"`
	Problem string       `json:"problem,omitempty"`
	// Behind says why the latest edits are missing.
	Behind string `json:"behind,omitempty"`
}

type moduleView struct {
	Path    string         `json:"path"`
	Symbols int            `json:"symbols"`
	Uses    map[string]int `json:"uses"`
}

type overviewView struct {
	Repository   string         `json:"repository"`
	Files        int            `json:"files"`
	Symbols      int            `json:"symbols"`
	Unindexed    map[string]int `json:"unindexed"`
	Modules      []moduleView   `json:"modules,omitempty"`
	TotalModules int            `json:"totalModules"`
	Entries      listView       `json:"entries"`
	Hubs         listView       `json:"hubs"`
}

func (s *site) overview(r *http.Request) (view overviewView, err error) {
	g, err := s.graphFor(r)
	if err != nil {
		return view, err
	}
	o := g.Overview("")
	view = overviewView{
		Repository:   s.Name,
		Files:        o.Files,
		Symbols:      o.Symbols,
		Unindexed:    g.Unindexed,
		TotalModules: len(o.Modules),
	}
	for _, module := range o.Modules[:min(len(o.Modules), maxModules)] {
		view.Modules = append(view.Modules, moduleView{module.Path, module.Symbols, module.Uses})
	}
	view.Entries.add(false, o.Entries...)
	view.Hubs.add(false, o.Hubs...)
	return view, nil
}

func (s *site) search(r *http.Request) (view listView, err error) {
	g, err := s.graphFor(r)
	if err != nil {
		return view, err
	}
	module := r.FormValue("module")
	best, total := g.Search(
		r.FormValue("q"),
		maxListed,
		func(s *link.Symbol) bool { return module == "" || s.File.Module == module },
	)
	view.add(false, best...)
	view.Total = total
	return view, nil
}

type neighboursView struct {
	Symbol  symbolView `json:"symbol"`
	Callers listView   `json:"callers"`
	Callees listView   `json:"callees"`
}

func (s *site) symbol(r *http.Request) (view neighboursView, err error) {
	g, err := s.graphFor(r)
	if err != nil {
		return view, err
	}
	file := g.File(r.FormValue("file"))
	index, err := strconv.Atoi(r.FormValue("index"))
	if file == nil || err != nil || index < 0 || index >= len(file.Symbols) {
		return view, notice.Errorf("that symbol is no longer in the index").Hinting("search for it by name")
	}
	symbol := file.Symbols[index]
	view.Symbol = viewOf(symbol)
	incoming := g.CallsTo(symbol)
	for _, ambiguous := range []bool{false, true} {
		for _, call := range incoming {
			if call.Ambiguous == ambiguous {
				view.Callers.add(ambiguous, call.From)
			}
		}
		for _, call := range symbol.Calls {
			if call.Ambiguous == ambiguous {
				view.Callees.add(ambiguous, call.To...)
			}
		}
	}
	return view, nil
}
