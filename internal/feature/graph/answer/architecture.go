package answer

import (
	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/notice"
)

// Architecture describes the modules, entry points and hubs within dir.
func Architecture(g *link.Graph, dir string) string {
	o, p := g.Overview(dir), page{limit: MaxSize}
	p.summary(g, o)
	p.shape(o, 40, 15, 5)
	return p.end("pass a folder as path")
}

// Orient is Architecture in brief, for the start of a session.
func Orient(g *link.Graph) string {
	o := g.Overview("")
	// Long paths cost every section a few lines, rather than the last one all of its own.
	for modules := 14; ; modules -= 2 {
		p := page{limit: MaxOrientSize}
		p.line("This project has a code graph: search_graph, get_code_snippet and trace_path answer from it.")
		p.summary(g, o)
		p.shape(o, modules, modules/2, 2)
		if p.dropped == 0 || modules <= 2 {
			return p.end("call get_architecture")
		}
	}
}

// Summary says what is indexed and what is not.
func Summary(g *link.Graph) string {
	p := page{limit: MaxSize}
	p.summary(g, g.Overview(""))
	return p.end("call get_architecture")
}

func (p *page) summary(g *link.Graph, o *link.Overview) {
	if o.Files == 0 {
		p.line("No indexed files.")
	} else {
		p.line("%s and %s in %s: %s", notice.Count(o.Files, "file"), notice.Count(o.Symbols, "symbol"),
			notice.Count(len(o.Modules), "module"), tally(o.Languages, 11))
	}
	p.unindexed(g)
}

func (p *page) unindexed(g *link.Graph) {
	if len(g.Unindexed) > 0 {
		p.line("Not indexed: %s", tally(g.Unindexed, 8))
	}
}

func (p *page) shape(o *link.Overview, modules, symbols, uses int) {
	section(p, "Modules (files, symbols) -> what they use:", o.Modules, modules, func(m *link.Module) {
		used := ""
		if len(m.Uses) > 0 {
			used = " -> " + notice.Some(byCount(m.Uses), uses)
		}
		p.line("  %s (%d, %d)%s", m.Path, m.Files, m.Symbols, used)
	})
	section(p, "Entry points:", o.Entries, symbols, func(s *link.Symbol) { p.line("  %s", describe(s)) })
	section(p, "Hubs (callers):", o.Hubs[:min(len(o.Hubs), symbols)], symbols, func(s *link.Symbol) {
		p.line("  %s (%d)", describe(s), s.Callers)
	})
}

func section[T any](p *page, title string, items []T, limit int, each func(T)) {
	if len(items) == 0 {
		return
	}
	p.line("%s", title)
	for _, item := range items[:min(len(items), limit)] {
		each(item)
	}
	if len(items) > limit {
		p.line("  [cut: %d more]", len(items)-limit)
	}
}
