package global

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/workspace/scoped"
)

// checkouts holds each source by the real path of its folder.
type checkouts map[string]scoped.RuleSet

func (m *Machine) checkouts() checkouts {
	all := checkouts{}
	for _, source := range slices.Concat(m.Profile.Scoped.In, m.Profile.Scoped.Out) {
		// A home that is itself a repository holds everything, and so says nothing about any path.
		if dir := resolve(source.Dir); !strings.HasPrefix(resolve(m.Home.User)+"/", dir+"/") {
			all[dir] = source
		}
	}
	return all
}

// outOfScope returns the slug of the innermost checkout that holds a real place, if that checkout is out of scope.
func (c checkouts) outOfScope(place string) string {
	for ; place != filepath.Dir(place); place = filepath.Dir(place) {
		if source, found := c[place]; found && source.Reason == scoped.OutOfScope {
			return source.Slug
		} else if found {
			break
		}
	}
	return ""
}

// realPlace resolves every link in path but its last element.
func realPlace(path string) string {
	return filepath.Join(resolve(filepath.Dir(path)), filepath.Base(path))
}

// resolve follows links as far as path exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if path == filepath.Dir(path) {
		return path
	}
	return realPlace(path)
}
