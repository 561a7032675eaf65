package graphpage

import (
	"net/http"
	"strconv"

	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/notice"
)

// firstRows is how much of a list the page is sent, until it asks for more.
const firstRows = 200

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

	limit int
}

// rowsOf is how much of the list with this id a request asks for.
func rowsOf(r *http.Request, id string) int {
	asked, _ := strconv.Atoi(r.FormValue("show-" + id))
	return max(asked, firstRows)
}

func newList(r *http.Request, id string, symbols ...*link.Symbol) listView {
	list := listView{limit: rowsOf(r, id)}
	list.add(false, symbols...)
	return list
}

func (l *listView) add(ambiguous bool, symbols ...*link.Symbol) {
	l.Total += len(symbols)
	for _, symbol := range symbols[:min(len(symbols), l.limit-len(l.Symbols))] {
		view := viewOf(symbol)
		view.Ambiguous = ambiguous
		l.Symbols = append(l.Symbols, view)
	}
}

type sessionView struct {
	Name string `json:"name"`
	// Version changes whenever the session's graph does.
	Version string       `json:"version"`
	Changes []symbolView `json:"changes,omitempty"`
	Total   int          `json:"total"`
	// Modules counts the changes in each module.
	Modules map[string]int `json:"modules,omitempty"`
	Problem string         `json:"problem,omitempty"`
	// Behind says why the latest edits are missing.
	Behind string `json:"behind,omitempty"`
}

type moduleView struct {
	Path    string         `json:"path"`
	Symbols int            `json:"symbols"`
	Uses    map[string]int `json:"uses"`
	Entry   bool           `json:"entry,omitempty"`
}

type overviewView struct {
	Repository string         `json:"repository"`
	Files      int            `json:"files"`
	Symbols    int            `json:"symbols"`
	Unindexed  map[string]int `json:"unindexed"`
	Modules    []moduleView   `json:"modules,omitempty"`
	Entries    listView       `json:"entries"`
	Hubs       listView       `json:"hubs"`
}

func (s *site) overview(r *http.Request) (view overviewView, err error) {
	g, err := s.graphFor(r)
	if err != nil {
		return view, err
	}
	o := g.Overview("")
	view = overviewView{
		Repository: s.Name,
		Files:      o.Files,
		Symbols:    o.Symbols,
		Unindexed:  g.Unindexed,
		Entries:    newList(r, "entries", o.Entries...),
		Hubs:       newList(r, "hubs", o.Hubs...),
	}
	hasEntry := map[string]bool{}
	for _, entry := range o.Entries {
		hasEntry[entry.File.Module] = true
	}
	for _, module := range o.Modules {
		view.Modules = append(view.Modules, moduleView{module.Path, module.Symbols, module.Uses, hasEntry[module.Path]})
	}
	return view, nil
}

type neighboursView struct {
	Symbol  symbolView `json:"symbol"`
	Callers listView   `json:"callers"`
	Callees listView   `json:"callees"`
	// Defines outlines a file.
	Defines listView `json:"defines"`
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
	view = neighboursView{Symbol: viewOf(symbol), Callers: newList(r, "callers"), Callees: newList(r, "callees")}
	if index == 0 {
		view.Defines = newList(r, "defines", file.Symbols[1:]...)
	}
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
