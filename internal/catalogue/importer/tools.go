package importer

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/git-omh/git-omh/hooks"
)

// toolsOf takes a subagent's limits out of fields, and returns the kinds of tool that
// they leave it, or none if it has no limit. Where they don't fit, it gets less and never more.
func (r *reader) toolsOf(fields table, lost *[]string) ([]string, error) {
	all := slices.Sorted(maps.Keys(r.adapter.Tools))
	allowed, limited := map[hooks.Tool]bool{}, false
	limit := func(keep func(hooks.Tool) bool) {
		for _, kind := range all {
			allowed[kind] = (allowed[kind] || !limited) && keep(kind)
		}
		limited = true
	}
	var names []string
	if json.Unmarshal(fields["tools"], &names) == nil && !slices.Contains(names, "*") {
		limit(func(kind hooks.Tool) bool {
			return slices.ContainsFunc(names, func(name string) bool { return r.kindOf(name) == kind })
		})
		*lost = append(*lost, slices.DeleteFunc(names, func(name string) bool { return r.kindOf(name) != "" })...)
	}
	for _, key := range r.Documents.Permissions {
		var permissions table
		if json.Unmarshal(fields[key], &permissions) == nil || plain(fields[key]) == "deny" {
			limit(func(kind hooks.Tool) bool { return permissions != nil && r.permits(permissions, kind) })
		}
		delete(fields, key)
	}
	delete(fields, "tools")
	for key, value := range r.Documents.ReadOnly {
		if plain(fields[key]) == value {
			delete(fields, key)
			return []string{string(hooks.Read), string(hooks.Search)}, nil
		}
	}
	var kinds []string
	for _, kind := range all {
		if allowed[kind] {
			kinds = append(kinds, string(kind))
		}
	}
	if limited && kinds == nil {
		return nil, errors.New("none of its tools has a neutral name, and an empty list would mean all")
	}
	return kinds, nil
}

// permits reports whether a table of permissions allows a kind of tool outright.
func (r *reader) permits(permissions table, kind hooks.Tool) bool {
	granted := func(value json.RawMessage) bool { return plain(value) == "allow" || plain(value) == "true" }
	permitted := permissions["*"] == nil || granted(permissions["*"])
	for name, value := range permissions {
		if r.kindOf(name) == kind {
			if !granted(value) {
				return false
			}
			permitted = true
		}
	}
	return permitted
}

// kindOf returns the kind of one of the harness's tools, or "".
func (r *reader) kindOf(name string) hooks.Tool {
	for kind, names := range r.adapter.Tools {
		if slices.Contains(names, name) {
			return kind
		}
	}
	return r.Hooks.Aliases[name]
}
