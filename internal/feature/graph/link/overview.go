package link

import (
	"cmp"
	"maps"
	"slices"
)

// An Overview is the shape of a project, or of one folder of it.
type Overview struct {
	// Languages counts the files of each.
	Languages map[string]int
	Files     int
	Symbols   int
	// Modules has the largest first.
	Modules []*Module
	Entries []*Symbol
	// Hubs holds the symbols with the most callers.
	Hubs []*Symbol
}

// A Module is a folder that holds source files.
type Module struct {
	Path           string
	Files, Symbols int
	// Uses counts, for each other module, the imports and certain calls that lead to it from outside tests.
	Uses map[string]int
	// weight is the number of symbols outside tests.
	weight int
}

const maxHubs = 20

// Overview sums up the files within dir.
func (g *Graph) Overview(dir string) *Overview {
	if Within("", dir) && g.whole != nil {
		return g.whole
	}
	o := &Overview{Languages: map[string]int{}}
	modules := map[string]*Module{}
	for _, file := range g.Files {
		if !Within(file.Path, dir) {
			continue
		}
		if modules[file.Module] == nil {
			modules[file.Module] = &Module{Path: file.Module, Uses: map[string]int{}}
		}
		o.add(file, modules[file.Module])
	}
	o.Modules = slices.SortedFunc(maps.Values(modules), func(a, b *Module) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(a.Path, b.Path))
	})
	slices.SortStableFunc(o.Hubs, func(a, b *Symbol) int { return cmp.Compare(b.Callers, a.Callers) })
	o.Hubs = o.Hubs[:min(len(o.Hubs), maxHubs)]
	return o
}

func (o *Overview) add(file *File, module *Module) {
	o.Languages[file.Language.Name]++
	o.Files++
	o.Symbols += len(file.Symbols) - 1
	module.Files++
	module.Symbols += len(file.Symbols) - 1
	if file.Test {
		return
	}
	module.weight += len(file.Symbols)
	use := func(other *File) {
		if other.Module != file.Module {
			module.Uses[other.Module]++
		}
	}
	for _, imported := range file.Imports {
		use(imported)
	}
	if file.Unit.Entry {
		o.Entries = append(o.Entries, file.Symbols[0])
	}
	for _, symbol := range file.Symbols {
		if !file.Unit.Entry && symbol.Kind.Callable() &&
			(symbol.Name == "main" || symbol.Name == "Main" && file.Language.Name == "C#") {
			o.Entries = append(o.Entries, symbol)
		}
		if symbol.Callers > 1 {
			o.Hubs = append(o.Hubs, symbol)
		}
		for _, call := range symbol.Calls {
			if !call.Ambiguous {
				use(call.To[0].File)
			}
		}
	}
}
