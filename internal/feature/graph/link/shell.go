package link

import (
	"slices"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
)

// callInShell resolves a command's name: to the file's own function, or else to one in what the file sources.
// Any other function of that name may be meant if the file is itself sourced, or sources what can't be found.
func (l *linker) callInShell(at site, name string) {
	candidates := slices.DeleteFunc(slices.Clone(l.graph.named[name]), func(s *Symbol) bool {
		return s.File.Language.Family != lang.Shell
	})
	if len(candidates) == 0 {
		return
	}
	sourced, whole := l.sourcedBy(at.file.File)
	visible := slices.DeleteFunc(slices.Clone(candidates), func(s *Symbol) bool { return !slices.Contains(sourced, s.File) })
	if len(visible) > 0 {
		l.certainIfOne(at, visible)
	} else if !whole || !at.file.Unit.Entry {
		l.edge(at, candidates, true)
	}
}

// sourcedBy returns a file with all that it sources, however indirectly, and whether each of those was found.
func (l *linker) sourcedBy(file *File) (files []*File, whole bool) {
	files, whole = []*File{file}, true
	for i := 0; i < len(files); i++ {
		for _, imported := range files[i].Unit.Imports {
			found := l.included(files[i], imported.Module)
			if found == nil {
				whole = false
			} else if !slices.Contains(files, found) {
				files = append(files, found)
			}
		}
	}
	return files, whole
}
