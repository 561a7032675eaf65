package answer

import (
	"github.com/git-omh/git-omh/internal/feature/graph/link"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
	"github.com/git-omh/git-omh/internal/notice"
)

const callersOfAChange = 6

// Changes lists the symbols that differ since a moment, each with its callers.
func Changes(g *link.Graph, changes []link.Change, since string) string {
	w := walk{page: page{limit: MaxSize}}
	if len(changes) == 0 {
		w.line("No indexed symbol has changed since %s.", since)
		return w.finish("")
	}
	removed := map[string]bool{}
	for _, change := range changes {
		if change.Status == link.Removed && change.Kind != parse.File {
			removed[change.Name] = true
		}
	}
	var mentions map[string][]*link.Call
	if len(removed) > 0 {
		mentions = g.Mentions(removed)
	}

	w.line("%s since %s, with callers indented:", notice.Count(len(changes), "change"), since)
	for _, change := range changes {
		if change.Kind == parse.File && change.Status == link.Modified {
			w.line("modified %s, outside its definitions", change.File.Path)
		} else {
			w.line("%s %s %s", change.Status, change.Kind, describe(change.Symbol))
		}
		if w.dropped > 0 {
			continue
		}
		calls := mentions[change.Name]
		if change.Status != link.Removed {
			calls = g.CallsTo(change.Symbol)
		}
		for _, call := range surestFirst(calls)[:min(len(calls), callersOfAChange)] {
			w.caller(call, 1)
		}
		if len(calls) > callersOfAChange {
			w.line("  [cut: %d more; trace_path lists them]", len(calls)-callersOfAChange)
		}
	}
	return w.finish("pass a folder as path")
}
