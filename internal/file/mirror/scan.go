package mirror

import (
	"errors"
	"io/fs"
	"path"
	"slices"
)

// changes lists how the folder differs from what was agreed. Below the paths in skip it looks only at
// what was agreed. What can't be read is stuck, and is never taken for deleted.
func (f *folder) changes(skip []string) (listing, []Stuck) {
	s := scan{folder: f, skip: map[string]bool{}, found: listing{}}
	for _, name := range skip {
		s.skip[name] = true
	}
	if f.only != "" {
		s.visit(f.only)
	} else if s.visit(".") == directory {
		s.walk(".")
	}
	for _, name := range f.Agreed.names() {
		if _, visited := s.found[name]; visited {
			continue
		}
		// A name that is now spelt another way has been renamed, and the walk has found the new one.
		if !f.holds(name) {
			s.found[name] = f.Agreed[name]
		} else if _, err := f.look(name); !errors.Is(err, errRespelt) {
			s.visit(name)
		}
	}
	return s.found.since(f.Agreed), s.stuck
}

type scan struct {
	*folder
	skip  map[string]bool
	found listing
	stuck []Stuck
}

func (s *scan) visit(name string) kind {
	e, err := s.look(name)
	if err != nil {
		s.stuck = append(s.stuck, Stuck{name, err.Error()})
		s.found.set(name, s.Agreed[name])
		return absent
	}
	s.found.set(name, e)
	return e.Kind
}

// walk takes a folder's files first, and then its folders from last to first. In a git
// directory that is every ref before the objects, so no ref is found without its commit.
func (s *scan) walk(name string) {
	dir, err := s.dir(name, false)
	var bases []string
	if err == nil {
		bases, err = dir.list()
	}
	if errors.Is(err, fs.ErrNotExist) && name != "." { // it has gone since the visit
		s.found.set(name, entry{})
		return
	}
	if err != nil {
		s.stuck = append(s.stuck, Stuck{name, err.Error()})
		return
	}

	var folders []string
	for _, base := range bases {
		child := path.Join(name, base)
		if s.holds(child) && !s.skip[child] && s.visit(child) == directory {
			folders = append(folders, child)
		}
	}
	for _, child := range slices.Backward(folders) {
		s.walk(child)
	}
}
