package link

import (
	"path"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/feature/graph/lang"
	"github.com/git-omh/git-omh/internal/feature/graph/parse"
)

// topOf returns the scope of a file's top level.
func (l *linker) topOf(file *File) *scope {
	family := file.Language.Family
	if l.roots[family] == nil {
		l.roots[family] = &scope{}
	}
	top := l.roots[family]
	if family.Global() {
		return descend(top, file.Unit.Package)
	}
	for segment := range strings.SplitSeq(modulePath(file), "/") {
		if segment != "." {
			top = top.child("/" + segment)
		}
	}
	return top
}

// modulePath is the path under which imports reach a file.
func modulePath(file *File) string {
	name := strings.TrimSuffix(path.Base(file.Path), path.Ext(file.Path))
	switch file.Language.Family {
	case lang.Go:
		// A folder can hold a program and external tests beside its package.
		name = file.Unit.Package
		if name == "main" || strings.HasSuffix(name, "_test") {
			return file.Module + "/#" + name
		}
		return file.Module
	case lang.Python:
		if name == "__init__" {
			return file.Module
		}
	case lang.Rust:
		if name == "mod" || name == "lib" || name == "main" {
			return file.Module
		}
	}
	return file.Module + "/" + name
}

// at returns the module or folder at a path, or nil.
func (l *linker) at(family lang.Family, name string) *scope {
	s := l.roots[family]
	for segment := range strings.SplitSeq(path.Clean(name), "/") {
		if s != nil && segment != "." {
			s = s.children["/"+segment]
		}
	}
	return s
}

// locate finds the module that a file imports, or nil when it is not in the project.
func (l *linker) locate(from *File, module string) *scope {
	switch family := from.Language.Family; {
	case family == lang.Python:
		return l.locatePython(from, module)
	case family == lang.Script && strings.HasPrefix(module, "."):
		return l.loadable(family, path.Join(from.Module, module))
	default:
		return l.locateAlias(from, module)
	}
}

// loadable is at for a path that must hold code, with Node's ways of spelling it.
func (l *linker) loadable(family lang.Family, name string) *scope {
	spellings := []string{name}
	if family == lang.Script {
		spellings = append(spellings, name+"/index")
		if lang.Of(name) != nil {
			spellings = append(spellings, strings.TrimSuffix(name, path.Ext(name)))
		}
	}
	for _, spelling := range spellings {
		if s := l.at(family, spelling); s != nil && len(s.files) > 0 {
			return s
		}
	}
	return nil
}

// locateAlias takes the longest alias that leads somewhere.
func (l *linker) locateAlias(from *File, module string) (found *scope) {
	longest := -1
	for _, alias := range l.aliases {
		rest, matches := strings.CutPrefix(module, alias.Name)
		matches = matches && (rest == "" || rest[0] == '/' || alias.Name == "")
		if !matches || alias.Family != from.Language.Family || len(alias.Name) < longest ||
			!Within(from.Path, alias.Within) {
			continue
		}
		// Of two copies of a module, a file means the one that it is in.
		s := l.loadable(alias.Family, path.Join(alias.Dir, rest))
		if s != nil && (len(alias.Name) > longest || Within(from.Path, alias.Dir)) {
			found, longest = s, len(alias.Name)
		}
	}
	return found
}

// Within reports whether a path is dir or lies below it.
func Within(name, dir string) bool {
	rest, found := strings.CutPrefix(name, dir)
	return dir == "" || dir == "." || found && (rest == "" || rest[0] == '/')
}

// locatePython tries each folder above the file that could be on sys.path.
func (l *linker) locatePython(from *File, module string) *scope {
	name := strings.TrimLeft(module, ".")
	below := strings.ReplaceAll(name, ".", "/")
	if dots := len(module) - len(name); dots > 0 {
		return l.at(lang.Python, path.Join(from.Module, strings.Repeat("../", dots-1), below))
	}
	for dir := from.Module; ; dir = path.Dir(dir) {
		if isPackage := len(l.at(lang.Python, dir).files) > 0; !isPackage || dir == "." {
			for _, root := range []string{dir, dir + "/src"} {
				if s := l.at(lang.Python, root+"/"+below); s != nil {
					return s
				}
			}
		}
		if dir == "." {
			return nil
		}
	}
}

// included finds the file of an #include or a require: beside the including
// file, or else the only one whose path ends that way.
func (l *linker) included(from *File, name string) *File {
	if from.Language.Family == lang.Ruby {
		name = strings.TrimSuffix(name, ".rb") + ".rb"
	}
	if beside := l.graph.File(path.Join(from.Module, name)); beside != nil {
		return beside
	}
	candidates := slices.DeleteFunc(slices.Clone(l.byBase[path.Base(name)]), func(f *File) bool {
		return !strings.HasSuffix("/"+f.Path, "/"+name)
	})
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// localName is the name that an import binds. Only Go leaves it to the module.
func (l *linker) localName(f *fileScope, imported *parse.Import) string {
	if imported.Name != "" {
		return imported.Name
	}
	if s := l.locate(f.File, imported.Module); s != nil && len(s.files) > 0 {
		return s.files[0].Unit.Package
	}
	name := path.Base(imported.Module)
	if strings.Trim(name, "0123456789") == "v" {
		name = path.Base(path.Dir(imported.Module))
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return name
}

// crateOf returns the root module of the crate that holds a Rust file.
func crateOf(f *fileScope) *scope {
	for s := f.top; s != nil; s = s.parent {
		if slices.ContainsFunc(s.files, func(file *fileScope) bool {
			return path.Base(file.Path) == "lib.rs" || path.Base(file.Path) == "main.rs"
		}) {
			return s
		}
	}
	return f.top
}
