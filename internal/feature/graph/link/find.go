package link

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Find returns the symbols that a reference means. It is NAME, TYPE.NAME,
// FOLDER.NAME, PATH:NAME, PATH:LINE or PATH, where PATH is a file or its end.
func (g *Graph) Find(reference string) []*Symbol {
	reference = strings.NewReplacer("::", ".", "(*", "", "()", "", ").", ".").Replace(strings.TrimSpace(reference))
	if file := g.File(reference); file != nil {
		return file.Symbols[:1]
	}
	at := strings.LastIndexByte(reference, ':')
	if at < 0 {
		return g.findName(reference)
	}
	place, name := strings.TrimPrefix(reference[:at], "./"), reference[at+1:]
	exact := g.File(place)
	there := func(f *File) bool {
		return f == exact || exact == nil && (strings.HasSuffix(f.Path, "/"+place) || Within(f.Path, place))
	}
	start, _, _ := strings.Cut(name, "-")
	line, err := strconv.ParseInt(start, 10, 32)
	if err != nil {
		return slices.DeleteFunc(g.findName(name), func(s *Symbol) bool { return !there(s.File) })
	}
	var found []*Symbol
	for _, file := range g.Files {
		if there(file) {
			found = append(found, file.around(int32(line))...)
		}
	}
	return found
}

// around returns the innermost symbol that holds a line, if any does.
func (f *File) around(line int32) []*Symbol {
	for i, symbol := range slices.Backward(f.Symbols) {
		if symbol.Line <= line && line <= symbol.End {
			return f.Symbols[i : i+1]
		}
	}
	return nil
}

// findName prefers the symbols whose whole qualified name is given.
func (g *Graph) findName(name string) []*Symbol {
	var whole, partial []*Symbol
	for _, symbol := range g.named[name[strings.LastIndexByte(name, '.')+1:]] {
		file := symbol.File
		stem := strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))
		if symbol.Qualified == name {
			whole = append(whole, symbol)
		} else if slices.ContainsFunc([]string{path.Base(file.Module), stem, file.Unit.Package}, func(prefix string) bool {
			return strings.HasSuffix("."+prefix+"."+symbol.Qualified, "."+name)
		}) {
			partial = append(partial, symbol)
		}
	}
	if whole != nil {
		return whole
	}
	return partial
}

// Search returns the best symbols among those that keep accepts and whose qualified names hold every
// word of the query, and the number of them all. A word may start with a package, as in "http.Get".
func (g *Graph) Search(query string, limit int, keep func(*Symbol) bool) (best []*Symbol, total int) {
	words := strings.Fields(strings.NewReplacer("*", " ", "::", ".").Replace(strings.ToLower(query)))
	whole := strings.Join(words, "")
	type hit struct {
		symbol *Symbol
		rank   int
	}
	better := func(a, b hit) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.symbol.Callers, a.symbol.Callers))
	}
	var hits []hit
	for i, folded := range g.folded {
		symbol := g.Symbols[i]
		lacks := func(word string) bool {
			return !strings.Contains(folded, word) && afterPackage(symbol, folded, word) == ""
		}
		if slices.ContainsFunc(words, lacks) || !keep(symbol) {
			continue
		}
		total++
		next := hit{symbol, rank(symbol, folded, cmp.Or(afterPackage(symbol, folded, whole), whole))}
		at := len(hits)
		for at > 0 && better(next, hits[at-1]) < 0 {
			at--
		}
		if at < limit {
			hits = slices.Insert(hits, at, next)
			hits = hits[:min(len(hits), limit)]
		}
	}
	for _, h := range hits {
		best = append(best, h.symbol)
	}
	return best, total
}

// afterPackage returns the rest of a word that names a symbol's folder, file or package and
// then the start of the symbol, or else "". The word and the name are in lower case.
func afterPackage(symbol *Symbol, folded, word string) string {
	for at, letter := range word {
		if letter != '.' {
			continue
		}
		rest := word[at+1:]
		if !strings.HasPrefix(folded, rest) && !strings.Contains(folded, "."+rest) {
			continue
		}
		given, file := "/"+strings.ReplaceAll(word[:at], ".", "/"), symbol.File
		stem := strings.TrimSuffix(file.Path, path.Ext(file.Path))
		for _, place := range []string{file.Module, stem, strings.ReplaceAll(file.Unit.Package, ".", "/")} {
			if strings.HasSuffix("/"+strings.ToLower(place), given) {
				return cmp.Or(rest, folded)
			}
		}
	}
	return ""
}

// rank is lowest for the name itself, and puts tests after other code that matches as well.
func rank(symbol *Symbol, folded, query string) int {
	name, rank := folded[strings.LastIndexByte(folded, '.')+1:], 6
	switch {
	case name == query || folded == query:
		rank = 0
	case strings.HasPrefix(name, query):
		rank = 2
	case strings.Contains(name, query):
		rank = 4
	}
	if symbol.File.Test {
		rank += 3
	}
	return rank
}
